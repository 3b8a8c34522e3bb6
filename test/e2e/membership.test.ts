import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { hostNames } from "../../lab/stack";
import {
  assertBare,
  destroy,
  CRASHING_KUBELET,
  etcdOf,
  get,
  kubectl,
  lab,
  readyNodes,
  restartedDuring,
  step,
  up,
  withHosts,
} from "./scenario";
import { assertWritesKept, startWrites } from "./traffic";

const ALL = hostNames(5, 1);
const ARGS = { scheduleOnControlPlanes: true, rollout: { timeoutSeconds: 180 } };
let clusterId;

const snapshotsOn = async (host) =>
  Number(await lab.host(host).run("ls /var/lib/kubestrap/snapshots/*/etcd.db | wc -l"));

withHosts(ALL);

step("one host alone runs a whole cluster", async () => {
  await up(["cp-2"], ARGS);
  await kubectl("--namespace=kube-system", "rollout", "status", "deployment/coredns", "--timeout=90s");
  assert.equal((await get("node", "cp-2")).spec.taints, undefined);
  await kubectl("create", "configmap", "kept");
  clusterId = (await etcdOf("cp-2")).id;
});

step("adding a worker restarts nothing", async () => {
  assert.deepEqual(await restartedDuring(["cp-2"], () => up(["cp-2", "w-1"], ARGS)), []);
  await startWrites();
});

step(
  "growing to 5 control planes, one of them the new first, keeps the cluster and only reloads the proxy",
  async () => {
    assert.deepEqual(await restartedDuring(["w-1"], () => up(ALL, ARGS)), []);
    assert.deepEqual(await etcdOf("cp-5"), { id: clusterId, members: ALL.slice(0, 5) });
    assert.deepEqual(await readyNodes(), ALL);
    assert.equal(await snapshotsOn("cp-1"), 1);
    await assertWritesKept();
  },
);

step("removed nodes are drained, leave etcd and are reset", async () => {
  const kept = ["cp-1", "cp-4", "cp-5", "w-1"];
  await up(kept, ARGS);
  assert.deepEqual(await etcdOf("cp-1"), { id: clusterId, members: kept.slice(0, 3) });
  assert.deepEqual(
    (await get("nodes")).items.map(({ metadata }) => metadata.name),
    kept,
  );
  await assertBare(["cp-2", "cp-3"]);
  assert.equal(await snapshotsOn("cp-1"), 2);
  await get("configmap", "kept");
  // The founder is gone, so this answer shows that the proxy took up its new servers.
  await eventually("the proxy", 30, () => lab.host("w-1").run("curl -fsk https://127.0.0.1:6443/readyz"));
  await assertWritesKept();
});

step("a control plane whose etcd data was lost rejoins, and founds nothing", async () => {
  await lab.host("cp-1").run("systemctl stop etcd && rm -r /var/lib/etcd/member");
  await up(["cp-1", "cp-4", "cp-5", "w-1"], { ...ARGS, repair: "1" });
  assert.deepEqual(await etcdOf("cp-1"), { id: clusterId, members: ["cp-1", "cp-4", "cp-5"] });
});

step("etcd is not restarted while quorum needs it", async () => {
  await lab.host("cp-5").run("systemctl stop etcd; echo FLAGS=--broken >/etc/kubernetes/etcd/flags.env");
  await lab.host("cp-1").run("echo >>/etc/kubernetes/etcd/flags.env");
  const change = () =>
    up(
      ["cp-1", "cp-4", "cp-5", "w-1"],
      { ...ARGS, repair: "2" },
      { fails: /would cost quorum, as cp-5 cannot be reached/ },
    );
  assert.ok(!(await restartedDuring(["cp-1"], change)).includes("cp-1 etcd"));
  await lab
    .host("cp-5")
    .run(
      "cp /var/lib/kubestrap/current/files/etc/kubernetes/etcd/flags.env /etc/kubernetes/etcd/; systemctl restart etcd",
    );
  await up(["cp-1", "cp-4", "cp-5", "w-1"], { ...ARGS, repair: "2" });
});

step("a cut from 3 to 1 keeps its quorum when a worker fails and Pulumi goes on", async () => {
  const args = { ...ARGS, repair: "2" };
  const failing = { ...args, nodes: { "w-1": { kubelet: CRASHING_KUBELET } } };
  await up(["cp-1", "w-1"], failing, { flags: ["--continue-on-error"], fails: /w-1 is back on its previous files/ });
  assert.deepEqual(await etcdOf("cp-4"), { id: clusterId, members: ["cp-1", "cp-4", "cp-5"] });
  await assertWritesKept();
  await up(["cp-1", "w-1"], args);
  assert.deepEqual(await etcdOf("cp-1"), { id: clusterId, members: ["cp-1"] });
  await assertBare(["cp-4", "cp-5"]);
  await assertWritesKept();
});

step("`destroy` finishes without the founder", async () => {
  await destroy();
  await assertBare(ALL);
});
