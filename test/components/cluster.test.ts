import assert from "node:assert/strict";
import { homedir } from "node:os";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { parse } from "yaml";
import { CHECKOUT } from "../../lab/paths";
import { Cluster, ClusterPki } from "../../src";
import { DeferredArgs } from "../../src/components/inputs/deferred-args";
import { validateCluster } from "../../src/spec/validate";
import { SMALLEST, SSH_KEY } from "../fixtures";
import { unpacked } from "../payloads";
import { jobOf, record, revealed, valueOf, withoutSecrets } from "./record";

const CONFIG = "/var/lib/kubelet/config.yaml";

function nodes(controlPlanes, workers) {
  const some = (prefix, role, length, base) =>
    Array.from({ length }, (_, i) => [`${prefix}-${i + 1}`, { role, address: `10.0.${base}.${i + 1}` }]);
  return Object.fromEntries([
    ...some("w", "worker", workers, 1),
    ...some("cp", "control-plane", controlPlanes, 0).reverse(),
  ]);
}

function graph(args = {}, preview = false) {
  const ssh = { privateKey: SSH_KEY, password: "hunter2", hostKey: "ssh-ed25519 AAAAC3" };
  return record(
    () => valueOf(new Cluster("c", { ...SMALLEST, ssh, nodes: nodes(3, 2), ...args }).caCertificate),
    preview,
  );
}

const commandsIn = ({ resources }) => resources.filter(({ type }) => type === "command:remote:Command");

test("the commands run in their order", async () => {
  const { waitsFor } = await graph();
  const order = [
    "found",
    "cp-1/join",
    "cp-2/join",
    "cp-3/join",
    "cp-1/roll",
    "cp-2/roll",
    "cp-3/roll",
    "objects",
    "pools/default/roll",
    "roster",
  ];
  for (const [index, name] of order.slice(1).entries())
    assert.ok(waitsFor(`c/${name}`, `c/${order[index]}`), `${name} after ${order[index]}`);
  for (const part of ["cp-1", "cp-2", "cp-3", "pools/default"])
    assert.ok(waitsFor("c/found", `c/${part}/stage`) && waitsFor(`c/${part}/stage`, "c/hosts"), part);
  for (const node of ["cp-1", "w-1"]) assert.ok(waitsFor(`c/${node}/join`, "c/departures"));
  assert.ok(waitsFor("c/w-1/join", "c/found") && waitsFor("c/pools/default/roll", "c/w-1/join"));
  assert.ok(!waitsFor("c/w-1/join", "c/cp-1/join"));
  assert.ok(!waitsFor("c/w-2/join", "c/w-1/join") && !waitsFor("c/pools/default/stage", "c/cp-1/stage"));
});

test("a worker never rolls again without being staged again", async () => {
  const digestOf = async (args) => (await graph({ nodes: nodes(1, 1), ...args })).sent["c/w-1/stage"].digest;
  const usual = await digestOf({});
  for (const rollout of [
    { drain: "never" },
    { drainTimeoutSeconds: 30 },
    { timeoutSeconds: 30 },
    { deleteEmptyDirData: true },
  ])
    assert.notEqual(await digestOf({ rollout }), usual);
  assert.equal(await digestOf({ rollout: { maxUnavailable: 5 } }), usual);
});

test("no Output holds a resource, through which the SDK would search the whole program for each worker", async () => {
  let searches = 0;
  await record(() => {
    const parent = new pulumi.ComponentResource("test:index:Parent", "parent");
    Object.defineProperty(parent, "searched", { enumerable: true, get: () => searches++ });
    return valueOf(new Cluster("c", { ...SMALLEST, nodes: nodes(1, 2) }, { parent }).ready);
  });
  assert.equal(searches, 0);
});

test("no command can be replaced, and only found, join and teardown have a delete", async () => {
  const commands = commandsIn(await graph({ nodes: nodes(1, 1) }));
  assert.deepEqual(
    commands.filter(({ inputs }) => inputs.triggers || inputs.environment || inputs.addPreviousOutputInEnv),
    [],
  );
  assert.deepEqual(commands.flatMap(({ name, inputs }) => (inputs.delete ? [name] : [])).sort(), [
    "c/cp-1/join",
    "c/found",
    "c/teardown",
    "c/w-1/join",
  ]);
  const found = commands.find(({ name }) => name === "c/found");
  assert.deepEqual([found.inputs.update, found.ignoreChanges], ["true", ["stdin"]]);
});

