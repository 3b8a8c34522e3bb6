// What format 1's release made, under the working tree.
import assert from "node:assert/strict";
import { join } from "node:path";
import { MIRROR } from "../../lab/addresses";
import { contentOf } from "../../lab/lab";
import { labSettings } from "../../lab/settings";
import { editedLibrary, FORMATS, libraryAt } from "../../lab/toolchain/library";
import { EARLIER, NEXT_ETCD } from "../../lab/toolchain/programs";
import { apply, askHello, busyboxPod, deployHello } from "../../lab/workload";
import { iptables, nft } from "./firewall";
import * as scenario from "./scenario";
import { DESTROY, Site, siteOn } from "./site";

const { assertBare, configz, get, kubectl, lab, restartedDuring, step } = scenario;
const OWN = ["cp-1", "w-1", "w-2", "w-3"];
const ACTIVE = ["cp-1", "t-1", "w-1", "w-3"];
const CLIENTS = ["cp-1", "t-1"];
const DOUBLED = [
  ["kubernetes postrouting rules", "KUBE-POSTROUTING"],
  ["flanneld masq", "FLANNEL-POSTRTG"],
];

const site = new Site();
const onWorker = (command) => lab.host("w-1").run(command);
const servicePid = () => onWorker("systemctl show --value --property MainPID web");
const configMap = (name, word) =>
  `{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name} }, data: { a: ${word} } }`;
const MANIFESTS = {
  made: configMap("made", "one"),
  found: configMap("found", "one"),
  shop: "{ apiVersion: v1, kind: Namespace, metadata: { name: shop } }",
};

async function assertGone(names) {
  await assertBare(names);
  assert.equal(await onWorker("find /etc /var/lib -maxdepth 3 -name 'web.*' -o -name 'kubestrap-web'"), "");
}

const artifactsWith = async (companions) => (await labSettings(lab.kubernetesVersion, companions)).artifacts;

/** Opens connections without pause, to a Service and to the outside, and tries none twice. */
async function startClients() {
  const urls = `http://${(await get("service", "hello")).spec.clusterIP} ${MIRROR}/empty`;
  const script = `while sleep 0.1; do for url in ${urls}; do timeout 30 wget -qO /dev/null $url && echo ok || echo "$url at $(date +%T)"; done; done`;
  await apply(
    lab,
    CLIENTS.map((node) => busyboxPod(node, node, script)),
  );
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=120s", "pod", "--all"]);
}

let before, snapshot;

scenario.withHosts([...OWN, "t-1"]);

step("the old release makes a cluster with pods, a paused node, a NodePool, a HostService and a snapshot", async () => {
  await site.open({ ...(await siteOn(OWN, ["t-1"], "w-1")), library: await libraryAt(FORMATS[1]) });
  const others = [EARLIER, NEXT_ETCD].map((companions) => contentOf(lab.kubernetesVersion, companions));
  await lab.serveAlso((await Promise.all(others)).flat());
  await site.edit({ cluster: { artifacts: await artifactsWith(EARLIER) } });
  await deployHello(lab, "w-1", "t-1");
  await askHello(lab);
  await kubectl("create", "configmap", "found", "--from-literal=b=theirs");
  await lab.host("w-2").kill();
  await site.edit({ cluster: { nodes: { "w-2": { state: "paused" } }, manifests: MANIFESTS } });
  await kubectl("create", "secret", "generic", "kept", "--from-literal=word=needle");
  const backUp = "systemctl start kubestrap-etcd-backup && ls /var/lib/kubestrap/backups/*.db | tail -n 1";
  snapshot = (await lab.host("cp-1").run(backUp)).trim();
});

step("a release whose program fails the kubelet reaches one host, which goes back to the old program", async () => {
  const library = join(lab.directory, "broken-release");
  await editedLibrary(library, {
    "host/verbs/node/prepare-kubelet.sh": (text) => text.replace("  start_watch", '  echo "${setting[nonesuch]}"'),
  });
  const fails = /setting\[nonesuch\]: unbound variable[^]*cp-1 is back on its previous files, and healthy/;
  assert.deepEqual(await restartedDuring(ACTIVE.slice(1), () => site.edit({ library }, { fails })), []);
  for (const name of ACTIVE) await lab.host(name).run("systemctl restart kubelet");
});

