import assert from "node:assert/strict";
import { filesOf, renderGeneration } from "../src/renderers/generation";
import { resolveCluster, resolveNode } from "../src/spec/resolve";
import { validateCluster } from "../src/spec/validate";

export const SMALLEST = {
  kubernetesVersion: "1.34.3",
  nodes: {
    "cp-1": { role: "control-plane", address: "10.0.0.11" },
    "w-1": { role: "worker", address: "10.0.0.21" },
  },
} as const;

export const SSH_KEY =
  "-----BEGIN OPENSSH PRIVATE KEY-----\nbm90IGEga2V5\nYXQgYWxs\n-----END OPENSSH PRIVATE KEY-----\n";

export const SEEDED = { seed: 20261225, numRuns: 200 };

export function valid(args = {}) {
  const { value, problems } = validateCluster({ ...SMALLEST, ...args });
  assert.deepEqual(problems, []);
  return value;
}

export function generationOf(node, args = {}) {
  const input = valid(args);
  return renderGeneration(resolveCluster(input), resolveNode(input, node));
}

/** Each file's text, with `<name>` for each reference. */
export function contentsOf(generation) {
  const text = (content) =>
    typeof content === "string" ? content : content.render(...content.needs.map((name) => `<${name}>`));
  return Object.fromEntries(filesOf(generation).map(({ path, content }) => [path, text(content)]));
}