test("no input that is stored in plain holds a key, password or token", async () => {
  const { resources } = await graph();
  assert.match(JSON.stringify(resources), /hunter2/);
  assert.doesNotMatch(withoutSecrets(resources), /PRIVATE KEY|hunter2|token-secret|token: /);
});

test("adding a worker changes no other node's commands", async () => {
  const [before, after] = [await graph(), await graph({ nodes: nodes(3, 3) })];
  const changed = Object.values(before.sent).filter(({ name, stdin }) => stdin !== after.sent[name].stdin);
  assert.deepEqual(changed.map(({ name }) => name).sort(), ["c/departures", "c/objects", "c/roster"]);
  assert.equal(after.sent["c/w-1/stage"].digest, before.sent["c/w-1/stage"].digest);
  assert.equal(after.resources.length - before.resources.length, 1);
});

test("a change of every kubelet changes no worker's resource", async () => {
  const [before, after] = [await graph(), await graph({ kubelet: { config: { maxPods: 9 } }, repair: "1" })];
  const ofWorkers = ({ resources }) => resources.filter(({ name }) => name.includes("/w-"));
  assert.equal(ofWorkers(before).length, 2);
  assert.deepEqual(ofWorkers(after), ofWorkers(before));
});

test("no command names a path of this machine", async () => {
  const { resources } = await graph();
  const jobs = resources.map(({ inputs }) => jobOf(inputs)).filter(Boolean);
  const verbs = "departures objects register roll roll-control-plane roster stage stage-control-plane";
  assert.equal([...new Set(jobs.map(({ verb }) => verb))].sort().join(" "), verbs);
  for (const path of [CHECKOUT, `${homedir()}/.pulumi`]) assert.ok(!JSON.stringify([resources, jobs]).includes(path));
});

test("dependencies and payloads grow by no more for later workers than for earlier ones", async () => {
  const sizeWith = async (workers) => {
    const recorded = await graph({ nodes: nodes(1, workers) });
    const payloads = commandsIn(recorded).map(({ inputs }) =>
      unpacked(revealed(inputs.stdin) ?? "").replace(/^packed_.*/gm, ""),
    );
    return [recorded.resources.flatMap(({ after }) => after).length, payloads.join("").length];
  };
  const [few, more, most] = [await sizeWith(3), await sizeWith(6), await sizeWith(9)];
  assert.equal(most[0] - more[0], more[0] - few[0]);
  assert.equal(most[1] - more[1], more[1] - few[1]);
});

test("repair runs every command but found again", async () => {
  const [before, after] = [await graph(), await graph({ repair: "1" })];
  const same = commandsIn(before).filter(
    ({ name, inputs }) => revealed(inputs.stdin) === revealed(after.find("Command", name).inputs.stdin),
  );
  assert.deepEqual(
    same.filter(({ inputs }) => inputs.create),
    [],
  );
  for (const name of ["w-1/stage", "cp-1/stage", "objects", "roster"])
    assert.notDeepEqual(after.sent[`c/${name}`], before.sent[`c/${name}`]);
});

const withState = (states) => {
  const all = nodes(3, 2);
  for (const [name, state] of Object.entries(states)) all[name].state = state;
  return { nodes: all };
};
const dialling = (recorded, verb) =>
  commandsIn(recorded)
    .filter(({ inputs }) => inputs[verb])
    .map(({ name }) => name)
    .sort();

test("paused and lost hosts run nothing, and only a paused one is reset", async () => {
  const recorded = await graph(withState({ "cp-1": "lost", "w-1": "paused" }));
  assert.doesNotMatch(dialling(recorded, "create").join(), /cp-1|w-1/);
  assert.deepEqual(
    Object.keys(recorded.sent).filter((name) => /w-.\/(stage|roll)/.test(name)),
    ["c/w-2/stage", "c/w-2/roll"],
  );
  assert.deepEqual(
    dialling(recorded, "delete").filter((name) => /cp-1|w-1/.test(name)),
    ["c/w-1/join"],
  );
  assert.equal(recorded.sent["c/roster"].connection.host, "10.0.0.2");
});

