import assert from "node:assert/strict";
import fc from "fast-check";
import { parse } from "yaml";
import { nodeRendering } from "../src/protocol/plan";
import { renderFrom } from "../src/renderers/feeds";
import { filesOf } from "../src/renderers/generation";
import { serverList } from "../src/renderers/node/api-proxy";
import { nameOf, OBJECTS_RENDERING } from "../src/renderers/objects";
import { resolveShape } from "../src/spec/resolve/shape";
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

const special = fc.constantFrom(
  ..."'\"\\$`%#:;&|*?!~{}[]() \t\n\r-=",
  "$(",
  "no",
  "0o7",
  "null",
  "\u2028",
  "\u0085",
  "é",
  "😀",
);
export const anyText = fc.string({ unit: fc.oneof(special, fc.string({ unit: "binary", maxLength: 1 })) });

/** What a flag or a variable may hold. */
export const anyLine = anyText.map((text) => text.replace(/[\p{Cc}\p{Noncharacter_Code_Point}]/gu, " "));

export function valid(args = {}) {
  const { value, problems } = validateCluster({ ...SMALLEST, ...args });
  assert.deepEqual(problems, []);
  return value;
}

export function generationOf(node, args = {}) {
  const input = valid(args);
  const { controlPlanes } = resolveShape(input);
  const values = { "api-servers": serverList(controlPlanes.map((name) => ({ name, address: `<address/${name}>` }))) };
  return { ...renderFrom(input, nodeRendering(input, node)), values };
}

/** Each file's text, with `<name>` for each reference. */
export function contentsOf(generation) {
  const text = (content) =>
    typeof content === "string"
      ? content
      : content.render(...content.needs.map((name) => generation.values?.[name] ?? `<${name}>`));
  return Object.fromEntries(filesOf(generation).map(({ path, content }) => [path, text(content)]));
}

export function problemsOf(args) {
  return validateCluster({ ...SMALLEST, ...args }).problems.map((p) => `${p.propertyPath}: ${p.reason}`);
}

/** Arguments in which the worker has these fields too. */
export function worker(fields, name = "w-1") {
  return { nodes: { "cp-1": SMALLEST.nodes["cp-1"], [name]: { ...SMALLEST.nodes["w-1"], ...fields } } };
}

export function documentAt(path, args, node = "cp-1") {
  return parse(contentsOf(generationOf(node, args))[path], { version: "1.1" });
}

export const podOf = (component, args) => documentAt(`/etc/kubernetes/manifests/${component}.yaml`, args);

export function objectsOf(args = {}) {
  const input = valid(args);
  const { early, late } = renderFrom(input, OBJECTS_RENDERING);
  return Object.fromEntries([...early, ...late].map((object) => [nameOf(object), object]));
}

/** In format 1, as other stacks have stored it. */
export const POOL_ACCESS = JSON.stringify({
  format: 1,
  clusterId: "c1",
  inherited: {
    kubernetesVersion: { value: "1.34.3", isSecret: false },
    kubelet: { value: { config: { maxPods: 50 } }, isSecret: false },
    containerd: {
      value: { registries: { "registry.example.com": { username: "pull", password: "hunter2" } } },
      isSecret: true,
    },
  },
  controlPlanes: [{ name: "cp-1", address: "10.0.0.11" }],
  apiNames: ["api.example.com", "kubernetes", "10.96.0.1"],
  first: {
    node: "cp-1",
    address: "10.0.0.11",
    identity: "cp-1 at 10.0.0.11",
    ssh: { host: "10.0.0.11", port: 22, user: "root", privateKey: SSH_KEY },
  },
  keyrings: Object.fromEntries(
    ["kubernetes-ca", "service-account"].map((name) => [
      name,
      { active: "initial", keys: ["initial"], hasChain: false, fingerprints: { initial: "generated-01" } },
    ]),
  ),
  ca: { bundle: "certificate", anchors: "certificate", certificate: "certificate", key: "PRIVATE KEY of the CA" },
  lifetime: { validityDays: 365, renewBeforeDays: 120 },
});
