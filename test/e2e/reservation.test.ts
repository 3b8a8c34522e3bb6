// What the system keeps of each host, and that no pod pays for it.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { apply, busyboxPod } from "../../lab/workload";
import { amountOf } from "../../src/driver/gate/node-health";
import * as scenario from "./scenario";

const { configz, get, kubectl, lab, step } = scenario;
const NAMES = ["cp-1", "w-1"];
const ARGS = { network: { coreDns: { replicas: 1 } }, pools: { apps: {} }, nodes: { "w-1": { pool: "apps" } } };

const reservedOn = async (name) => (await eventually("the kubelet", 60, () => configz(name))).systemReserved;
const restartKubelet = () => lab.host("w-1").run("systemctl restart kubelet");

let share;

scenario.withHosts(NAMES);

step("a new host keeps a share by its size, and a control plane more", async () => {
  await scenario.up(NAMES, { ...ARGS, pools: { apps: { kubelet: { config: { systemReserved: {} } } } } });
  const { capacity, allocatable } = (await get("node", "cp-1")).status;
  share = { cpu: `${50 + 10 * capacity.cpu}m`, memory: 256 + Math.floor(amountOf(capacity.memory) / 2 ** 20 / 50) };
  assert.deepEqual(await reservedOn("cp-1"), { cpu: share.cpu, memory: `${2 * share.memory}Mi` });
  assert.equal(Math.round(1000 * (capacity.cpu - amountOf(allocatable.cpu))), parseInt(share.cpu));
  assert.equal(await reservedOn("w-1"), undefined);
});

step("on a node that is full it takes only what is free, and evicts no pod", async () => {
  const pod = busyboxPod("large", "w-1", "exec sleep inf");
  const { items } = await get("pods", "--all-namespaces", "--field-selector=spec.nodeName=w-1");
  const free = items
    .flatMap(({ spec }) => spec.containers)
    .reduce(
      (left, { resources }) => left - amountOf(resources.requests?.cpu ?? "0"),
      (await get("node", "w-1")).status.capacity.cpu,
    );
  pod.spec.containers[0].resources = { requests: { cpu: `${Math.round(1000 * free) - 25}m` } };
  await apply(lab, [pod]);
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=90s", "pod/large"]);
  await scenario.configure(NAMES, ARGS);
  assert.match(await scenario.pulumi(["preview", "--diff"]), /\+SYSTEM_RESERVED=/);
  await scenario.up(NAMES, ARGS);
  assert.deepEqual(await reservedOn("w-1"), { cpu: "0m", memory: `${share.memory}Mi` });
  assert.equal((await get("pod", "large")).status.phase, "Running");
});

step("nor does a boot take more, when the pods are not yet known", async () => {
  await lab.host("w-1").run("sync");
  await lab.host("w-1").kill();
  await lab.up(["w-1"]);
  assert.equal((await reservedOn("w-1")).cpu, "0m");
  await lab.run([
    "kubectl",
    "wait",
    "--for=jsonpath={.status.containerStatuses[0].restartCount}=1",
    "--timeout=90s",
    "pod/large",
  ]);
});

step("it takes the rest at a start that finds room, which is no drift", async () => {
  await kubectl("delete", "pod/large");
  await restartKubelet();
  assert.equal((await reservedOn("w-1")).cpu, share.cpu);
  assert.equal((await scenario.kubestrap(["drift", "--stack", lab.name])).code, 0);
});
