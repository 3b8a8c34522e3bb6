import assert from "node:assert/strict";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { strFromU8, unzipSync } from "fflate";
import { Lab } from "../../lab/lab";
import { CHECKOUT } from "../../lab/paths";
import { eventually } from "../../lab/shell";
import { nodesFor, Stack } from "../../lab/stack";
import { apply, busyboxPod } from "../../lab/workload";
import { merge } from "../../src/spec/resolve/merge";
import { nft } from "./firewall";

export const lab = new Lab(process.env.KUBESTRAP_TEST_LAB ?? "lab-test");
export const stack = new Stack(lab);

/** All that Pulumi has printed. */
export const transcript = [];

/** Passes validation, and stops the kubelet. */
export const CRASHING_KUBELET = { config: { imageGCLowThresholdPercent: 101 } };

let broken = false;

/** One step of a scenario. Each builds on the last, so a failure fails the rest at once. */
export function step(title, body) {
  test(title, async () => {
    assert.ok(!broken, "an earlier step failed");
    broken = true;
    await body();
    broken = false;
  });
}

export function withHosts(names) {
  step(`bare hosts boot: ${names.join(", ")}`, async () => {
    await lab.down();
    await lab.up(names);
  });
  after(() => (process.env.KEEP_LAB ? undefined : lab.down()));
}

export async function pulumi(args, { fails, ...options } = {}) {
  const { code, output } = await stack.attempt([...args, "--non-interactive", "--color=never"], options);
  transcript.push(output);
  assert.equal(code !== 0, Boolean(fails), output.slice(-8000));
  if (fails) assert.ok(fails.test(output), `${fails} is not in: ${output.slice(-8000)}`);
  return output;
}

/** Makes a project, with a stack, that runs one of the programs in this folder. Gives its directory. */
export async function userProject(program, name = "user") {
  const cwd = join(lab.directory, name);
  const runtime = { name: "nodejs", options: { typescript: false } };
  mkdirSync(cwd);
  writeFileSync(
    join(cwd, "Pulumi.yaml"),
    JSON.stringify({ name, runtime, main: relative(cwd, join(__dirname, program)) }),
  );
  await pulumi(["stack", "init"], { cwd });
  return cwd;
}

export const destroy = (options) => pulumi(["destroy", "--yes", "--skip-preview"], options);

export async function configure(names, args = {}) {
  const nodes = Object.entries(nodesFor(lab, names)).map(([name, node]) => [name, { ...node, ...args.nodes?.[name] }]);
  await stack.configure({ ...args, nodes: Object.fromEntries(nodes) });
}

export async function preview(names, args, options) {
  await configure(names, args);
  return pulumi(["preview"], options);
}

/** Runs the root project on the named hosts. */
export async function up(names, args = {}, { flags = [], ...options } = {}) {
  await configure(names, args);
  const output = await pulumi(["up", "--yes", "--skip-preview", ...flags], options);
  if (!options.fails) await stack.saveKubeconfig();
  return output;
}

/** Starts an `up`, which can be killed with its plugins. */
export function startUp(options) {
  const pidFile = join(lab.directory, "pulumi.pid");
  // In a namespace of its own, its plugins end with it.
  const script = 'echo $$ >"$0"; exec unshare --pid --fork --kill-child pulumi up --yes --skip-preview --stack "$1"';
  let isRunning = true;
  const ended = lab.attempt(["sh", "-c", script, pidFile, lab.name], options).finally(() => (isRunning = false));
  const kill = async () => {
    if (!isRunning) return;
    process.kill(Number(readFileSync(pidFile, "utf8")), "SIGKILL");
    await ended;
    await pulumi(["cancel", "--yes"], options);
  };
  return { ended, kill };
}

/** Runs `up` until `moment` resolves, and then kills it. */
export async function killedUp(moment) {
  const { ended, kill } = startUp();
  await Promise.race([moment, ended.then(({ output }) => assert.fail(`up ended first: ${output.slice(-4000)}`))]);
  await kill();
}

/** Cuts the power of each host that asks for a reboot meanwhile, and starts it again. Gives their names, in that order. */
export async function rebootedDuring(action) {
  const names = [];
  let isRunning = true;
  const serve = async () => {
    for (; isRunning; await sleep(300))
      for (const host of lab.hosts) if (await host.rebootIfAsked()) names.push(host.name);
  };
  await Promise.all([serve(), action().finally(() => (isRunning = false))]);
  return names;
}

export const exportState = () => stack.run(["stack", "export", "--show-secrets"]);
export const importState = (input) => stack.run(["stack", "import"], { input });

/** The package's own command. */
export const kubestrap = (args, options) =>
  lab.attempt([process.execPath, join(CHECKOUT, "dist/cli/main.js"), ...args], options);

/** Gives what it printed, and the archive's texts by path. */
export async function supportBundle() {
  const path = join(lab.directory, `${Date.now()}.zip`);
  const { code, output } = await kubestrap(["support-bundle", "--stack", lab.name, "--output", path]);
  assert.equal(code, 0, output);
  assert.equal(statSync(path).mode & 0o777, 0o600);
  const entries = Object.entries(unzipSync(readFileSync(path))).map(([name, bytes]) => [name, strFromU8(bytes)]);
  return { output, files: Object.fromEntries(entries) };
}

