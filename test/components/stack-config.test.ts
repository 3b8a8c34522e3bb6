import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { argsFromStackConfig } from "../../src/components/inputs/stack-config";

const nodes = { "cp-1": { role: "control-plane", address: "10.0.0.11" } };

function argsFrom(config, secretKeys = []) {
  const all = { kubernetesVersion: "1.34.3", nodes: JSON.stringify(nodes), ...config };
  const entries = Object.entries(all).map(([key, text]) => [`${pulumi.getProject()}:${key}`, text]);
  pulumi.runtime.setAllConfig({ ...Object.fromEntries(entries), "aws:region": "eu-west-1" });
  process.env.PULUMI_CONFIG_SECRET_KEYS = JSON.stringify(secretKeys.map((key) => `${pulumi.getProject()}:${key}`));
  return argsFromStackConfig();
}

test("a key with nothing after it is unset, and text that looks like a number stays text", () => {
  assert.deepEqual(argsFrom({ encryption: "", clusterName: "", repair: "1.0" }), {
    kubernetesVersion: "1.34.3",
    nodes,
    repair: "1.0",
  });
});

test("a value that is no JSON is refused without being quoted", () => {
  assert.throws(() => argsFrom({ ssh: "{password: hunter2" }), {
    message: "The stack's config is not valid:\n  ssh: must be a map",
  });
});

test("only what the stack's file does not have in plain is secret", async (context) => {
  const [folder, before] = [mkdtempSync(join(tmpdir(), "kubestrap-")), process.cwd()];
  context.after(() => (process.chdir(before), rmSync(folder, { recursive: true })));
  process.chdir(folder);
  const file = `config:
  ${pulumi.getProject()}:kubelet:
    cloudConfig: { secure: "v1:sealed" }
    flags: { v: 0x2, tls-min-version: VersionTLS13 }
    env: { OVERRIDDEN: earlier }
    extraMounts: [{ source: /mnt/a }, { source: { secure: "v1:sealed" } }]`;
  // With no engine, this is a relative path.
  mkdirSync(pulumi.getRootDirectory());
  writeFileSync(join(pulumi.getRootDirectory(), `Pulumi.${pulumi.getStack()}.yaml`), file);
  const flags = { v: 2, "tls-min-version": "VersionTLS13" };
  const given = {
    cloudConfig: "hunter2",
    flags,
    env: { OVERRIDDEN: "hunter3", IMPORTED: "hunter4" },
    image: "r.example/kubelet:1",
    extraMounts: [{ source: "/mnt/a" }, { source: "/mnt/b" }],
  };
  const config = { kubelet: JSON.stringify(given), host: JSON.stringify({ swap: "keep" }) };
  const { kubelet, host } = argsFrom(config, ["kubelet", "host"]);
  assert.deepEqual([kubelet.flags, kubelet.extraMounts[0]], [flags, { source: "/mnt/a" }]);
  for (const value of [kubelet.cloudConfig, ...Object.values(kubelet.env), kubelet.extraMounts[1].source, host])
    assert.ok(await pulumi.isSecret(value));
});
