// Users' data and secrets, in the cluster and on its hosts, through edits, drains, removals and `destroy`.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../lab/shell";
import { apply, busyboxPod } from "../../lab/workload";
import { leakSteps } from "./leaks.steps";
import * as scenario from "./scenario";
import { DESTROY, Site, siteOn, UP } from "./site";

const { cordonedNodes, get, kubectl, lab, restartedDuring, step } = scenario;
const NAMES = ["cp-1", "w-1", "w-2"];
const SAFE = "cluster-autoscaler.kubernetes.io/safe-to-evict";

const site = new Site();
const edit = (cluster, options) => site.edit({ cluster }, options);
const object = (apiVersion, kind, metadata, rest) => ({ apiVersion, kind, metadata, ...rest });
const namespace = (name, labels) => object("v1", "Namespace", { name, labels });
const widget = (name, finalizers) => object("example.test/v1", "Widget", { name, namespace: "shop", finalizers });
const claim = (name, metadata, spec) =>
  object(
    "v1",
    "PersistentVolumeClaim",
    { name, ...metadata },
    {
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Mi" } }, ...spec },
    },
  );
const WIDGETS = object(
  "apiextensions.k8s.io/v1",
  "CustomResourceDefinition",
  { name: "widgets.example.test" },
  {
    spec: {
      group: "example.test",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
    },
  },
);

