import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { attempt } from "../../lab/shell";
import { version } from "../../package.json";

const kubestrap = (...args) => attempt([process.execPath, join(__dirname, "../../dist/cli/main.js"), ...args]);

test("--version prints the package's", async () => {
  const { code, output } = await kubestrap("--version");
  assert.deepEqual([code, output], [0, `${version}\n`]);
});

test("a misspelt command gets the nearest", async () => {
  const { code, output } = await kubestrap("supportbundle");
  assert.deepEqual([code, output], [1, "Unknown command; did you mean support-bundle?\n"]);
});
