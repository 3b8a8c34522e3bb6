// What the driver does for new workers, for Nodes and for a rotation's last step.
import assert from "node:assert/strict";
import { test } from "node:test";
import { admitWorkers } from "../../src/driver/cluster/new-workers";
import { updateNodes } from "../../src/driver/cluster/nodes";
import { finishRotations } from "../../src/driver/cluster/rotations";
import { resourceAt } from "../../src/driver/encrypted-objects";
import { keyringLines } from "../../src/protocol/records";
import { metadataHash } from "../../src/renderers/objects/node";
import { KEYRING_NAMES } from "../../src/spec/resolve/keyrings";
import { liveNode, nodesOf, scriptedHost } from "./scripted-host";

const waiting = (name, more) => ({ name, nonce: "n", address: "10.0.0.30", token: "abcdef.0123456789abcdef", ...more });
const owned = (owner, generation) => ({
  labels: { "kubestrap/owner": owner },
  annotations: { "kubestrap/generation": generation },
});

test("a worker gets a token unless the roster has seen it since, and its earlier host makes way first", async () => {
  const { api, sent } = scriptedHost();
  const nodes = nodesOf(liveNode("seen", owned("cluster", "n")), liveNode("moved", owned("cluster", "m")));
  const work = { waiting: ["new", "seen", "moved"].map((name) => waiting(name, { mayBeNew: true })) };
  const tokens = (await admitWorkers(api, work, nodes)).map(({ rest }) => JSON.parse(rest).stringData);
  assert.deepEqual(
    tokens.map(({ description }) => description),
    ["Lets new join", "Lets moved join"],
  );
  assert.equal(Math.round((Date.parse(tokens[0].expiration) - Date.now()) / 3_600_000), 24);
  assert.deepEqual(
    sent(/retire_workers/)[0].activeNodes.map(({ node }) => node),
    ["moved"],
  );
});

test("none is let in if one is blocked, or has another's name", async () => {
  const admit = (nodes, rules, values) =>
    admitWorkers(
      scriptedHost(rules, values).api,
      { waiting: [waiting("w-1", { isUnclaimed: true })] },
      nodesOf(...nodes),
    );
  const blocked = [[/^blocked/, "10.0.0.30 10250/tcp\n"]];
  await assert.rejects(admit([], blocked), /w-1 at 10.0.0.30 cannot be reached from cp-1 on 10250\/tcp/);
  assert.equal((await admit([], blocked, { skippedChecks: ["firewall"] })).length, 1);
  await assert.rejects(
    admit([liveNode("w-1", owned("pool.team"))]),
    /already has a node w-1, which belongs to pool.team/,
  );
});

test("only a Node that differs is applied, and only our taints change", async () => {
  const metadata = { labels: {}, annotations: {}, taints: ["kept:NoSchedule", "new=1:NoExecute"] };
  const notes = (taints, hash) => ({
    "kubestrap/generation": "n",
    "kubestrap/taints": taints,
    "kubestrap/metadata": hash,
  });
  const nodes = nodesOf(
    liveNode("same", { annotations: notes(metadata.taints.join(" "), metadataHash(metadata)) }),
    liveNode("other", {
      annotations: notes("kept:NoSchedule old:NoSchedule"),
      taints: ["kept", "old", "theirs"].map((key) => ({ key, effect: "NoSchedule" })),
    }),
  );
  const { api, asked, sent } = scriptedHost();
  await updateNodes(api, { nodes: ["same", "other", "absent"].map((name) => ({ name, nonce: "n", metadata })) }, nodes);
  assert.deepEqual(asked.join("\n").match(/taint .*/g), [
    "taint node other old:NoSchedule-",
    "taint --overwrite node other new=1:NoExecute",
  ]);
  assert.equal(JSON.parse(sent(/ apply /)[0]).metadata.name, "other");
});

const ring = (active, ...others) => ({
  active,
  fingerprints: Object.fromEntries([active, ...others].map((key) => [key, key])),
});
const keyrings = (change) => ({
  ...Object.fromEntries(KEYRING_NAMES.map((name) => [name, ring("initial")])),
  ...change,
});

test("a rotation's step is followed by what it needs, and by nothing else", async () => {
  const follows = async (before, after) => {
    const listings = [
      "initial /registry/secrets/a/b\ninitial /registry/masterleases/c\n",
      "initial /registry/masterleases/c\n",
    ];
    const { api, asked } = scriptedHost([
      [/^etcdctl get/, keyringLines(keyrings(before)).join("\n")],
      [/^encrypted/, () => listings.shift()],
      [/get secrets/, "shop token\n"],
    ]);
    await finishRotations(api, keyrings(after), true);
    return asked.join("\n").match(/patch secret\/\w+|delete \S+|rewrite \w+|back-up|\bput\b/g) ?? [];
  };
  const [added, activated] = [ring("initial", "next"), ring("next", "initial")];
  assert.deepEqual(await follows({}, {}), []);
  assert.deepEqual(await follows({}, { "service-account": added, "kubernetes-ca": added }), ["put"]);
  assert.deepEqual(await follows({ "service-account": added }, { "service-account": activated }), [
    "patch secret/token",
    "put",
  ]);
  assert.deepEqual(await follows({ "front-proxy-ca": activated }, { "front-proxy-ca": ring("next") }), [
    "delete configmap/extension-apiserver-authentication",
    "put",
  ]);
  assert.deepEqual(await follows({ encryption: added }, { encryption: activated }), [
    "rewrite secrets",
    "back-up",
    "put",
  ]);
});

test("a key in etcd gives its resource", () => {
  const paths = [
    "secrets/a/b",
    "minions/a",
    "services/specs/a/b",
    "services/endpoints/a/b",
    "example.com/widgets/a",
    "ranges/a",
  ];
  assert.deepEqual(
    paths.map((path) => resourceAt(`/registry/${path}`)),
    ["secrets", "nodes", "services", "endpoints", "widgets.example.com", undefined],
  );
});
