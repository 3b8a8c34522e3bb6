import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { hostNames } from "../../lab/stack";
import {
  assertBare,
  destroy,
  etcdctl,
  get,
  kubectl,
  lab,
  readyNodes,
  restartedDuring,
  step,
  up,
  withHosts,
} from "./scenario";

const ALL = hostNames(5, 1);
const ARGS = { scheduleOnControlPlanes: true, rollout: { timeoutSeconds: 180 } };
let clusterId;

async function etcd(host) {
  const listing = await etcdctl(host, "member list --write-out json");
  return {
    id: /"cluster_id":(\d+)/.exec(listing)[1],
    members: JSON.parse(listing)
      .members.map(({ name }) => name)
      .sort(),
  };
}

const snapshotsOn = async (host) =>
  Number(await lab.host(host).run("ls /var/lib/kubestrap/snapshots/*/etcd.db | wc -l"));

withHosts(ALL);

step("one host alone runs a whole cluster", async () => {
  await up(["cp-2"], ARGS);
  await kubectl("--namespace=kube-system", "rollout", "status", "deployment/coredns", "--timeout=90s");
  assert.equal((await get("node", "cp-2")).spec.taints, undefined);
  await kubectl("create", "configmap", "kept");
  clusterId = (await etcd("cp-2")).id;
});

step("adding a worker restarts nothing", async () => {
  assert.deepEqual(await restartedDuring(["cp-2"], () => up(["cp-2", "w-1"], ARGS)), []);
});

step(
  "growing to 5 control planes, one of them the new first, keeps the cluster and only reloads the proxy",
  async () => {
    assert.deepEqual(await restartedDuring(["w-1"], () => up(ALL, ARGS)), []);
    assert.deepEqual(await etcd("cp-5"), { id: clusterId, members: ALL.slice(0, 5) });
    assert.deepEqual(await readyNodes(), ALL);
    assert.equal(await snapshotsOn("cp-1"), 1);
  },
);

step("removed nodes are drained, leave etcd and are reset", async () => {
  const kept = ["cp-1", "cp-4", "cp-5", "w-1"];
  await up(kept, ARGS);
  assert.deepEqual(await etcd("cp-1"), { id: clusterId, members: kept.slice(0, 3) });
  assert.deepEqual(
    (await get("nodes")).items.map(({ metadata }) => metadata.name),
    kept,
  );
  await assertBare(["cp-2", "cp-3"]);
  assert.equal(await snapshotsOn("cp-1"), 2);
  await get("configmap", "kept");
  // The founder is gone, so this answer shows that the proxy took up its new servers.
  await eventually("the proxy", 30, () => lab.host("w-1").run("curl -fsk https://127.0.0.1:6443/readyz"));
});

step("a control plane whose etcd data was lost rejoins, and founds nothing", async () => {
  await lab.host("cp-1").run("systemctl stop etcd && rm -r /var/lib/etcd/member");
  await up(["cp-1", "cp-4", "cp-5", "w-1"], { ...ARGS, repair: "1" });
  assert.deepEqual(await etcd("cp-1"), { id: clusterId, members: ["cp-1", "cp-4", "cp-5"] });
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
});

step("`destroy` finishes without the founder, and with a member down", async () => {
  await destroy();
  await assertBare(ALL);
});
