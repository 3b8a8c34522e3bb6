import assert from "node:assert/strict";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { Cluster } from "../../src";
import { forecast } from "../../src/components/preview/announce-restarts";
import { knownEntriesOf } from "../../src/components/preview/applied-record";
import { SMALLEST, worker } from "../fixtures";
import { record, valueOf } from "./record";

async function receiptOf(command, args = {}) {
  const { sent } = await record(() => valueOf(new Cluster("c", { ...SMALLEST, ...args }).ready));
  const { receipt, stdin } = sent[`c/${command}`];
  if (receipt) return typeof receipt === "string" ? JSON.parse(atob(receipt)) : receipt;
  const [, encoded] = /^receipt='?([\w+/=]+)/m.exec(stdin);
  return JSON.parse(atob(encoded));
}

async function between(command, before, after, drain = "auto") {
  const found = forecast(await receiptOf(command, before), await receiptOf(command, after), drain);
  return Object.fromEntries(Object.entries(found).filter(([, value]) => value === true || value.length > 0));
}

const file = (fields) => ({ host: { files: { "/etc/x": { content: "a", restarts: ["containerd"], ...fields } } } });
const pod = (image) => ({ host: { staticPods: { own: { spec: { containers: [{ name: "a", image }] } } } } });
const cloud = (text) => ({ kubelet: { cloudConfig: pulumi.secret(text) } });
const contained = { kubelet: { image: "example.com/kubelet:1" } };
const grown = { nodes: { ...SMALLEST.nodes, "cp-2": { role: "control-plane", address: "10.0.0.12" } } };
const patched = { podPatch: { metadata: { labels: { a: "b" } } } };

const on = (kubernetesVersion) => ({ kubernetesVersion });

const CASES = {
  "a new login": ["w-1/roll", {}, { ssh: { user: "ops" }, repair: "1" }, {}],
  "a patch release on a worker": ["w-1/roll", {}, { kubernetesVersion: "1.34.4" }, { restarts: ["kubelet"] }],
  "a worker's provider id": ["w-1/roll", {}, worker({ providerId: "vm://1" }), { restarts: ["kubelet"] }],
  "a shorter life of certificates": ["w-1/roll", {}, { pki: { validityDays: 200 } }, { restarts: ["kubelet"] }],
  "a secret": ["w-1/roll", cloud("a"), cloud("b"), { restarts: ["kubelet"] }],
  "a file's mode": ["w-1/roll", file(), file({ mode: "0400" }), { restarts: ["containerd"] }],
  "a file that leaves": ["w-1/roll", file(), {}, { restarts: ["containerd"] }],
  "containerd under a kubelet": [
    "w-1/roll",
    contained,
    { ...contained, ...file() },
    { restarts: ["containerd", "kubelet"] },
  ],
  "a user's static pod": ["w-1/roll", pod("a:1"), pod("a:2"), { restarts: ["own"] }],
  "a new static pod": ["w-1/roll", {}, pod("a:1"), {}],
  "a new control plane": ["w-1/roll", {}, grown, { reloads: ["kube-api-proxy"] }],
  "kube-proxy's pod": ["objects", {}, { network: { kubeProxy: patched } }, { restarts: ["kube-proxy"] }],
  "CoreDNS's pod": ["roster", {}, { network: { coreDns: patched } }, { restarts: ["coredns"] }],
  "CoreDNS's replicas": ["roster", {}, { network: { coreDns: { replicas: 3 } } }, {}],
  "another pod range": [
    "w-1/roll",
    {},
    { network: { podCidrs: ["10.1.0.0/16"] } },
    { refusals: ["network.podCidrs cannot change on a running cluster. Put it back, or make a new cluster."] },
  ],
  "the next minor on a worker": ["w-1/roll", on("1.33.4"), {}, { drains: true, restarts: ["containerd", "kubelet"] }],
  "the next minor, on a pool that lags": [
    "w-1/roll",
    on("1.33.4"),
    { pools: { default: {}, old: on("1.33.4") }, ...worker({ pool: "old" }) },
    {},
  ],
  "a move to another pod network": [
    "w-1/roll",
    {},
    { network: { flannel: { enabled: false } }, networkMigration: "disconnected" },
    {
      drains: true,
      restarts: ["containerd"],
      warnings: ["Pods on moved and unmoved nodes may not reach each other, until all have moved."],
    },
  ],
  "a move to our containerd": [
    "w-1/roll",
    { containerd: { managed: false } },
    {},
    { drains: true, restarts: ["containerd"] },
  ],
  "another CPU manager": [
    "w-1/roll",
    {},
    { kubelet: { config: { cpuManagerPolicy: "static" } } },
    { drains: true, restarts: ["kubelet"] },
  ],
};

for (const [title, [command, before, after, expected]] of Object.entries(CASES)) {
  test(`the forecast for ${title}`, async () => assert.deepEqual(await between(command, before, after), expected));
}

test("what is unknown may restart, and is never refused", async () => {
  await record(() => {}, true);
  const live = { "restart etcd": "a", "fixed role": "b" };
  const unknown = pulumi.output(pulumi.unknown);
  const expected = { "restart etcd": unknown, "fixed role": unknown };
  assert.deepEqual(forecast(live, await knownEntriesOf(Promise.resolve(expected))), {
    drains: false,
    restarts: ["etcd"],
    reloads: [],
    refusals: [],
    warnings: [],
  });
  assert.deepEqual(forecast(live, undefined).restarts, ["any service"]);
});

test("rollout.drain decides what drains", async () => {
  const drains = async (after, policy) => (await between("w-1/roll", {}, after, policy)).drains ?? false;
  assert.deepEqual(
    [
      await drains(cloud("a"), "auto"),
      await drains(cloud("a"), "always"),
      await drains(pod("a:1"), "always"),
      await drains(on("1.35.0"), "never"),
    ],
    [false, true, false, false],
  );
});

test("a skipped minor, a downgrade and too wide a skew are refused, and one minor back is a warning", async () => {
  const verdict = async (command, before, after) => {
    const { refusals = [], warnings = [] } = await between(command, before, after);
    return [...refusals, ...warnings.map((warning) => `warning: ${warning}`)].join();
  };
  const lagging = (own, pool) => ({ ...on(own), pools: { old: on(pool) }, ...worker({ pool: "old" }) });
  assert.match(
    await verdict("cp-1/roll", {}, on("1.36.0")),
    /^kubernetesVersion goes from 1.34 to 1.36, which skips a minor. Upgrade to 1.35 first/,
  );
  assert.match(await verdict("cp-1/roll", on("1.36.0"), {}), /^kubernetesVersion .* cannot be downgraded/);
  assert.match(await verdict("cp-1/roll", on("1.35.0"), {}), /^warning: .* can only take back an upgrade/);
  assert.match(
    await verdict("w-1/roll", lagging("1.36.0", "1.33.4"), lagging("1.37.0", "1.34.3")),
    /^This kubelet runs 1.33, which is too old/,
  );
  assert.equal(await verdict("w-1/roll", lagging("1.36.0", "1.33.4"), on("1.36.0")), "");
});
