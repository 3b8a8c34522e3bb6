import assert from "node:assert/strict";
import { contentOf } from "../../lab/lab";
import { eventually } from "../../lab/shell";
import { hostNames, nodesFor } from "../../lab/stack";
import { merge } from "../../src/spec/resolve/merge";
import * as adopting from "./adopting";
import { BALANCER, makeKubeadmCluster } from "./kubeadm-cluster";
import * as scenario from "./scenario";
import { assertNoFailures, assertSecretsKept, startSecretWrites, startTraffic } from "./traffic";

const { get, kubectl, lab, step } = scenario;
const { assertHeldBy, containers, etcdIds } = adopting;
const NAMES = hostNames(3, 2);
const CONTROL_PLANES = NAMES.slice(0, 3);
const FIRST_VERSION = "1.33.4";

let edits = { kubernetesVersion: FIRST_VERSION };
const edit = async (change) => adopting.up((edits = merge(edits, change)));
let before;

async function assertUndisturbed() {
  assert.deepEqual([await containers(), await etcdIds()], before);
  await assertNoFailures();
  await assertSecretsKept(CONTROL_PLANES);
}

scenario.withHosts([...NAMES, BALANCER, "w-3"]);

step("kubeadm makes three control planes behind a balancer, which take steady traffic", async () => {
  await lab.serveAlso(await contentOf(FIRST_VERSION));
  await startTraffic(await makeKubeadmCluster(NAMES, FIRST_VERSION));
  await startSecretWrites(CONTROL_PLANES);
  await adopting.makeProject();
  const { code, output } = await adopting.runImport("cp-2");
  assert.equal(code, 0, output);
  before = [await containers(), await etcdIds()];
});

step("they are adopted, and a client that retries sees no outage", async () => {
  await edit();
  await assertHeldBy("kubestrap", NAMES);
  await assertUndisturbed();
});

step("nor when they are given back, or adopted again", async () => {
  await edit({ adoption: "give-back" });
  await assertHeldBy("kubeadm", NAMES);
  await assertUndisturbed();
  await edit({ adoption: "trial" });
  await assertUndisturbed();
});

step("an upgrade must wait for the commit, and then passes", async () => {
  await adopting.up(
    { kubernetesVersion: lab.kubernetesVersion },
    { fails: /kubeadm could not take back another version/ },
  );
  await edit({ adoption: "commit" });
  await assertNoFailures();
  await edit({ adoption: null, kubernetesVersion: lab.kubernetesVersion });
  const versions = (await get("nodes")).items.map(({ status }) => status.nodeInfo.kubeletVersion);
  assert.deepEqual(new Set(versions), new Set([`v${lab.kubernetesVersion}`]));
  assert.deepEqual(await etcdIds(), before[1]);
  await assertSecretsKept(CONTROL_PLANES);
});

step("it moves to our containerd and our flannel, and upstream's can go", async () => {
  await edit({ containerd: { managed: true }, network: { flannel: { enabled: true } }, networkMigration: "connected" });
  await kubectl("delete", "namespace", "kube-flannel", "--timeout=90s");
  for (const name of NAMES) {
    const state = await lab
      .host(name)
      .run("readlink /proc/$(pgrep -ox containerd)/exe; ls /etc/cni/net.d; ls /var/lib/cni/networks | grep cbr0; true");
    assert.match(state, /^\/opt\/kubestrap\/.*\n10-containerd-net.conflist\n$/, name);
  }
  await assertNoFailures(["request"]);
});

step("a new worker joins, and an adopted one leaves and is reset", async () => {
  await edit({ nodes: { ...nodesFor(lab, ["w-3"]), "w-2": null } });
  await scenario.waitForNodes([...CONTROL_PLANES, "w-1", "w-3"]);
  assert.equal(await lab.host("w-2").run("pgrep -l 'kubelet|haproxy|kube-proxy'; find /var/lib/kubelet -type f"), "");
});

step("etcd is restored from a member's data", async () => {
  await edit({ etcd: { restore: { id: "one", node: "cp-1", force: true } } });
  assert.deepEqual((await scenario.etcdOf("cp-3")).members, CONTROL_PLANES);
  await kubectl("get", "secret", "write-1");
});

step("kubeadm's service-account key is rotated away", async () => {
  const rotate = (serviceAccount) => edit({ pki: { serviceAccount } });
  await rotate({ keys: { next: {} } });
  await rotate({ active: "next" });
  await rotate({ keys: { initial: null } });
  await eventually("a token", 30, async () => assert.match(await kubectl("create", "token", "default"), /^ey/));
  await kubectl("get", "secret", "write-1");
});
