import assert from "node:assert/strict";
import { hostNames } from "../../lab/stack";
import { BUILT } from "../../lab/toolchain/programs";
import { apply, busyboxPod } from "../../lab/workload";
import * as scenario from "./scenario";
import { assertNoFailures, runningPods, startTraffic } from "./traffic";

const { cordonedNodes, get, kubectl, kubestrap, lab, pulumi, restartedDuring, step } = scenario;
const NAMES = hostNames(3, 2);
const edit = scenario.editor(NAMES);
const ask = (command, ...flags) => kubestrap([command, "--stack", lab.name, ...flags]);

async function assertReverts() {
  assert.deepEqual(await restartedDuring(NAMES, edit), []);
  await pulumi(["preview", "--expect-no-changes"]);
  assert.deepEqual(await cordonedNodes(), []);
}

scenario.withHosts(NAMES);

step("a cluster comes up, and takes steady writes and requests", async () => {
  await edit({ pools: { batch: {} }, nodes: { "w-2": { pool: "batch" } } });
  await lab.run(["kubectl", "--namespace=kube-system", "rollout", "status", "deployment/coredns", "--timeout=90s"]);
  await startTraffic();
});

step("a pool's kubelet setting restarts only its kubelets, and the audit policy only API servers", async () => {
  const pods = await runningPods();
  const resize = () => edit({ pools: { batch: { kubelet: { config: { maxPods: 50 } } } } });
  assert.deepEqual(await restartedDuring(NAMES, resize), ["w-2 kubelet"]);
  assert.deepEqual(await runningPods(), pods);
  const silence = () => edit({ apiServer: { auditPolicy: { rules: [{ level: "None" }] } } });
  assert.deepEqual(await restartedDuring(NAMES, silence), [
    "cp-1 kube-apiserver",
    "cp-2 kube-apiserver",
    "cp-3 kube-apiserver",
  ]);
  await assertNoFailures();
});

step("a flag that crashes the API server touches one host, and is rolled back", async () => {
  const fails = /kube-apiserver keeps crashing[^]*TLS_LOUD[^]*cp-1 is back on its previous files, and healthy/;
  const restarted = await restartedDuring(NAMES, () =>
    edit({ apiServer: { flags: { "tls-cipher-suites": "TLS_LOUD" } } }, { fails }),
  );
  // Its controllers exit if they lose their lease in the meantime.
  assert.deepEqual(
    restarted.filter((name) => !/^cp-1 kube-(controller|scheduler)$/.test(name)),
    ["cp-1 kube-apiserver"],
  );
  await assertReverts();
  await assertNoFailures();
});

step("a flag that crashes the kubelet after a drain touches one host, and leaves no cordon", async () => {
  const change = { kubelet: { flags: { "cpu-manager-policy": "static" } } };
  const fails =
    /Draining cp-1[^]*kubelet keeps crashing[^]*reserved[^]*cp-1 is back on its previous files, and healthy/;
  const restarted = await restartedDuring(NAMES, () => edit(change, { fails }));
  assert.deepEqual(
    restarted.filter((name) => !name.endsWith("coredns")),
    ["cp-1 kubelet"],
  );
  assert.deepEqual(await cordonedNodes(), []);
  await assertReverts();
  await assertNoFailures();
});

const EVICTING = { drain: "always", deleteUnmanagedPods: true };
const DRAINING = {
  pools: { batch: { rollout: { ...EVICTING, drainTimeoutSeconds: 8 }, kubelet: { flags: { v: 1 } } } },
};

step("a blocked drain names the pod, and removes our own cordon but nobody else's", async () => {
  const selector = { matchLabels: { app: "stubborn" } };
  await apply(lab, [
    busyboxPod("stubborn", "w-2", "exec sleep inf"),
    {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name: "stubborn" },
      spec: { minAvailable: 1, selector },
    },
  ]);
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=60s", "pod/stubborn"]);
  const fails = /w-2 could not be drained within 8 s:[^]*default\/stubborn: .*disruption budget/;
  assert.ok(!(await restartedDuring(NAMES, () => edit(DRAINING, { fails }))).includes("w-2 kubelet"));
  assert.deepEqual(await cordonedNodes(), []);
  await kubectl("cordon", "w-2");
  await edit(DRAINING, { fails });
  assert.deepEqual(await cordonedNodes(), ["w-2"]);
});

step("a drain that can finish does, and leaves another's cordon in place", async () => {
  await kubectl("delete", "poddisruptionbudget", "stubborn");
  await edit({ pools: { batch: { ...DRAINING.pools.batch, rollout: EVICTING } } });
  const { items } = await get("pods", "--field-selector=spec.nodeName=w-2");
  assert.deepEqual([items, await cordonedNodes()], [[], ["w-2"]]);
  await kubectl("uncordon", "w-2");
  await assertNoFailures();
});

step("`status` shows each node's generation, versions, health, etcd role and certificates", async () => {
  const { code, output } = await ask("status");
  assert.equal(code, 0, output);
  const versions = [lab.kubernetesVersion, BUILT.containerd, BUILT.etcd].join(" +");
  assert.match(
    output,
    new RegExp(
      String.raw`^cluster/cp-1 +\d{8}T\d{6}Z-\d+ +${versions} +(leader|follower) +\d{4}-\d\d-\d\d +healthy$`,
      "m",
    ),
  );
  assert.deepEqual(output.match(/leader|follower/g).sort(), ["follower", "follower", "leader"]);
  await lab.host("w-2").run("systemctl stop kubelet");
  const stopped = await ask("status", "--json");
  assert.deepEqual([stopped.code, JSON.parse(stopped.stdout).at(-1).services.kubelet], [2, false]);
  await lab.host("w-2").run("systemctl start kubelet");
});

step("`drift` reports what was edited and changes nothing, and `repair` undoes it and says so", async () => {
  assert.deepEqual(await ask("drift").then(({ code, output }) => [code, output]), [0, "No drift. Checked: 5.\n"]);
  await lab.host("w-2").run("echo '# hunter2' >>/var/lib/kubelet/config.yaml; rm /etc/containerd/cni.template");
  await lab
    .host("cp-2")
    .run("chmod 644 /etc/kubernetes/admin.conf; echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables");
  const expected = [
    "cluster/cp-2: /etc/kubernetes/admin.conf has another mode or owner",
    "cluster/cp-2: net.bridge.bridge-nf-call-iptables has another value",
    "cluster/w-2: /etc/containerd/cni.template is missing",
    "cluster/w-2: /var/lib/kubelet/config.yaml has other content",
  ];
  for (let turn = 0; turn < 2; turn++) {
    const { code, output } = await ask("drift");
    assert.deepEqual([code, output.split("\n").slice(0, 5)], [2, [...expected, ""]]);
  }
  assert.match(
    await edit({ repair: "1" }),
    /This also undoes drift in: \/etc\/containerd\/cni.template, \/var\/lib\/kubelet\/config.yaml/,
  );
  assert.equal((await ask("drift")).code, 0);
  await assertNoFailures();
});
