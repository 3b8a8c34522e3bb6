import assert from "node:assert/strict";
import { GATEWAY } from "../../lab/addresses";
import { eventually } from "../../lab/shell";
import { hostNames } from "../../lab/stack";
import { apply, askHello, busyboxPod, deployHello } from "../../lab/workload";
import * as scenario from "./scenario";
import { acknowledgedWrites, assertWritesKept, missingOf, startWrites } from "./traffic";

const { etcdOf, get, kubectl, lab, restartedDuring, step, up } = scenario;
const CONTROL_PLANES = ["cp-1", "cp-2", "cp-3"];
const NAMES = hostNames(3, 1);
const LOST = { "cp-1": { state: "lost" }, "cp-2": { state: "lost" } };

const restoring = (restore, nodes) => ({
  etcd: { restore },
  nodes,
  rollout: { timeoutSeconds: 180, deleteUnmanagedPods: true },
});
const revision = async () =>
  Number(JSON.parse(await kubectl("get", "--raw=/api/v1/namespaces")).metadata.resourceVersion);
const retiredOn = async (host) =>
  Number(await lab.host(host).run("ls /var/lib/kubestrap/retired/*/member/snap/db | wc -l"));

let snapshot, beforeSnapshot, dropped, id;

/** One cluster, under a new id, with every write before the snapshot. */
async function assertRestored(members) {
  const views = await Promise.all(members.map(etcdOf));
  assert.notEqual(views[0].id, id);
  ({ id } = views[0]);
  assert.deepEqual(
    views,
    members.map(() => ({ id, members })),
  );
  assert.deepEqual(await missingOf(beforeSnapshot), []);
  assert.equal(atob((await get("secret", "kept")).data.word), "needle");
}

scenario.withHosts([...NAMES, "cp-4", "w-2"]);

step("a cluster comes up, takes steady writes and saves a snapshot, and then gains a worker", async () => {
  await up(NAMES);
  await startWrites();
  await kubectl("create", "secret", "generic", "kept", "--from-literal=word=needle");
  await assertWritesKept();
  beforeSnapshot = await acknowledgedWrites();
  const backUp = "systemctl start kubestrap-etcd-backup && ls /var/lib/kubestrap/backups/*.db | tail -n 1";
  snapshot = (await lab.host("cp-2").run(backUp)).trim();
  await kubectl("create", "configmap", "later");
  // It takes a pod range, so the worker's is not the one that it would get in the snapshot's cluster.
  await apply(lab, [{ apiVersion: "v1", kind: "Node", metadata: { name: "placeholder" } }]);
  await up([...NAMES, "w-2"]);
  ({ id } = await etcdOf("cp-1"));
});

step("a restore over a quorum needs `force`, and a bad snapshot stops nothing", async () => {
  await lab.host("cp-2").run(`head -c 100000 ${snapshot} >/root/short.db`);
  const attempt = (more, fails) => up([...NAMES, "w-2"], restoring({ id: "a", node: "cp-2", ...more }), { fails });
  const refusals = async () => {
    await attempt({ snapshot }, /The cluster has a quorum[^]*set its force/);
    await attempt({ snapshot: "/root/short.db", force: true }, /is no whole snapshot[^]*Nothing that runs was changed/);
  };
  assert.deepEqual(await restartedDuring(NAMES, refusals), []);
});

step("a forced restore goes back to the snapshot at a later revision, and keeps the old data", async () => {
  const before = await revision();
  await up([...NAMES, "w-2"], restoring({ id: "a", node: "cp-2", snapshot, force: true }));
  await assertRestored(CONTROL_PLANES);
  assert.ok((await revision()) > before + 1e9);
  assert.deepEqual(await missingOf(["later"]), ["later"]);
  assert.deepEqual(await Promise.all(CONTROL_PLANES.map(retiredOn)), [1, 1, 1]);
  dropped = await missingOf(await acknowledgedWrites());
  await assertWritesKept(dropped);
});

step("a worker that the snapshot lacks registers again, and its pods can be reached", async () => {
  await scenario.waitForNodes([...NAMES, "w-2"]);
  await deployHello(lab, "w-2", "w-1");
  assert.equal(await askHello(lab), "Hello from a pod on w-2");
});

step("the restore runs once, even if it leaves the program and comes back", async () => {
  await up(NAMES, restoring());
  const again = () => up(NAMES, restoring({ id: "a", node: "cp-2", snapshot, force: true }));
  assert.deepEqual(await restartedDuring(CONTROL_PLANES, again), []);
  assert.equal((await etcdOf("cp-2")).id, id);
});

step("with two of three control planes gone, the survivor's data carries on, with every write", async () => {
  // Only the leader is sure to hold each write that was acknowledged, so the others go one by one.
  await lab.host("cp-2").kill();
  await assertWritesKept(dropped);
  await lab.host("cp-1").kill();
  await lab.host("cp-3").kill();
  await lab.up(["cp-3"]);
  const withoutRestore = { nodes: LOST, rollout: { timeoutSeconds: 5 } };
  for (const run of [scenario.preview, up])
    await run(NAMES, withoutRestore, { fails: /gone for good, set etcd.restore/ });
  await up(NAMES, restoring({ id: "b", node: "cp-3" }, LOST));
  await assertRestored(["cp-3"]);
  assert.deepEqual(await scenario.nodeNames(), ["cp-3", "w-1"]);
  await assertWritesKept(dropped);
});

step("if those two return with a quorum of their own, they give up their data and join", async () => {
  await lab.up(["cp-1", "cp-2"]);
  await eventually("the old cluster", 60, () => scenario.etcdctl("cp-1", "endpoint health"));
  await up(NAMES, restoring());
  for (const name of CONTROL_PLANES) assert.deepEqual(await etcdOf(name), { id, members: CONTROL_PLANES });
  await assertWritesKept(dropped);
});

step("with every control plane gone, a new host starts from a snapshot's URL", async () => {
  const before = await revision();
  const encoded = await lab.host("cp-2").run(`base64 -w 0 ${snapshot}`);
  await Promise.all(CONTROL_PLANES.map((name) => lab.host(name).kill()));
  const serve = `const body = Buffer.from(fs.readFileSync(0, "utf8"), "base64");
    const server = http.createServer((_, response) => response.end(body, () => server.close())).listen(8099, "${GATEWAY}");
    setTimeout(process.exit, 300000).unref();`;
  const served = lab.run([process.execPath, "--eval", serve], { input: encoded });
  const restore = { id: "c", node: "cp-4", snapshot: `http://${GATEWAY}:8099/etcd.db?signature=hunter2` };
  const output = await up([...NAMES, "cp-4"], restoring(restore, { ...LOST, "cp-3": { state: "lost" } }));
  await served;
  assert.doesNotMatch(output, /hunter2/);
  await assertRestored(["cp-4"]);
  assert.ok((await revision()) > before);
  await scenario.waitForNodes(["cp-4", "w-1"]);
  await apply(lab, [busyboxPod("afterwards", undefined, "exec sleep inf")]);
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=120s", "pod/afterwards"]);
});

step("`destroy` finishes with no control plane left, and resets the hosts that are", async () => {
  await lab.host("cp-4").kill();
  await up(["cp-4", "w-1"], { nodes: { "cp-4": { state: "lost" } } });
  await scenario.destroy();
  await scenario.assertBare(["w-1"]);
});
