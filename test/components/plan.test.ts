// From two programs, under mocks, to the plan that leads from one to the other.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { Cluster, HostService, NodePool } from "../../src";
import { toMarkdown } from "../../src/cli/plan/markdown";
import { nameOfObject } from "../../src/cli/plan/objects";
import { planOf } from "../../src/cli/plan/plan";
import { merge } from "../../src/spec/resolve/merge";
import { POOL_ACCESS, SMALLEST } from "../fixtures";
import { argumentsOf, changed, samplesFor, withSamples } from "./every-argument";
import { record, valueOf, withoutSecrets } from "./record";

/** The inputs of our components, by URN. */
async function stateOf(make, isPreview = false) {
  const { resources } = await record(() => valueOf(make().ready), isPreview);
  const components = resources.filter(({ type }) => type.startsWith("kubestrap:"));
  return new Map(components.map(({ types, name, inputs }) => [`urn:pulumi:s::p::${types.join("$")}::${name}`, inputs]));
}

const clusterState = (args, isPreview) => stateOf(() => new Cluster("c", merge(SMALLEST, args)), isPreview);

function planBetween(before, after) {
  const steps = [...new Set([...before.keys(), ...after.keys()])].map((urn) => {
    const [old, now] = [before.get(urn), after.get(urn)];
    const op = !old ? "create" : !now ? "delete" : JSON.stringify(old) === JSON.stringify(now) ? "same" : "update";
    return { op, urn, oldState: old && { inputs: old }, newState: now && { inputs: now } };
  });
  return planOf({ steps, diagnostics: [] });
}

const edit = async (from, to) => planBetween(await clusterState(from), await clusterState(to));
const headlineOf = (plan) => toMarkdown(plan).split("\n")[0].replace("### kubestrap: ", "");
const object = (apiVersion, kind, name, more = "") =>
  `{ apiVersion: ${apiVersion}, kind: ${kind}, metadata: { name: ${name} }${more} }`;
const deployment = (name, replicas, image) =>
  object(
    "apps/v1",
    "Deployment",
    name,
    `, spec: { replicas: ${replicas}, template: { spec: { containers: [{ image: ${image} }] } } }`,
  );

test("what previews show waits for the command that applies it", async () => {
  const { resources } = await record(() => {
    const cluster = new Cluster("c", SMALLEST);
    const pool = new NodePool("team", { cluster: cluster.poolAccess, nodes: { "t-1": { address: "10.0.1.11" } } });
    const service = new HostService("web", { ssh: { host: "a.example" }, unit: "[Service]\nExecStart=/bin/a" });
    return Promise.all([cluster, pool, service].map(({ ready }) => valueOf(ready)));
  });
  const shown = resources.filter(({ type, inputs }) => type.startsWith("kubestrap:") && Object.keys(inputs).length > 0);
  const waits = shown.map(
    ({ name, after }) => `${name} ${after.filter((each) => /\/(roll|objects|roster)$/.test(each))}`,
  );
  assert.deepEqual(waits.sort(), [
    "c/add-ons c/objects",
    "c/arguments c/roster",
    "c/cp-1/files c/cp-1/roll",
    "c/manifests c/roster",
    "c/pools/default/files c/pools/default/roll",
    "team/arguments team/roster",
    "team/maintenance team/roster,c/objects",
    "team/workers/files team/workers/roll,c/objects",
    "web/web/arguments web/web/roll",
    "web/web/files web/web/roll",
  ]);
});

test("the headline has the worst effect first, and each setting shows", async () => {
  const manifests = {
    own: [object("v1", "Namespace", "shop"), object("v1", "Namespace", "logs"), object("v1", "ConfigMap", "a")].join(
      "\n---\n",
    ),
  };
  const plan = await edit(
    { manifests },
    {
      ...{ deleteWithData: ["Namespace/shop"], retainHosts: true, skipChecks: ["clock"], rollout: { drain: "never" } },
      nodes: { "w-1": { taints: ["NoExecute", "NoSchedule"].map((effect) => ({ key: "gpu", effect })) } },
    },
  );
  assert.equal(
    headlineOf(plan),
    "This deletes 1 object with data, deletes 1 object, evicts pods from 1 node, weakens 3 safeguards and lets go of 1 object.",
  );
  assert.deepEqual(plan.evictions, [{ taint: "gpu:NoExecute", targets: ["c/w-1"] }]);
  assert.deepEqual(plan.changes.find(({ subject }) => subject === "arguments").lines, [
    "+retainHosts: true",
    "+rollout.drain: never",
    '+skipChecks: ["clock"]',
  ]);
  assert.match(
    toMarkdown(plan),
    /with all their data:\*\* `Namespace\/shop`[^]*stay in the cluster:\*\* `Namespace\/logs`/,
  );
});

