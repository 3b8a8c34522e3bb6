import assert from "node:assert/strict";
import { contentOf } from "../../lab/lab";
import { labSettings } from "../../lab/settings";
import { hostNames, nodesFor } from "../../lab/stack";
import { BUILT, EARLIER, NEXT_ETCD } from "../../lab/toolchain/programs";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";
import { assertNoFailures, startTraffic } from "./traffic";

const { cordonedNodes, get, kubestrap, lab, pulumi, restartedDuring, stack, step } = scenario;
const NAMES = hostNames(3, 2);
const [FROM, TO] = ["1.33.4", "1.34.3"];
const POOLS = { pools: { late: {} }, nodes: { "w-2": { pool: "late" } } };

let old, current;
const up = (args, options) => scenario.up(NAMES, merge(POOLS, args), options);
const configure = (args) => stack.configure(merge({ nodes: nodesFor(lab, NAMES) }, POOLS, args));
const heldBack = () => ({
  pools: { late: { kubernetesVersion: FROM, kubeletBinary: old.artifacts.binaries.kubelet } },
});
const kubelets = async () => (await get("nodes")).items.map(({ status }) => status.nodeInfo.kubeletVersion.slice(1));

const apiServers = () =>
  Promise.all(
    NAMES.slice(0, 3).map(async (name) => {
      const answer = await scenario.kubectl(`--server=https://${lab.host(name).address}:6443`, "get", "--raw=/version");
      return JSON.parse(answer).gitVersion.slice(1);
    }),
  );

scenario.withHosts(NAMES);

step("a cluster comes up on 1.33, and takes steady writes and requests", async () => {
  await lab.serveAlso([...(await contentOf(FROM, EARLIER)), ...(await contentOf(TO, NEXT_ETCD))]);
  [old, current] = [await labSettings(FROM, EARLIER), await labSettings(TO)];
  await up(old);
  await startTraffic();
});

step("a skipped minor is refused in preview, and by the hosts' reports, with `--target` too", async () => {
  await configure({ kubernetesVersion: "1.35.0" });
  await pulumi(["preview"], { fails: /from 1\.33 to 1\.35, which skips a minor\. Upgrade to 1\.34 first/ });
  await up({ kubernetesVersion: "1.35.0" }, { fails: /Preflight found problems on cp-\d:\s+- .* which skips a minor/ });
  await up({ kubernetesVersion: "1.35.0" }, { flags: ["--target=**/cp-1/stage"], fails: /which skips a minor/ });
});

step("`--target` cannot take a pool past the API servers", async () => {
  const flags = ["--target=**/pools/default", "--target=**/pools/default/*"];
  const attempt = () => up(current, { flags, fails: /runs 1\.33, and no kubelet or add-on may be newer/ });
  assert.deepEqual(await restartedDuring(NAMES, attempt), []);
  assert.deepEqual(await kubelets(), Array(5).fill(FROM));
});

step("an upgrade that fails on the second control plane can be taken back", async () => {
  const broken = { nodes: { "cp-2": { kubelet: scenario.CRASHING_KUBELET } } };
  await up(merge(current, broken), { fails: /cp-2 is back on its previous files, and healthy/ });
  assert.deepEqual([await apiServers(), await cordonedNodes()], [[TO, FROM, FROM], []]);
  await configure(old);
  assert.match(await pulumi(["preview"]), /warning: kubernetesVersion goes from 1\.34 to 1\.33/);
  await up(old);
  assert.deepEqual([await apiServers(), await kubelets()], [Array(3).fill(FROM), Array(5).fill(FROM)]);
  await assertNoFailures();
});

