import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { quote } from "../../src/renderers/format/shell";
import * as adopting from "./adopting";
import { makeKubeadmCluster } from "./kubeadm-cluster";
import * as scenario from "./scenario";
import { assertSecretsKept, assertWritesKept, startSecretWrites, startWrites } from "./traffic";

const { lab, step } = scenario;
const { assertHeldBy, etcdIds, filesOf, up } = adopting;
const NAMES = ["cp-1", "w-1", "w-2"];

const CHANGING = "test -e /var/lib/kubestrap/journal.kubeadm";
const MASKED = "test -e /etc/systemd/system/kubelet.service.d/10-kubeadm.conf";

/** What tells each step of a host's adoption. */
const MOMENTS = [
  ["cp-1", "as it begins", CHANGING],
  ["cp-1", "with etcd's manifest gone", "test ! -e /etc/kubernetes/manifests/etcd.yaml"],
  ["cp-1", "with our etcd running", "systemctl is-active --quiet etcd"],
  ["cp-1", "with our API server running", "pgrep -U 60901"],
  ["w-2", "with its proxy's manifest in place", "test -e /etc/kubernetes/manifests/kube-api-proxy.yaml"],
  ["w-2", "as our kubelet starts", MASKED],
];

const reached = (name, condition) =>
  lab.host(name).run(`timeout 400 bash -c ${quote(`until ${condition}; do sleep 0.02; done`)}`);

async function cutPower(name, condition, edits) {
  const host = lab.host(name);
  const { ended } = scenario.startUp(await adopting.withEdits(edits));
  await Promise.race([
    reached(name, condition),
    ended.then(({ output }) => assert.fail(`up ended first: ${output.slice(-4000)}`)),
  ]);
  await host.kill();
  await host.start();
  // Pulumi would wait long on a connection whose other end is gone.
  await lab.run(["ss", "--kill", "dst", host.address, "dport", "=", "22"]);
  assert.notEqual((await ended).code, 0);
}

let before;

async function assertKubeadms(name) {
  await eventually("the API", 180, () => scenario.kubectl("get", "--raw=/readyz"));
  await eventually("kubeadm's kubelet", 60, async () => assert.equal(await adopting.holderOf(name), "kubeadm"));
  await scenario.waitForNodes(NAMES);
  assert.deepEqual([await filesOf(name), await etcdIds()], [before.files[NAMES.indexOf(name)], before.ids]);
  await assertWritesKept();
}

scenario.withHosts(NAMES);

step("kubeadm makes a cluster, which takes steady writes", async () => {
  await startWrites(await makeKubeadmCluster(NAMES));
  await startSecretWrites(["cp-1"]);
  await adopting.makeProject();
  assert.equal((await adopting.runImport()).code, 0);
  before = { ids: await etcdIds(), files: await Promise.all(NAMES.map(filesOf)) };
});

step("a control plane whose Pulumi is killed before the verdict goes back by itself", async () => {
  const { ended, kill } = scenario.startUp(await adopting.withEdits());
  await Promise.race([reached("cp-1", MASKED), ended.then(({ output }) => assert.fail(output))]);
  await kill();
  await reached("cp-1", `! ${CHANGING}`);
  await assertKubeadms("cp-1");
});

for (const [name, moment, condition] of MOMENTS)
  step(`${name} loses power ${moment}, and boots as kubeadm's`, async () => {
    await cutPower(name, condition);
    await assertKubeadms(name);
  });

step("the next up goes on, and an adopted host boots as ours", async () => {
  await up();
  await lab.host("cp-1").kill();
  await lab.host("cp-1").start();
  await assertHeldBy("kubestrap", NAMES);
  await assertWritesKept();
});

step("a control plane that loses power as it is given back boots as kubeadm's", async () => {
  await cutPower("cp-1", CHANGING, { adoption: "give-back" });
  for (const name of NAMES) await assertKubeadms(name);
});

step("destroy gives every host back, and resets none", async () => {
  await up();
  const running = await adopting.containers();
  await scenario.destroy({ cwd: adopting.project() });
  for (const name of NAMES) await assertKubeadms(name);
  assert.deepEqual(await adopting.containers(), running);
  await assertSecretsKept();
  assert.doesNotMatch(await scenario.kubectl("get", "nodes,clusterrolebindings", "--output=yaml"), /kubestrap[/:]/);
});
