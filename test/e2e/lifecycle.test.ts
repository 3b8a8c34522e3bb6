// One cluster through its years, on the shortest path through each capability. Each has a scenario of its own for the rest.
import assert from "node:assert/strict";
import { GATEWAY } from "../../lab/addresses";
import { contentOf } from "../../lab/lab";
import { labSettings } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { nodesFor } from "../../lab/stack";
import { EARLIER, NEXT_ETCD } from "../../lab/toolchain/programs";
import * as scenario from "./scenario";
import { DESTROY, Site, siteOn } from "./site";
import { assertWritesKept, refreshClient, startWrites } from "./traffic";

const { assertBare, etcdctl, etcdOf, get, kubectl, kubestrap, lab, restartedDuring, step } = scenario;
const FIRST = ["cp-1", "w-1"];
const CONTROL_PLANES = ["cp-1", "cp-2", "cp-3"];
const [FROM, VIP] = ["1.33.4", "10.77.0.200"];

const site = new Site();
const ask = (...args) => kubestrap([...args, "--cwd", site.cwd, "--stack", lab.name]);
const serialOf = (host) => lab.host(host).run("sha256sum /etc/kubernetes/kubelet/server.crt");

async function edit(cluster) {
  const output = await site.edit({ cluster });
  await refreshClient();
  await assertWritesKept();
  return output;
}

let id;

scenario.withHosts([...CONTROL_PLANES, "w-1", "spare", "bastion"]);

step("a cluster comes up on 1.33 behind a bastion, with a virtual IP", async () => {
  await lab.serveAlso([...(await contentOf(FROM, EARLIER)), ...(await contentOf(lab.kubernetesVersion, NEXT_ETCD))]);
  const deny = `echo "DenyUsers ops@${GATEWAY}" >/etc/ssh/sshd_config.d/bastion.conf; systemctl reload ssh`;
  await Promise.all(FIRST.map((name) => lab.host(name).run(deny)));
  for (const name of [...CONTROL_PLANES, "spare"]) await lab.host(name).install("keepalived", "openssl");
  await site.open(await siteOn(FIRST));
  const old = await labSettings(FROM, EARLIER);
  const bastion = { host: lab.host("bastion").address, hostKey: old.ssh.hostKey };
  await site.edit({
    cluster: { ...old, ssh: { bastion }, virtualIp: { address: VIP }, rollout: { timeoutSeconds: 180 } },
  });
  assert.equal(await scenario.outputOf("endpoint", site.cwd), `https://${VIP}:6443`);
  await startWrites();
  await kubectl("create", "secret", "generic", "kept", "--from-literal=word=needle");
  ({ id } = await etcdOf("cp-1"));
});

step("the plan of an upgrade names its drains, and Kubernetes, etcd and containerd go up", async () => {
  const { kubernetesVersion, artifacts } = await labSettings(lab.kubernetesVersion, NEXT_ETCD);
  const input = await site.run(["preview", "--json"], { cluster: { kubernetesVersion, artifacts } });
  const { drained } = JSON.parse((await kubestrap(["plan", "--json"], { input })).stdout);
  assert.deepEqual(drained, ["prod/cp-1", "prod/w-1"]);
  await edit({ kubernetesVersion, artifacts });
  const [{ versions }] = JSON.parse((await ask("status", "--json")).stdout);
  assert.deepEqual(versions, { kubernetes: kubernetesVersion, etcd: NEXT_ETCD.etcd, containerd: NEXT_ETCD.containerd });
  assert.equal((await get("node", "w-1")).status.nodeInfo.kubeletVersion, `v${kubernetesVersion}`);
});

step("etcd cannot go back from 3.7", async () => {
  const { artifacts } = await labSettings(lab.kubernetesVersion);
  await site.edit(
    { cluster: { artifacts } },
    { fails: /Every member has run etcd 3\.7, so its data cannot go back to 3\.6/ },
  );
});

step("a CA and the encryption key are rotated in three steps, which reissues certificates", async () => {
  const rotate = (keyring) => edit({ pki: { kubernetesCa: keyring }, encryption: { keyring } });
  const before = await serialOf("w-1");
  await rotate({ active: "initial", keys: { initial: {}, next: {} } });
  await rotate({ active: "next" });
  await rotate({ keys: { initial: null } });
  assert.notEqual(await serialOf("w-1"), before);
  assert.match(await etcdctl("cp-1", "get /registry/secrets/default/kept"), /secretbox:v1:next:/);
  assert.match((await ask("kubeconfig", "--user=ops")).stdout, /client-certificate-data/);
});

step("drift is reported, and `repair` undoes it", async () => {
  await lab.host("w-1").run("echo '# edited' >>/var/lib/kubelet/config.yaml");
  assert.match((await ask("drift")).output, /^prod\/w-1: \/var\/lib\/kubelet\/config.yaml has other content/);
  assert.deepEqual(await restartedDuring(FIRST, () => edit({ repair: "1" })), ["w-1 kubelet"]);
  assert.equal((await ask("drift")).code, 0);
});

step("a host joins by user data, and its pool takes it out again", async () => {
  await site.edit({ pool: { addressRanges: ["10.77.0.0/25"] } });
  const input = await scenario.outputOf("userData", site.cwd);
  await lab.host("spare").run("bash", { input });
  await scenario.waitForNodes(["cp-1", "spare", "w-1"]);
  await eventually("its serving certificate", 60, () => scenario.configz("spare"));
  await site.edit({ pool: null });
  assert.deepEqual(await scenario.nodeNames(), FIRST);
  await lab.host("spare").run("bash /var/lib/kubestrap/program erase");
  await assertBare(["spare"]);
});

step("it grows to three control planes, and one of them moves to another host", async () => {
  await edit({ nodes: nodesFor(lab, CONTROL_PLANES) });
  await edit({ nodes: { "cp-3": { address: lab.host("spare").address } } });
  assert.deepEqual(await etcdOf("spare"), { id, members: CONTROL_PLANES });
  await eventually("the old host to stop", 60, () => lab.host("cp-3").run("! pgrep 'kube|^etcd'"));
});

step("the first one dies and is lost, and the virtual IP goes on serving", async () => {
  await lab.host("cp-1").kill();
  await edit({ nodes: { "cp-1": { state: "lost" } } });
  assert.deepEqual(await etcdOf("cp-2"), { id, members: ["cp-2", "cp-3"] });
  assert.deepEqual(await scenario.nodeNames(), ["cp-2", "cp-3", "w-1"]);
});

step("a live control plane is removed, and `destroy` resets the rest", async () => {
  await edit({ nodes: { "cp-1": null, "cp-3": null } });
  assert.deepEqual(await etcdOf("cp-2"), { id, members: ["cp-2"] });
  assert.equal(atob((await get("secret", "kept")).data.word), "needle");
  await site.run(DESTROY);
  await assertBare(["cp-2", "spare", "w-1"]);
});
