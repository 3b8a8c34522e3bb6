// A changed byte here restarts something on users' hosts when they upgrade the library.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { settings } from "../../examples/configured/settings";
import { renderPlan } from "../../src/protocol/plan";
import { toYaml } from "../../src/renderers/format/serialize";
import { SUPPORTED_MINORS } from "../../src/spec/upstream/versions";
import { contentsOf, generationOf, objectsOf, SMALLEST } from "../fixtures";

function rendered(args) {
  const host = (node) => {
    const generation = generationOf(node, args);
    return Object.entries({ plan: renderPlan(generation), ...contentsOf(generation) }).map(([path, text]) => [
      `${node} ${path}`,
      text,
    ]);
  };
  const objects = Object.entries(objectsOf(args)).map(([name, object]) => [name, toYaml(object)]);
  return [...host("cp-1"), ...host("w-1"), ...objects]
    .map(([title, text]) => `==> ${title}\n${text.trimEnd()}\n`)
    .join("\n");
}

/** With one control plane, the proxy has no checks. */
function proxyOfThree() {
  const more = [2, 3].map((number) => [`cp-${number}`, { role: "control-plane", address: `10.0.0.1${number}` }]);
  const nodes = { ...SMALLEST.nodes, ...Object.fromEntries(more) };
  return contentsOf(generationOf("w-1", { nodes }))["/etc/kubernetes/kube-api-proxy/haproxy.cfg"];
}

const CASES = {
  ...Object.fromEntries(SUPPORTED_MINORS.map((minor) => [minor, () => rendered({ kubernetesVersion: `${minor}.3` })])),
  configured: () => rendered(settings),
  "proxy-of-three": proxyOfThree,
};

for (const [name, render] of Object.entries(CASES)) {
  test(`every rendered byte: ${name}`, () => {
    const file = join(__dirname, `${name}.txt`);
    if (process.env.RECORD_GOLDEN) {
      writeFileSync(file, render());
      assert.fail("Recorded. Read the diff, and run again without RECORD_GOLDEN.");
    }
    assert.equal(render(), readFileSync(file, "utf8"));
  });
}