step(
  "the working tree takes it over, with its own versions: no user's pod restarts, and then nothing changes",
  async () => {
    await startClients();
    before = await site.identity();
    const pid = await servicePid();
    const change = { library: null, cluster: { artifacts: await artifactsWith() } };
    const plan = await site.plan(change);
    assert.deepEqual([plan.errors, plan.lostKeys, plan.added, plan.removed, plan.replaced], [[], [], [], [], []]);
    assert.deepEqual(plan.rollout.workers, ["prod/w-1", "prod/w-3", "team/t-1"]);
    await site.edit(change);
    assert.deepEqual([await site.identity(), await servicePid()], [before, pid]);
    assert.equal(await askHello(lab), "Hello from a pod on w-1");
    await site.assertNoChanges();
    assert.equal((await scenario.kubestrap(["drift", "--cwd", site.cwd, "--stack", lab.name])).code, 0);
  },
);

step("an edit reaches every component, the paused node catches up, and a node is removed", async () => {
  await lab.up(["w-2"]);
  const output = await site.edit({
    cluster: {
      nodes: { "w-2": { state: "active" }, "w-3": null },
      kubelet: { config: { maxPods: 90 } },
      manifests: null,
    },
    service: { files: { "/etc/web.conf": { content: "two" } } },
  });
  for (const node of ["w-2", "t-1"]) assert.equal((await configz(node)).maxPods, 90);
  assert.equal(await onWorker("cat /etc/web.conf"), "two");
  assert.deepEqual(await scenario.nodeNames(), ["cp-1", "t-1", "w-1", "w-2"]);
  await assertBare(["w-3"]);
  assert.deepEqual(await site.identity(), before);

  await assert.rejects(get("configmap/made"), /NotFound/);
  assert.deepEqual(
    [(await get("configmap/found")).data.b, (await get("namespace/shop")).status.phase],
    ["theirs", "Active"],
  );
  assert.match(output, /ConfigMap default\/found may not have been made by kubestrap/);
});

step("the add-ons have moved to iptables, left nothing behind, and lost no connection", async () => {
  for (const node of CLIENTS) {
    const lines = (await kubectl("logs", node)).trim().split("\n");
    assert.deepEqual([[...new Set(lines)], lines.length > 100], [["ok"], true]);
  }
  await kubectl("delete", "pod", ...CLIENTS);
  for (const name of ["cp-1", "t-1", "w-1", "w-2"]) {
    const chains = await nft(lab.host(name), "list chains");
    assert.doesNotMatch(chains, /table \S+ (kube-proxy|flannel)/, name);
    assert.match(chains, /KUBE-SERVICES/);
    assert.doesNotMatch(await nft(lab.host(name), "list chain ip nat POSTROUTING"), /masquerade/i, name);
  }
  assert.doesNotMatch(await kubectl("get", "--namespace=kube-system", "daemonsets,configmaps,pods"), /handover/);
});

step("the old release's snapshot is restored, under etcd 3.7", async () => {
  await site.edit({ cluster: { artifacts: await artifactsWith(NEXT_ETCD) } });
  await kubectl("create", "configmap", "later");
  // The snapshot has w-3, and Kubernetes takes over a minute each to miss that node, and to collect its pods.
  const rollout = { timeoutSeconds: 240 };
  await site.edit({ cluster: { rollout, etcd: { restore: { id: "a", node: "cp-1", snapshot, force: true } } } });
  await assert.rejects(get("configmap/later"), /NotFound/);
  assert.equal(atob((await get("secret", "kept")).data.word), "needle");
  await scenario.waitForNodes(["cp-1", "t-1", "w-1", "w-2"]);
  assert.equal(await askHello(lab), "Hello from a pod on w-1");
});

step("`destroy` leaves bare hosts, though an add-on and its handover have each written a rule", async () => {
  for (const [comment, chain] of DOUBLED)
    await iptables(
      lab.host("w-1"),
      "-t",
      "nat",
      "-A",
      "POSTROUTING",
      "-m",
      "comment",
      "--comment",
      comment,
      "-j",
      chain,
    );
  await site.run(DESTROY);
  await assertGone([...OWN, "t-1"]);
});

step("so does that of a stack which the working tree never touched", async () => {
  site.program = { ...(await siteOn(["cp-1"], ["w-1"], "w-1")), library: await libraryAt(FORMATS[1]) };
  await site.edit();
  await site.run(DESTROY, { library: null });
  await assertGone(["cp-1", "w-1"]);
});
