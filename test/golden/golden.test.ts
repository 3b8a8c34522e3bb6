// A changed byte here restarts something on users' hosts when they upgrade the library.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { nameOf, renderObjects } from "../../src/renderers/objects";
import { renderPlan } from "../../src/renderers/plan";
import { toYaml } from "../../src/renderers/serialize";
import { resolveCluster } from "../../src/spec/resolve";
import { contentsOf, generationOf, valid } from "../fixtures";

function host(node) {
  const generation = generationOf(node);
  return { plan: renderPlan(generation), ...contentsOf(generation) };
}

function objects() {
  const { early, late } = renderObjects(resolveCluster(valid()));
  return Object.fromEntries([...early, ...late].map((object) => [nameOf(object), toYaml(object)]));
}

for (const [name, parts] of Object.entries({
  "control-plane": host("cp-1"),
  worker: host("w-1"),
  objects: objects(),
})) {
  test(`1.34, all defaults: ${name}`, () => {
    const file = join(__dirname, "1.34", `${name}.txt`);
    const text = Object.entries(parts)
      .map(([title, content]) => `==> ${title}\n${content.trimEnd()}\n`)
      .join("\n");
    if (process.env.RECORD_GOLDEN) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
      assert.fail("Recorded. Read the diff, and run again without RECORD_GOLDEN.");
    }
    assert.equal(text, readFileSync(file, "utf8"));
  });
}
