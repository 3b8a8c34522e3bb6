// What hosts in namespaces cannot show: a kernel's modules, sysctls, swap, clock, cgroup v2 and SELinux, NetworkPolicies,
// logind and cloud-init.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { labSettings } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { nodesFor } from "../../lab/stack";
import { apply, askHello, busyboxPod, deployHello } from "../../lab/workload";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "../e2e/scenario";
import { policySteps } from "./policies.steps";

const { lab, step } = scenario;
const inMachine = async (script) => (await lab.host("vm-1").run(script)).trim();
const swapAreas = () => inMachine("swapon --noheadings --show=NAME");

let cwd, args, pool;

async function up(change, options = {}) {
  const env = { CLUSTER_ARGS: JSON.stringify((args = merge(args, change))), POOL_ARGS: JSON.stringify(pool) };
  const output = await scenario.pulumi(["up", "--yes", "--skip-preview"], { cwd, env, ...options });
  if (!options.fails) writeFileSync(lab.kubeconfig, await scenario.outputOf("kubeconfig", cwd));
  return output;
}

scenario.withHosts(["cp-1", "vm-1"]);

step("preflight finds a clock that is behind", async () => {
  // The lab's overrides hold for the control plane alone. Emulation needs longer waits.
  const { kubelet, containerd, ...shared } = await labSettings(lab.kubernetesVersion);
  const nodes = merge(nodesFor(lab, ["cp-1", "vm-1"]), {
    "cp-1": { kubelet, containerd },
    "vm-1": { host: { kernelModules: ["dummy"], sysctls: { "vm.max_map_count": 262144 } } },
  });
  args = { ...shared, nodes, containerd: { registries: containerd.registries }, rollout: { timeoutSeconds: 400 } };
  cwd = await scenario.userProject("program.js");
  assert.equal(
    await inMachine("stat -fc %T /sys/fs/cgroup; grep -c -e vxlan -e br_netfilter /proc/modules || true"),
    "cgroup2fs\n0",
  );
  await inMachine("date --set=-1hour");
  await up({}, { fails: /clock is at least 3\d\d\d s behind/ });
  await inMachine("date --set=+1hour");
});

step("preflight names a module that policies need", async () => {
  await inMachine("echo install nft_queue /bin/false >/etc/modprobe.d/hardened.conf");
  await up(
    { network: { policies: { enabled: true } } },
    { fails: /turns off the kernel module nft_queue[^]*network.policies.enabled/ },
  );
  await inMachine("rm /etc/modprobe.d/hardened.conf");
});

step("it joins with its swap on, and runs pods under cgroup v2", async () => {
  await up({ network: { policies: { enabled: false } } });
  await deployHello(lab, "cp-1", "vm-1", 400);
  assert.equal(await askHello(lab, 120), "Hello from a pod on cp-1");
  assert.equal(await swapAreas(), "/swap");
  assert.match(await inMachine("cat /proc/$(pgrep -ox flanneld)/cgroup"), /^0::\/kubepods.slice\//);
});

policySteps(up);

step("its programs and its pods' files have their SELinux labels", async () => {
  const files =
    "/var/lib/kubestrap/bin/kubelet /etc/kubernetes/kube-api-proxy/haproxy.cfg /etc/systemd/system/kubelet.service";
  const types = (await inMachine(`stat -Lc %C ${files}`)).split("\n").map((label) => label.split(":")[2]);
  assert.deepEqual(types, ["bin_t", "container_file_t", "systemd_unit_t"]);
});

step("the system keeps its share of this host's size, and pods are stopped in time for a shutdown", async () => {
  const { systemReserved } = await scenario.configz("vm-1");
  assert.deepEqual([systemReserved.cpu, Math.round(parseInt(systemReserved.memory) / 10)], ["60m", 30]);
  assert.match(await inMachine("systemd-inhibit --list --no-pager"), /kubelet +shutdown .* delay/);
  const pod = busyboxPod("orderly", "vm-1", "trap 'echo told to stop; exit' TERM; sleep inf & wait");
  await apply(lab, [merge(pod, { spec: { terminationGracePeriodSeconds: 20 } })]);
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=400s", "pod/orderly"]);
  // logind's word to the kubelet, with no shutdown behind it.
  const announce = (isComing) =>
    inMachine(`busctl emit /org/freedesktop/login1 org.freedesktop.login1.Manager PrepareForShutdown b ${isComing}`);
  await announce(true);
  await eventually("the pod's last words", 120, async () =>
    assert.match(await inMachine("cat /var/log/containers/orderly_*"), /told to stop/),
  );
  await eventually("the kubelet to let go", 120, async () =>
    assert.doesNotMatch(await inMachine("systemd-inhibit --list --no-pager"), /kubelet/),
  );
  await announce(false);
  await inMachine("systemctl restart kubelet");
  await scenario.waitForNodes(["cp-1", "vm-1"]);
  await scenario.kubectl("delete", "pods", "--all", "--wait=false", "--force");
  await deployHello(lab, "cp-1", "vm-1", 400);
});

step("swap goes off, and after a loss of power the kernel is set up again", async () => {
  await up({ nodes: { "vm-1": { host: { swap: "disable" } } } });
  assert.equal(await swapAreas(), "");
  await inMachine("sync");
  await lab.host("vm-1").kill();
  await lab.up(["vm-1"]);
  assert.equal(await askHello(lab, 400), "Hello from a pod on cp-1");
  assert.equal(await swapAreas(), "");
  const settings =
    "sysctl -n vm.max_map_count net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables; grep -c ^dummy /proc/modules";
  assert.equal(await inMachine(settings), "262144\n1\n1\n1");
});

step("a new machine joins by cloud-init, from a pool in the same stack", async () => {
  await lab.host("cp-1").install("openssl");
  await lab.host("vm-1").kill();
  pool = { addressRanges: ["10.77.0.0/24"] };
  await up({ nodes: { "vm-1": { state: "lost" } } });
  await lab.host("vm-1").setUserData(await scenario.outputOf("userData", cwd));
  await lab.host("vm-1").wipe();
  // In one login: under emulation, repeated ones take the processor from what is awaited.
  await inMachine("timeout 900 sh -c 'until test -e /run/cloud-init/result.json; do sleep 5; done'");
  assert.match(await inMachine("cat /var/log/cloud-init-output.log"), /vm-1 has joined the cluster/);
  await scenario.waitForNodes(["cp-1", "vm-1"]);
  await eventually("its serving certificate", 120, () => scenario.configz("vm-1"));
  assert.equal(await scenario.runPod("scaled", "vm-1", "echo here", { seconds: 400 }), "here\n");
});