test("with no active control plane, no command runs", async () => {
  const recorded = await graph(withState({ "cp-1": "lost", "cp-2": "lost", "cp-3": "paused" }));
  assert.deepEqual([dialling(recorded, "create"), dialling(recorded, "update")], [[], []]);
  for (const name of ["c/objects", "c/roster"])
    assert.equal(recorded.find("local:Command", name).inputs.create, undefined);
});

test("a restore is checked, fences every control plane, and runs before any join", async () => {
  const { waitsFor } = await graph({ etcd: { restore: { id: "a", node: "cp-2" } } });
  assert.ok(waitsFor("c/cp-2/a/inspect", "c/pools/default/stage"));
  for (const name of ["cp-1", "cp-2", "cp-3"]) {
    assert.ok(waitsFor(`c/${name}/a/fence`, "c/cp-2/a/inspect") && waitsFor("c/cp-2/a/restore", `c/${name}/a/fence`));
    assert.ok(waitsFor(`c/${name}/join`, "c/cp-2/a/restore"));
  }
});

test("a restore stages every host anew, so that `join` and `roll` start what it has stopped", async () => {
  const [before, after] = [await graph(), await graph({ etcd: { restore: { id: "a", node: "cp-2" } } })];
  for (const name of ["cp-1/stage", "cp-2/join", "cp-3/roll", "w-1/stage"])
    assert.ok(after.sent[`c/${name}`].stdin !== before.sent[`c/${name}`].stdin, name);
});

test("what decides which resources exist cannot hide in an Output", async () => {
  const etcd = pulumi.output({ restore: { id: "a", node: "cp-1" } });
  await assert.rejects(
    new DeferredArgs("c", { ...SMALLEST, etcd }, validateCluster).settled,
    /etcd.restore: decides which/,
  );
});

test("a node's files are readable one by one", async () => {
  const { files } = (await graph({ kubelet: { config: { maxPods: 200 } } })).find(
    "Applied",
    "c/pools/default/files",
  ).inputs;
  assert.equal(parse(files[CONFIG]).maxPods, 200);
  assert.match(files["/etc/kubernetes/kube-api-proxy/haproxy.cfg"], /server cp-3 10\.0\.0\.3:6443/);
});

test("a worker shows only where it differs from its pool", async () => {
  const all = nodes(1, 3);
  Object.assign(all["w-2"], { kubelet: { config: { maxPods: 50 } }, labels: { disk: "ssd" }, providerId: "vm://2" });
  const pools = { default: { labels: { zone: "a" } } };
  const { members, metadata } = (await graph({ nodes: all, pools, kubelet: { config: { maxPods: 200 } } })).find(
    "Applied",
    "c/pools/default/files",
  ).inputs;
  assert.deepEqual(
    [members["w-1"], metadata.labels],
    [{ host: { state: "active", address: "10.0.1.1" } }, { zone: "a" }],
  );
  const { host, files, ...rest } = members["w-2"];
  assert.deepEqual([host.providerId, rest], ["vm://2", { metadata: { labels: { disk: "ssd" } } }]);
  assert.deepEqual(Object.keys(files), [CONFIG]);
  assert.deepEqual(
    files[CONFIG].filter((line) => line[0] !== " "),
    ["-maxPods: 200", "+maxPods: 50"],
  );
});

test("each pool has a job of its own, with its maxUnavailable", async () => {
  const all = nodes(1, 3);
  all["w-3"].pool = "batch";
  const pools = { batch: { rollout: { maxUnavailable: "100%" } } };
  const { find } = await graph({ nodes: all, pools, rollout: pulumi.output({ maxUnavailable: 2 }) });
  const jobs = ["default", "batch"].map((pool) => jobOf(find("Command", `c/pools/${pool}/roll`).inputs));
  assert.deepEqual(
    jobs.map(({ maxUnavailable, workers }) => [maxUnavailable, ...workers.map(({ target }) => target.node)]),
    [
      ["2", "w-1", "w-2"],
      ["100%", "w-3"],
    ],
  );
});

test("bad plain input is refused at once, as Pulumi's property errors", () => {
  const construct = () => new Cluster("c", { ...SMALLEST, kubernetesVersion: "1", ssh: { port: 0 } });
  assert.throws(construct, (error) => error instanceof pulumi.InputPropertiesError && error.errors.length === 2);
});

test("a bad Output holds back even what does not depend on it", async () => {
  const input = new DeferredArgs("c", { ...SMALLEST, endpoint: Promise.resolve("not a host") }, validateCluster);
  await assert.rejects(input.settled, /endpoint: must be a DNS name/);
});

