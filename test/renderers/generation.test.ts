import assert from "node:assert/strict";
import { test } from "node:test";
import { filesOf } from "../../src/renderers/generation";
import { contentsOf, generationOf, SMALLEST } from "../fixtures";

function restartedBy(args, node) {
  const [before, generation] = [contentsOf(generationOf(node)), generationOf(node, args)];
  const after = contentsOf(generation);
  const changed = filesOf(generation).filter(({ path }) => before[path] !== after[path]);
  return [...new Set(changed.flatMap(({ restarts }) => restarts))];
}

const withNode = (role) => ({ nodes: { ...SMALLEST.nodes, extra: { role, address: "10.0.0.99" } } });

const CHANGES = [
  ["a kubelet setting", { kubelet: { config: { maxPods: 200 } } }, ["kubelet"], ["kubelet"]],
  ["the audit policy", { apiServer: { auditPolicy: { rules: [{ level: "None" }] } } }, ["kube-apiserver"], []],
  ["a scheduler setting", { scheduler: { config: { parallelism: 4 } } }, ["kube-scheduler"], []],
  ["a containerd setting", { containerd: { config: { oom_score: 1 } } }, ["containerd"], ["containerd"]],
  ["a registry", { containerd: { registries: { "r.example.com": { insecure: true } } } }, [], []],
  ["scheduleOnControlPlanes", { scheduleOnControlPlanes: true }, [], []],
  ["a new worker", withNode("worker"), [], []],
  ["a new control plane", withNode("control-plane"), [], ["kube-api-proxy"]],
];

for (const [what, args, onControlPlane, onWorker] of CHANGES) {
  test(`${what} restarts only what reads it`, () => {
    assert.deepEqual([restartedBy(args, "cp-1"), restartedBy(args, "w-1")], [onControlPlane, onWorker]);
  });
}

test("a new control plane leaves the proxy's pod as it is, so that it only reloads", () => {
  const manifest = (args) => contentsOf(generationOf("w-1", args))["/etc/kubernetes/manifests/kube-api-proxy.yaml"];
  assert.equal(manifest(withNode("control-plane")), manifest({}));
});

test("of all key pairs, only the kubelet's serving pair needs a restart", () => {
  const pairs = filesOf(generationOf("cp-1")).filter(({ path }) =>
    /(server|client|admin|manager|scheduler)\.crt$/.test(path),
  );
  const restarting = pairs.filter(({ restarts }) => restarts.length > 0).map(({ path }) => path);
  assert.deepEqual(restarting, ["/etc/kubernetes/kubelet/server.crt"]);
});

test("a worker's only secrets are its serving key and its token", () => {
  const secrets = filesOf(generationOf("w-1")).flatMap(({ content }) =>
    content.shownAs === "secret" ? content.needs : [],
  );
  assert.deepEqual(secrets, ["kubelet-server.key", "bootstrap-token"]);
});

test("no secret can be read by anyone but its owner", () => {
  const secrets = filesOf(generationOf("cp-1")).filter(({ content }) => content.shownAs === "secret");
  assert.ok(secrets.length > 10);
  assert.deepEqual(
    secrets.filter(({ mode }) => mode & 0o077),
    [],
  );
});