async function existing(space, ...names) {
  const { items } = await get("--namespace", space, "--ignore-not-found", ...names);
  return items.filter(({ metadata }) => !metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
}

/** It has the emptyDirs `cache` and `spool`, and has run `script` once it is ready. */
function pod(name, node, script, annotations) {
  const { spec, metadata, ...rest } = busyboxPod(name, node, `${script}; touch /tmp/ready; exec sleep inf`);
  const volumes = ["cache", "spool"];
  Object.assign(spec.containers[0], {
    volumeMounts: volumes.map((volume) => ({ name: volume, mountPath: `/${volume}` })),
    readinessProbe: { exec: { command: ["test", "-e", "/tmp/ready"] }, periodSeconds: 1, timeoutSeconds: 5 },
  });
  spec.volumes = volumes.map((volume) => ({ name: volume, emptyDir: {} }));
  return { ...rest, metadata: { ...metadata, annotations }, spec };
}

/** The same, with a controller that never makes it again. */
async function owned(...args) {
  const { uid } = (await get("configmap/kube-root-ca.crt")).metadata;
  const made = pod(...args);
  made.metadata.ownerReferences = [
    { apiVersion: "v1", kind: "ConfigMap", name: "kube-root-ca.crt", uid, controller: true },
  ];
  return made;
}

async function start(pods) {
  await apply(lab, pods);
  await lab.run([
    "kubectl",
    "wait",
    "--for=condition=Ready",
    "--timeout=90s",
    ...pods.map((each) => `pod/${each.metadata.name}`),
  ]);
}

const lossesIn = (output) => [...new Set(output.match(/(?<=- default\/)\S+ on \S+ has [\w ]+/g))].sort();

scenario.withHosts([...NAMES, "t-1"]);

step("a cluster comes up, with one kubelet's folder on another disk", async () => {
  await lab.host("w-1").run("mkdir -p /var/data/kubelet /var/data/volume && ln -s /var/data/kubelet /var/lib/kubelet");
  await site.open(await siteOn(NAMES, ["t-1"]));
  await site.edit();
});

step("what holds data, or was there before, stays when it leaves `manifests`, and the user is told", async () => {
  const theirs = object("v1", "ConfigMap", { name: "theirs" }, { data: { a: "theirs" } });
  await apply(lab, [namespace("team", { theirs: "yes" }), theirs]);
  const objects = [
    ...[namespace("shop"), namespace("scratch"), WIDGETS, claim("orders"), claim("temporary")],
    ...[widget("plain"), widget("database"), widget("bucket", ["example.test/empty"])],
    ...[namespace("team", { ours: "yes" }), namespace("default", { ours: "yes" }), { ...theirs, data: { b: "ours" } }],
    object("v1", "ConfigMap", { name: "settings" }),
    object("v1", "ConfigMap", { name: "remade" }),
  ];
  await edit({ manifests: { all: JSON.stringify(objects) } });
  const { uid } = (await get("--namespace=shop", "widget/database")).metadata;
  const ownerReferences = [{ apiVersion: "example.test/v1", kind: "Widget", name: "database", uid }];
  await kubectl("delete", "configmap/remade");
  const copy = object("v1", "ConfigMap", { name: "copy", labels: (await get("configmap/settings")).metadata.labels });
  await apply(lab, [claim("rows", { namespace: "shop", ownerReferences }), widget("by-hand"), objects.at(-1), copy]);
  await edit({ manifests: { more: JSON.stringify(object("v1", "ConfigMap", { name: "more" })) } });

  const deleteWithData = ["namespace/scratch", "PersistentVolumeClaim/default/temporary", "Namespace/team"];
  const output = await edit({ manifests: null, deleteWithData });
  assert.deepEqual(await existing("shop", "widgets"), ["bucket", "by-hand", "database"]);
  assert.deepEqual(await existing("default", "namespace", "shop", "scratch", "team", "default"), [
    "shop",
    "team",
    "default",
  ]);
  assert.deepEqual(await existing("default", "persistentvolumeclaims"), ["orders"]);
  assert.deepEqual(await existing("default", "configmaps"), ["copy", "kube-root-ca.crt", "remade", "theirs"]);
  assert.deepEqual((await get("configmap/theirs")).data, { a: "theirs" });
  assert.deepEqual((await get("namespace/team")).metadata.labels, {
    "kubernetes.io/metadata.name": "team",
    theirs: "yes",
  });

  const told = output.slice(output.search(/warning: These have left the program, and stay/));
  const commands = [...new Set(told.match(/(?<=To delete it: ).*/g))];
  assert.equal(commands.length, 5, told);
  await lab.run(["sh", "-c", commands.find((command) => command.includes("orders"))]);
  assert.equal(await kubectl("get", "persistentvolumeclaims", "--output=name"), "");
});

step("a List of over a mebibyte is applied whole", async () => {
  const items = [1, 2, 3].map((number) => ({
    metadata: { name: `big-${number}` },
    data: { text: "é line\n".repeat(50_000) },
  }));
  const $file = join(lab.directory, "big.json");
  writeFileSync($file, JSON.stringify({ apiVersion: "v1", kind: "ConfigMapList", items }));
  await edit({ manifests: { big: { $file } } });
  assert.ok((await get("configmap/big-3")).data.text === items[2].data.text);
  await edit({ manifests: null });
  await assert.rejects(get("configmap/big-3"), /NotFound/);
});

const draining = (maxPods) => ({ kubelet: { config: { maxPods } }, rollout: { drain: "always" } });

step("a drain stops for pods' data on any node, before the first is drained", async () => {
  await scenario.runPod("finished", "w-2", "true");
  await start([
    pod("bare", "w-2", "true"),
    pod("willing", "w-2", "echo >/spool/a", { [SAFE]: "true" }),
    await owned("filled", "w-2", "echo >/cache/a; mkdir /spool/in; echo >/spool/in/.a", {
      [`${SAFE}-local-volumes`]: "cache",
    }),
    await owned("empty", "w-2", "mkdir /spool/in"),
    await owned("first", "w-1", "true"),
  ]);
  let output;
  const fails =
    /set rollout.deleteUnmanagedPods and rollout.deleteEmptyDirData to true[^]*Nothing that runs was changed/;
  assert.deepEqual(await restartedDuring(NAMES, async () => (output = await edit(draining(90), { fails }))), []);
  assert.deepEqual(lossesIn(output), [
    "bare on w-2 has no controller",
    "filled on w-2 has files in the emptyDir spool",
  ]);
  assert.deepEqual([(await get("pods")).items.length, await cordonedNodes()], [6, []]);
});

step("so does a removal, for which the host looks into its own emptyDirs", async () => {
  const output = await edit(
    { nodes: { "w-2": null } },
    { flags: ["--continue-on-error"], fails: /No node was drained/ },
  );
  assert.deepEqual(lossesIn(output), [
    "bare on w-2 has no controller",
    "filled on w-2 has files in the emptyDir spool",
  ]);
  assert.deepEqual([(await get("pods")).items.length, await cordonedNodes()], [6, []]);
});

step("each option gives up its own kind, and a pool's holds for a node that has left it", async () => {
  const pools = { batch: { rollout: { deleteUnmanagedPods: true } } };
  await edit({ pools, nodes: { "w-2": { pool: "batch" } } });
  const output = await edit(draining(80), { fails: /set rollout.deleteEmptyDirData to/ });
  assert.deepEqual(lossesIn(output), ["filled on w-2 has files in the emptyDir spool"]);
  await edit({ nodes: { "w-2": null }, rollout: { deleteEmptyDirData: true } });
  await scenario.assertBare(["w-2"]);
  await eventually("the pods to go", 90, async () =>
    assert.deepEqual(
      (await existing("default", "pods")).filter((name) => name !== "finished"),
      ["first"],
    ),
  );
});

step("removing a NodePool stops for its pods too", async () => {
  await start([pod("pooled", "t-1", "true")]);
  await site.edit(
    { pool: null },
    { flags: ["--continue-on-error"], fails: /default\/pooled on t-1 has no controller/ },
  );
  assert.deepEqual(await scenario.readyNodes(), ["cp-1", "t-1", "w-1"]);
  await site.edit();
});

leakSteps({
  names: ["cp-1", "w-1"],
  up: (cluster, options) => site.run(UP, { cluster }, options),
  project: () => site.cwd,
});

step("the add-ons' Secrets go when their secrets leave the program", async () => {
  assert.equal((await existing("kube-system", "secrets")).length, 5);
  await site.edit();
  assert.equal(await kubectl("get", "secrets", "--all-namespaces", "--output=name"), "");
});

step("`destroy` takes them all, and nothing from a volume that is mounted behind a link", async () => {
  const affinity = { key: "kubernetes.io/hostname", operator: "In", values: ["w-1"] };
  const spec = {
    capacity: { storage: "1Mi" },
    accessModes: ["ReadWriteOnce"],
    storageClassName: "local",
    local: { path: "/var/data/volume" },
    nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [affinity] }] } },
  };
  await apply(lab, [
    object("v1", "PersistentVolume", { name: "local" }, { spec }),
    claim("local", {}, { storageClassName: "local" }),
  ]);
  const writer = pod("writer", "w-1", "echo precious >/spool/rows");
  writer.spec.volumes[1] = { name: "spool", persistentVolumeClaim: { claimName: "local" } };
  await start([writer]);
  await site.run(DESTROY);
  assert.equal(await lab.host("w-1").run("cat /var/data/volume/rows"), "precious\n");
  // Pods' files stay behind a link, and metrics-server, wherever it ran, has a key of its own making among them.
  const keys = "grep -rl --exclude-dir='kubernetes.io~empty-dir' 'PRIVATE KEY' /var/data";
  assert.equal(await lab.host("w-1").run(`grep /var/data /proc/mounts; ${keys}; true`), "");
  await scenario.assertBare([...NAMES, "t-1"]);
});