test("an Output within a document is checked once it is known", async () => {
  const input = new DeferredArgs(
    "c",
    { ...SMALLEST, kubelet: { config: { maxPods: pulumi.output("many") } } },
    validateCluster,
  );
  await assert.rejects(input.settled, /kubelet.config.maxPods: must be a whole number/);
});

test("the provider is made on first use, once, with a constant identifier", async () => {
  assert.equal((await graph()).find("providers:kubernetes", "c"), undefined);
  const { find } = await record(async () => {
    const cluster = new Cluster("c", { ...SMALLEST, endpoint: "lb.example.com", clusterName: "prod" });
    assert.equal(cluster.provider, cluster.provider);
    await valueOf(cluster.provider.urn);
  });
  const { inputs, after } = find("providers:kubernetes", "c");
  assert.equal(inputs.clusterIdentifier, "kubestrap");
  assert.deepEqual(
    parse(revealed(inputs.kubeconfig)).clusters.map(({ name, cluster }) => [name, cluster.server]),
    [["prod", "https://lb.example.com:6443"]],
  );
  assert.ok(after.includes("c/objects") && after.includes("c/joined") && !after.includes("c/roster"));
});

test("two clusters in one stack share no name", async () => {
  const { resources } = await record(() =>
    Promise.all(["a", "b"].map((name) => valueOf(new Cluster(name, SMALLEST).ready))),
  );
  assert.equal(new Set(resources.map(({ type, name }) => type + name)).size, resources.length);
});

test("ClusterPki stands alone, and names no peer in a certificate", async () => {
  let pki;
  const { find } = await record(() =>
    valueOf((pki = new ClusterPki("p", { nodes: nodes(3, 1), endpoint: "lb.example.com" })).certificatesExpireAt),
  );
  const { dnsNames, ipAddresses } = find("CertRequest", "p/cp-2/apiserver").inputs;
  assert.deepEqual(ipAddresses, ["10.0.0.2", "10.96.0.1", "127.0.0.1", "::1"]);
  assert.ok(dnsNames.includes("lb.example.com") && dnsNames.includes("kubernetes.default.svc.cluster.local"));
  assert.deepEqual(Object.keys(pki.credentials["w-1"]), [
    "kubernetes-ca.bundle",
    "kubernetes-ca.anchors",
    "kubernetes-ca.crt",
    "kubelet-server.crt",
    "kubelet-server.key",
    "bootstrap-token",
  ]);
});

test("the tls provider is never given an unknown time of renewal, which it cannot plan", async () => {
  const { resources } = await record(() => {
    const renewBeforeDays = pulumi.output(pulumi.unknown);
    new Cluster("c", { ...SMALLEST, pki: { renewBeforeDays } });
  }, true);
  const leaves = resources.filter(({ type }) => type.endsWith("LocallySignedCert"));
  assert.ok(leaves.length > 5);
  for (const { name, inputs } of leaves) assert.equal(typeof inputs.earlyRenewalHours, "number", name);
});

test("`objects` and `roster` run again for each attempt at them, and so after a revert", async () => {
  const { find, sent } = await graph({});
  const changed = await graph({ manifests: { own: "{ apiVersion: v1, kind: ConfigMap, metadata: { name: a } }" } });
  for (const [step, isAttempted] of [
    ["objects", false],
    ["roster", true],
  ]) {
    const [before, after] = [find, changed.find].map(
      (among) => among("Command", `c/${step}/attempt`).inputs.stdin.value,
    );
    assert.equal(before !== after, isAttempted);
    assert.match(sent[`c/${step}`].triggers.at(-1), /^[0-9a-f]{64}$/);
  }
});

test("a label makes a new attempt at `roster`, and a change that stages the hosts needs none", async () => {
  const attempts = async (change) => {
    const { find } = await graph(change);
    return ["objects", "roster"].map((step) => find("Command", `c/${step}/attempt`).inputs.stdin.value);
  };
  const before = await attempts({});
  assert.deepEqual(await attempts({ kubelet: { config: { maxPods: 50 } } }), before);
  const labelled = nodes(3, 2);
  labelled["w-1"].labels = { disk: "ssd" };
  const [objects, roster] = await attempts({ nodes: labelled });
  assert.deepEqual([objects === before[0], roster === before[1]], [true, false]);
});
