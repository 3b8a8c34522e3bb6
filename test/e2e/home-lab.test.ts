// One node, later three, behind a virtual IP.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import * as scenario from "./scenario";

const { kubectl, lab, step } = scenario;
const [ONE, THREE] = [["cp-1"], ["cp-1", "cp-2", "cp-3"]];
const [VIP, OTHER] = ["10.77.0.200", "10.77.0.201"];

const up = (names, virtualIp, options) => scenario.up(names, { scheduleOnControlPlanes: true, virtualIp }, options);

async function holders(address, names = THREE) {
  const found = await Promise.all(names.map((name) => lab.host(name).run(`ip -o address show to ${address}`)));
  return names.filter((_, index) => found[index]);
}

const answers = () => eventually("the API", 60, () => lab.run(["kubectl", "--request-timeout=2s", "get", "nodes"]));

scenario.withHosts(THREE);

step("preflight asks for keepalived, and for an address on the hosts' network", async () => {
  const fails = /keepalived, which virtualIp needs, is missing[^]*10.78.0.9 is on no network/;
  await up(ONE, { address: "10.78.0.9" }, { fails });
  await Promise.all(THREE.map((name) => lab.host(name).install("keepalived")));
});

step("one node serves the API at the virtual IP, and runs pods", async () => {
  await up(ONE, { address: VIP });
  assert.equal(await scenario.outputOf("endpoint"), `https://${VIP}:6443`);
  assert.equal(await scenario.runPod("first", "cp-1", "echo here"), "here\n");
});

step("two more join, which restarts nothing and leaves the address where it is", async () => {
  assert.deepEqual(await scenario.restartedDuring(ONE, () => up(THREE, { address: VIP })), []);
  assert.deepEqual(await holders(VIP), ONE);
});

step("the address moves when its holder dies, and stays when that returns", async () => {
  await lab.host("cp-1").run("sync");
  await lab.host("cp-1").kill();
  await answers();
  const next = await holders(VIP, ["cp-2", "cp-3"]);
  assert.equal(next.length, 1);
  await lab.up(ONE);
  const standby =
    "journalctl _SYSTEMD_INVOCATION_ID=$(systemctl show -P InvocationID kubestrap-vip) | grep 'Entering BACKUP'";
  await eventually("cp-1 to stand by", 120, () => lab.host("cp-1").run(standby));
  assert.deepEqual(await holders(VIP), next);
});

step("it also leaves a host whose API is not ready", async () => {
  const [holder] = await holders(VIP);
  await lab.host(holder).run("systemctl stop etcd");
  await eventually("the address to move", 90, async () => assert.notDeepEqual(await holders(VIP), [holder]));
  await answers();
  await lab.host(holder).run("systemctl start etcd");
});

step("it can be removed, and another added, with no other restart", async () => {
  await eventually("every API", 120, () =>
    Promise.all(THREE.map((name) => lab.host(name).run("curl -skf https://127.0.0.1:6443/readyz"))),
  );
  const ours = (restarts) => restarts.filter((name) => /containerd|etcd|kubelet|apiserver/.test(name));
  const edits = async () => {
    await up(THREE);
    assert.deepEqual(await holders(VIP), []);
    await up(THREE, { address: OTHER, interfaceName: "eth0" });
  };
  assert.deepEqual(ours(await scenario.restartedDuring(THREE, edits)), []);
  assert.equal((await holders(OTHER)).length, 1);
  assert.match(await kubectl("get", "nodes"), /cp-3/);
});

step("`destroy` gives the address up", async () => {
  await scenario.destroy();
  assert.deepEqual(await holders(OTHER), []);
  await scenario.assertBare(THREE);
});
