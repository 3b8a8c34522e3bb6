import assert from "node:assert/strict";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { argsFromStackConfig } from "../../src/components/stack-config";

const nodes = { "cp-1": { role: "control-plane", address: "10.0.0.11" } };

function argsFrom(config) {
  const all = { kubernetesVersion: "1.34.3", nodes: JSON.stringify(nodes), ...config };
  const entries = Object.entries(all).map(([key, text]) => [`${pulumi.getProject()}:${key}`, text]);
  pulumi.runtime.setAllConfig({ ...Object.fromEntries(entries), "aws:region": "eu-west-1" });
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
