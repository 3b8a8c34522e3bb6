// `host.maintenance`, and the state `maintenance`.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { NAMES, workload } from "./harmful-edits";
import * as scenario from "./scenario";

const { cordonedNodes, get, lab, rebootedDuring, step } = scenario;

const PROGRAM = {
  rollout: { timeoutSeconds: 40 },
  manifests: { shop: workload("Deployment", "shop", {}, { command: ["sleep", "77777"] }) },
};

/** It notes its id, and how many of the shop's pods run there. */
const program = (id, more = "", reboot) => ({
  ...PROGRAM,
  host: { maintenance: { id, reboot, script: `echo "${id} $(pgrep -cfx 'sleep 77777')" >>/var/ran\r\n${more}` } },
});

const up = (args, options) => scenario.up(NAMES, args, options);

const runsOf = (id) =>
  Promise.all(
    NAMES.map(async (name) => Number(await lab.host(name).run(`touch /var/ran; grep -cx '${id} 0' /var/ran; true`))),
  );

const shopsNode = async () => (await get("pods", "--selector=app=shop")).items.map(({ spec }) => spec.nodeName).join();

async function planOf(args, ...flags) {
  await scenario.configure(NAMES, args);
  return scenario.kubestrap(["plan", ...flags], {
    input: (await scenario.stack.attempt(["preview", "--json"])).stdout,
  });
}

scenario.withHosts(NAMES);

const FIRST = program("first", "[[ $NODE == w-1 ]] || touch /run/reboot-required", "if-required");

step("the plan shows the order, and says that a script cannot be undone", async () => {
  await up(PROGRAM);
  const { code, stdout } = await planOf(FIRST, "--fail-on=drain");
  assert.equal(code, 2);
  assert.match(stdout, /This runs a script on 3 hosts, may reboot 3 hosts and drains 3 nodes\./);
  assert.match(stdout, /cannot be undone[^]*maintenance `first`.*: `cluster\/cp-1` → `cluster\/w-1` → `cluster\/w-2`/);
  assert.match(stdout, /\+\[\[ \$NODE == w-1/);
});

step("each host is drained and runs the script, and those that need it reboot", async () => {
  assert.deepEqual(await rebootedDuring(() => up(FIRST)), ["cp-1", "w-2"]);
  assert.deepEqual([await runsOf("first"), await cordonedNodes()], [[1, 1, 1], []]);
  await scenario.pulumi(["preview", "--expect-no-changes"]);
});

step("no host runs an id again, though its script changes and its Node forgets", async () => {
  await scenario.kubectl("annotate", "nodes", "--all", "kubestrap/maintenance-");
  assert.deepEqual(await rebootedDuring(() => up(program("first", "true", "always"))), []);
  assert.deepEqual(await runsOf("first"), [1, 1, 1]);
});

step("a script that fails stops the run, and the next goes on from that host", async () => {
  const fails = /maintenance second stopped at w-1\. The script exited with 7[^]*no space left[^]*Not begun: 1/;
  await up(program("second", "[[ $NODE != w-1 ]] || { echo no space left; exit 7; }"), { fails });
  assert.deepEqual([await runsOf("second"), await cordonedNodes()], [[1, 1, 0], ["w-1"]]);
  await up(program("second"));
  assert.deepEqual([await runsOf("second"), await cordonedNodes()], [[1, 2, 1], []]);
});

step("a script that breaks its host reaches no other, however often `up` runs", async () => {
  const args = program("third", "[[ $NODE != w-1 ]] || echo 0 >/proc/sys/net/ipv4/conf/cni0/forwarding");
  for (let turn = 0; turn < 2; turn++)
    await up(args, { fails: /stopped at w-1\. It no longer passes its checks:\s+(dns|services)/ });
  assert.deepEqual([await runsOf("third"), await cordonedNodes()], [[1, 1, 0], ["w-1"]]);
});

step("once it is mended, the run goes on, and a killed Pulumi makes no script run twice", async () => {
  await lab.host("w-1").run("echo 1 >/proc/sys/net/ipv4/conf/cni0/forwarding");
  const args = program("third", "sleep 10");
  await scenario.configure(NAMES, args);
  await scenario.killedUp(eventually("the script", 240, () => lab.host("w-2").run("grep third /var/ran")));
  await up(args);
  assert.deepEqual([await runsOf("third"), await cordonedNodes()], [[1, 1, 1], []]);
});

step("a node in the state `maintenance` is drained, may be turned off, and catches up when it returns", async () => {
  const name = await shopsNode();
  const changed = { ...PROGRAM, kubelet: { config: { maxPods: 77 } } };
  const away = { nodes: { [name]: { state: "maintenance" } } };
  assert.match((await planOf({ ...PROGRAM, ...away })).stdout, /This drains 1 node\./);
  await up({ ...PROGRAM, ...away });
  assert.deepEqual(await cordonedNodes(), [name]);
  assert.equal(await shopsNode(), name === "w-1" ? "w-2" : "w-1");
  await lab.host(name).kill();
  await up({ ...changed, ...away });
  assert.deepEqual(await cordonedNodes(), [name]);
  await lab.host(name).start();
  assert.match(await up(changed), new RegExp(`Testing ${name}`));
  assert.deepEqual([await cordonedNodes(), (await scenario.configz(name)).maxPods], [[], 77]);
});