test("an object that moves to another entry is not deleted, and only a new template restarts a workload", async () => {
  const { objects } = await edit(
    {
      manifests: { a: deployment("moved", 1, "a"), b: deployment("scaled", 1, "a"), c: deployment("updated", 1, "a") },
    },
    {
      manifests: { z: deployment("moved", 1, "a"), b: deployment("scaled", 2, "a"), c: deployment("updated", 1, "b") },
      network: { coreDns: { enabled: false } },
    },
  );
  assert.deepEqual(
    [objects.deleted.map(nameOfObject), objects.restarted.map(nameOfObject)],
    [["Deployment/kube-system/coredns"], ["Deployment/updated"]],
  );
});

test("a paused node is that, and no wipe", async () => {
  const [active, paused] = [await clusterState({}), await clusterState({ nodes: { "w-1": { state: "paused" } } })];
  const plan = planBetween(active, paused);
  assert.equal(headlineOf(plan), "This pauses `c/w-1` and restarts nothing.");
  assert.ok(toMarkdown(plan).split("\n").length < 20);
  assert.deepEqual(planBetween(paused, active).resumed, ["c/w-1"]);
});

test("an argument that is secret, or may be, shows as a fingerprint, and an unknown one alone is unknown", async () => {
  const args = (word) => ({
    ssh: { user: "ops", password: `/${word}`, sudoPassword: `$${word}` },
    repair: pulumi.secret(word),
    artifacts: { mirror: `https://files.example/${word}` },
    containerd: { registries: pulumi.secret({ "r.example": { username: "a", password: word } }) },
  });
  const [before, after] = [await clusterState(args("hunter2")), await clusterState(args("hunter3"))];
  assert.doesNotMatch(withoutSecrets([...after]), /hunter/);
  const added = (plan) =>
    plan.changes.find(({ subject }) => subject === "arguments").lines.filter((line) => line[0] === "+");
  assert.deepEqual(
    added(planBetween(before, after)).map((line) => line.replace(/: secret, fingerprint \w{16}$/, "")),
    ["+artifacts.mirror", "+containerd.registries", "+repair", "+ssh.password", "+ssh.sudoPassword"],
  );
  const later = { rollout: { drain: pulumi.output(pulumi.unknown), timeoutSeconds: 9 } };
  const unsure = planBetween(
    await clusterState({}),
    await stateOf(() => ({ ready: new Cluster("c", merge(SMALLEST, later)).urn }), true),
  );
  assert.deepEqual(added(unsure), ["+rollout.drain: (known after up)", "+rollout.timeoutSeconds: 9"]);
  assert.deepEqual(
    unsure.weakened.map(({ argument }) => argument),
    ["rollout.drain"],
  );
});

const PROGRAMS = [
  [Cluster, (path) => !/^(pools|ssh host$|nodes n-1 (?!role|address))/.test(path), {}],
  [NodePool, (path) => !/^(nodes|ssh host$|host maintenance)/.test(path), { cluster: POOL_ACCESS }],
  [HostService, (path) => !/^probe command/.test(path), {}],
];

for (const [Component, takes, base] of PROGRAMS) {
  test(`every argument of a ${Component.name} that can hold any text shows when it changes`, async () => {
    const samples = argumentsOf(Component.name)
      .filter(({ path, type }) => type && takes(path.join(" ")))
      .flatMap(samplesFor);
    const args = withSamples(base, samples);
    const show = async (own) => JSON.stringify([...(await stateOf(() => new Component("own", own)))]);
    const shown = await show(args);
    const unseen = samples.filter(({ needle }) => /^needle/.test(needle) && !shown.includes(needle));
    const faults = [];
    // The rest must be behind a fingerprint.
    for (const { path, needle } of unseen)
      if ((await show(changed(args, path, (text) => text.replace(needle, needle.replace("n", "m"))))) === shown)
        faults.push(path.join("."));
    assert.deepEqual(faults, []);
  });
}
