import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { askHello, deployHello } from "../../lab/workload";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";
import { assertWritesKept, startWrites } from "./traffic";

const { configz, etcdOf, get, kubectl, lab, nodeNames, preview, restartedDuring, step, up } = scenario;
const CONTROL_PLANES = ["cp-1", "cp-2", "cp-3"];
const NAMES = [...CONTROL_PLANES, "w-1", "w-2"];

let args = { rollout: { timeoutSeconds: 180, deleteUnmanagedPods: true } };
let id;

const at = (host) => ({ address: lab.host(host).address });
const withNodes = (nodes) => merge(args, { nodes });
const edit = (change) => up(NAMES, (args = merge(args, change)));
const uidOf = async (node) => (await get("node", node)).metadata.uid;

async function assertWhole(members = CONTROL_PLANES) {
  assert.deepEqual(await etcdOf("cp-2"), { id, members });
  assert.deepEqual(await scenario.cordonedNodes(), []);
  await assertWritesKept();
}

const assertStopped = (host) =>
  eventually(`${host} to step down`, 60, async () =>
    assert.equal((await lab.host(host).attempt("pgrep -l 'kube|^etcd|haproxy|flanneld'")).stdout, ""),
  );

scenario.withHosts([...NAMES, "spare"]);

step("a cluster comes up, and takes steady writes", async () => {
  await edit({ nodes: { "cp-3": { instanceId: "first", providerId: "lab://first" } } });
  await startWrites();
  ({ id } = await etcdOf("cp-1"));
});

step(
  "swapped addresses, a renamed node, and a majority replaced or lost are refused with hosts unchanged",
  async () => {
    const refusals = async () => {
      await up(NAMES, withNodes({ "w-1": at("w-2"), "w-2": at("w-1") }), { fails: /This host is node w-\d. Correct/ });
      await up([...NAMES.slice(0, 4), "spare"], withNodes({ spare: at("w-2") }), { fails: /To rename a node/ });
      await up(NAMES, withNodes({ "cp-3": { instanceId: "second" } }), { fails: /this is the host that joined/ });
      const fails = /cp-\d,? cp-\d: 2 of 3 control planes would be replaced or lost at once/;
      const majority = withNodes({ "cp-1": at("spare"), "cp-3": { state: "lost" } });
      await preview(NAMES, majority, { fails });
      await up(NAMES, majority, { fails });
    };
    assert.deepEqual(await restartedDuring(NAMES, refusals), []);
    await scenario.assertBare(["spare"]);
  },
);

step("the first control plane moves to another host while the old one lives, and that steps down", async () => {
  const before = await uidOf("cp-1");
  await edit({ nodes: { "cp-1": at("spare") } });
  assert.notEqual(await uidOf("cp-1"), before);
  assert.deepEqual(await scenario.readyNodes(), NAMES);
  await assertWhole();
  await assertStopped("cp-1");
});

step("a dead control plane gives way to a new host at its address, with another providerId", async () => {
  await lab.host("cp-3").wipe();
  args = withNodes({ "cp-3": { instanceId: "second", providerId: "lab://second" } });
  await scenario.configure(NAMES, args);
  const input = (await scenario.stack.attempt(["preview", "--json"])).stdout;
  assert.match((await scenario.kubestrap(["plan"], { input })).stdout, /Moved to another host:\*\* `cluster\/cp-3`\n/);
  await edit({});
  assert.equal((await get("node", "cp-3")).spec.providerID, "lab://second");
  await assertWhole();
});

step("a worker moves to another host, and the old one has stopped by the end of `up`", async () => {
  await lab.host("cp-1").run("bash /var/lib/kubestrap/program erase");
  await edit({ nodes: { "w-2": at("cp-1") } });
  assert.equal((await lab.host("w-2").attempt("pgrep kubelet")).stdout, "");
  assert.equal((await get("node", "w-2")).status.addresses[0].address, at("cp-1").address);
  await assertStopped("w-2");
  await assertWhole();
});

step("a first control plane that was wiped without notice is named, and rejoins with `repair`", async () => {
  await lab.host("spare").wipe();
  await up(NAMES, withNodes({ "w-1": { labels: { a: "b" } } }), {
    fails: /has lost what was staged on it. Set `repair`/,
  });
  await edit({ repair: "1" });
  await assertWhole();
});

step("paused hosts stay in the cluster while the rest change, and catch up afterwards", async () => {
  await Promise.all(["spare", "cp-1"].map((host) => lab.host(host).kill()));
  const states = (state) => ({ "cp-1": { state }, "w-2": { state } });
  await edit({ nodes: states("paused"), kubelet: { config: { maxPods: 90 } } });
  assert.deepEqual([await nodeNames(), (await configz("w-1")).maxPods], [NAMES, 90]);
  await assertWhole();
  await scenario.pulumi(["preview", "--expect-no-changes"]);
  await lab.up(["spare", "cp-1"]);
  await edit({ nodes: states("active") });
  for (const node of ["cp-1", "w-2"]) assert.equal((await configz(node)).maxPods, 90);
});

step("lost hosts leave with no dial, and join anew if they turn up after all", async () => {
  await Promise.all(["cp-3", "cp-1"].map((host) => lab.host(host).kill()));
  const states = (state) => ({ "cp-3": { state }, "w-2": { state } });
  await edit({ nodes: states("lost") });
  assert.deepEqual(await nodeNames(), ["cp-1", "cp-2", "w-1"]);
  await assertWhole(["cp-1", "cp-2"]);
  await lab.up(["cp-3", "cp-1"]);
  await edit({ nodes: states("active") });
  await scenario.waitForNodes(NAMES);
  await assertWhole();
  await deployHello(lab, "w-2", "w-1");
  assert.equal(await askHello(lab), "Hello from a pod on w-2");
});

step("with `retainHosts`, a removed node leaves the cluster and its host stays as it is", async () => {
  assert.doesNotMatch(await edit({ retainHosts: true }), /command:remote:Command \S+ updat/);
  await up(NAMES.slice(0, 4), args);
  assert.deepEqual(await nodeNames(), NAMES.slice(0, 4));
  await lab.host("cp-1").run("test -e /var/lib/kubestrap/claim && pgrep kubelet");
});

step("`destroy` finishes with a dead first control plane", async () => {
  await lab.host("spare").kill();
  await up(NAMES.slice(0, 4), merge(args, { retainHosts: false, nodes: { "cp-1": { state: "lost" } } }));
  await kubectl("get", "--raw=/readyz");
  await scenario.destroy();
  await scenario.assertBare(["cp-2", "cp-3", "w-1"]);
});