step("1.33 goes to 1.34, with etcd and containerd, while a pool lags, and no write or request is lost", async () => {
  await configure(merge(current, heldBack()));
  const input = (await stack.attempt(["preview", "--json"])).stdout;
  const { drained } = JSON.parse((await kubestrap(["plan", "--json"], { input })).stdout);
  assert.deepEqual(
    drained,
    NAMES.slice(0, 4).map((name) => `cluster/${name}`),
  );

  let output;
  const restarted = await restartedDuring(NAMES, async () => (output = await up(merge(current, heldBack()))));
  assert.deepEqual([...new Set(output.match(/(?<=Draining )\S+/g))], NAMES.slice(0, 4));
  assert.ok(
    restarted.includes("cp-3 etcd") && restarted.includes("w-2 containerd") && !restarted.includes("w-2 kubelet"),
  );
  assert.deepEqual([await apiServers(), await kubelets()], [Array(3).fill(TO), [TO, TO, TO, TO, FROM]]);
  assert.equal(
    JSON.parse(await scenario.etcdctl("cp-2", "endpoint status --write-out json"))[0].Status.version,
    BUILT.etcd,
  );
  assert.equal((await get("node", "w-2")).metadata.annotations["kubestrap/kubelet-config"], "kubelet-config-late-1.33");
  assert.ok((await get("node", "w-1")).status.nodeInfo.containerRuntimeVersion.includes(BUILT.containerd));
  assert.deepEqual(await cordonedNodes(), []);
  await assertNoFailures();
});

step("each control plane took a snapshot first, which etcd can read", async () => {
  const status = await lab
    .host("cp-3")
    .run(
      `/var/lib/kubestrap/bin/etcdutl snapshot status --write-out json /var/lib/kubestrap/snapshots/*-${FROM}/etcd.db`,
    );
  assert.ok(JSON.parse(status).totalKey > 200);
});

step("once every control plane has it, the upgrade cannot be taken back", async () => {
  const back = () =>
    up(old, { fails: /Every control plane runs Kubernetes 1\.34, so that upgrade can no longer be taken back/ });
  assert.deepEqual(await restartedDuring(NAMES, back), []);
});

step("the pool follows, and what is two changes old is pruned", async () => {
  const host = lab.host("w-2");
  const count = async (name) => Number(await host.run(`ls -d /opt/kubestrap/downloads/${name}-* | wc -l`));
  const images = () => host.run("/var/lib/kubestrap/bin/ctr --namespace k8s.io images list");
  const [, digest] = /kube-proxy:v1\.33\.4 +\S+ +(\S+)/.exec(await images());
  assert.equal(await count("containerd"), 2);
  const restarted = await restartedDuring(NAMES, () => up(current));
  assert.deepEqual(
    restarted.filter((name) => !name.endsWith("coredns")),
    ["w-2 containerd", "w-2 kubelet"],
  );
  assert.deepEqual(await kubelets(), Array(5).fill(TO));
  assert.deepEqual([await count("containerd"), await count("kubelet")], [1, 2]);
  assert.ok(!(await images()).includes(digest));
  assert.match(await images(), /kube-proxy:v1\.34\.3/);
  assert.equal(await host.run("ls /var/lib/kubestrap/generations | wc -l"), "1\n");
  await pulumi(["preview", "--expect-no-changes"]);
  await assertNoFailures();
});

const etcdVersions = () =>
  Promise.all(
    NAMES.slice(0, 3).map(
      async (name) => JSON.parse(await scenario.etcdctl(name, "endpoint status --write-out json"))[0].Status.version,
    ),
  );

step("a step to etcd 3.7 that fails is not rolled back, and can be taken back while a member is on 3.6", async () => {
  const broken = merge(await labSettings(TO, NEXT_ETCD), { nodes: { "cp-1": { kubelet: scenario.CRASHING_KUBELET } } });
  await configure(broken);
  assert.match(await pulumi(["preview"]), /warning: etcd goes from 3\.6 to 3\.7/);
  await up(broken, { fails: /cp-1 keeps the new files, as etcd is never rolled back/ });
  assert.deepEqual(await etcdVersions(), [NEXT_ETCD.etcd, BUILT.etcd, BUILT.etcd]);
  await up(current);
  assert.deepEqual(await etcdVersions(), Array(3).fill(BUILT.etcd));
});

step("etcd goes to 3.7, and no write or request is lost", async () => {
  await up(await labSettings(TO, NEXT_ETCD));
  assert.deepEqual(await etcdVersions(), Array(3).fill(NEXT_ETCD.etcd));
  await assertNoFailures();
});
