import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CHECKOUT } from "../../lab/paths";
import { run } from "../../lab/shell";

test("every example gets through a preview", async () => {
  const folder = join(CHECKOUT, "examples");
  const names = readdirSync(folder).filter((name) => existsSync(join(folder, name, "index.ts")));
  // That file tells where the package is.
  const env = { TSX_TSCONFIG_PATH: join(CHECKOUT, "tsconfig.check.json") };
  const printed = await run([process.execPath, "--import", "tsx", join(__dirname, "preview-example.ts"), ...names], {
    env,
  });
  const results = printed.split("\n").flatMap((line) => (line.startsWith("[") ? [JSON.parse(line)] : []));
  assert.deepEqual(
    results.flatMap(([name, nodes, joins]) => (nodes > 1 && nodes === joins ? name : [])),
    names,
  );
});