export const kubectl = (...args) => lab.run(["kubectl", "--request-timeout=15s", ...args]);
export const get = async (...args) => JSON.parse(await kubectl("get", ...args, "--output=json"));

export const configz = async (node) =>
  JSON.parse(await kubectl("get", `--raw=/api/v1/nodes/${node}/proxy/configz`)).kubeletconfig;

/** The words of a running process's `cmdline` or `environ`. */
export async function wordsOf(host, command, part = "cmdline") {
  return (await lab.host(host).run(`cat /proc/$(pgrep -ox ${command.slice(0, 15)})/${part}`)).split("\0");
}

/** Gives a function that merges a change into the arguments so far, and runs `up`. One that fails is not kept. */
export function editor(names) {
  let args = {};
  return async (change = {}, options = {}) => {
    const next = merge(args, change);
    if (!options.fails) args = next;
    return up(names, next, options);
  };
}

/** Runs a pod to its end, and gives its log. */
export async function runPod(name, node, script, { spec, container, namespace = "default", seconds = 90 } = {}) {
  const pod = busyboxPod(name, node, script);
  Object.assign(pod.spec, { restartPolicy: "Never", ...spec });
  Object.assign(pod.spec.containers[0], container);
  pod.metadata.namespace = namespace;
  await apply(lab, [pod]);
  await lab.run([
    "kubectl",
    "wait",
    "--namespace",
    namespace,
    "--for=jsonpath={.status.phase}=Succeeded",
    `--timeout=${seconds}s`,
    `pod/${name}`,
  ]);
  return kubectl("logs", "--namespace", namespace, name);
}

const ETCD_FILES = "/etc/kubernetes/etcd";

export const ETCDCTL = `/var/lib/kubestrap/bin/etcdctl --cacert ${ETCD_FILES}/ca.crt --cert ${ETCD_FILES}/server.crt --key ${ETCD_FILES}/server.key`;

export const etcdctl = (host, args) => lab.host(host).run(`${ETCDCTL} ${args}`);

/** The cluster's id and its members' names, as one member knows them. */
export async function etcdOf(host) {
  const listing = await etcdctl(host, "member list --write-out json");
  const members = JSON.parse(listing).members.map(({ name, isLearner }) => (isLearner ? `${name} (learner)` : name));
  return { id: /"cluster_id":(\d+)/.exec(listing)[1], members: members.sort() };
}

export const nodeNames = async () => (await get("nodes")).items.map(({ metadata }) => metadata.name);

export async function readyNodes() {
  const ready = (await get("nodes")).items.filter(({ status }) =>
    status.conditions.some((c) => c.type === "Ready" && c.status === "True"),
  );
  return ready.map(({ metadata }) => metadata.name);
}

export async function cordonedNodes() {
  return (await get("nodes")).items.filter(({ spec }) => spec.unschedulable).map(({ metadata }) => metadata.name);
}

export function waitForNodes(names) {
  return eventually("the nodes to be Ready", 120, async () => assert.deepEqual(await readyNodes(), names));
}

/** The process id of each component on each host, as "host component". */
export async function processes(names) {
  const listing =
    "ps -o comm=,pid= --sort=-pid -C containerd,etcd,kubelet,kube-apiserver,kube-controller,kube-scheduler,haproxy,coredns,flanneld,kube-proxy";
  const lists = await Promise.all(
    names.map(async (name) =>
      (await lab.host(name).run(listing))
        .trim()
        .split("\n")
        .map((line) => [name, ...line.split(/ +/)]),
    ),
  );
  // The oldest of a name wins: HAProxy's master, and not its workers.
  return Object.fromEntries(lists.flat().map(([host, command, pid]) => [`${host} ${command}`, pid]));
}

export async function restartedDuring(names, action) {
  const before = await processes(names);
  await action();
  const now = await processes(names);
  return Object.keys(before)
    .filter((key) => before[key] !== now[key])
    .sort();
}

export async function assertBare(names) {
  const leftovers = `find /etc/kubernetes /etc/containerd /etc/cni /var/lib/kubelet /var/lib/etcd /var/lib/kubestrap/claim -type f 2>/dev/null
    pgrep -l 'kube|containerd|etcd|haproxy|flanneld|coredns'; ip -o link | grep -E 'cni0|flannel'; grep -E 'lib/kubelet|run/containerd' /proc/mounts; true`;
  for (const name of names) {
    assert.equal(await lab.host(name).run("bash", { input: leftovers }), "", name);
    assert.doesNotMatch(
      await nft(lab.host(name), "list chains"),
      /kube-proxy|flannel|FLANNEL|KUBE-(SERVICES|POSTROUTING)|CNI-DN-/,
      name,
    );
  }
}

/** An output of the stack in that project. */
export async function outputOf(name, cwd) {
  return JSON.parse(await stack.run(["stack", "output", "--json", "--show-secrets"], { cwd }))[name];
}
