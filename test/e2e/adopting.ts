// A project that `kubestrap import` writes, and what must hold while its cluster changes hands.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { CHECKOUT } from "../../lab/paths";
import { labSettings } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { hostImage, LOGIN_USER } from "../../lab/toolchain/debian";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";

const { lab } = scenario;

export const project = () => join(lab.directory, "adopter");

/** The package, but for the edits that a step makes to the program. `null` removes an argument. */
const PACKAGE = `const { Cluster } = require(${JSON.stringify(CHECKOUT)});
const { merge } = require(${JSON.stringify(join(CHECKOUT, "dist/spec/resolve/merge"))});
const without = (map) => Object.fromEntries(Object.entries(map).flatMap(([key, value]) =>
  value === null ? [] : [[key, value?.constructor === Object && key !== "kubelet" ? without(value) : value]]));
exports.Cluster = function (name, args) {

  return new Cluster(name, without(merge(args, JSON.parse(process.env.EDITS))));
};`;

export async function makeProject() {
  const cwd = project();
  mkdirSync(join(cwd, "node_modules/kubestrap"), { recursive: true });
  writeFileSync(join(cwd, "node_modules/kubestrap/index.js"), PACKAGE);
  symlinkSync(join(CHECKOUT, "node_modules/@pulumi"), join(cwd, "node_modules/@pulumi"));
  const runtime = { name: "nodejs", options: { typescript: false } };
  writeFileSync(join(cwd, "Pulumi.yaml"), JSON.stringify({ name: "adopter", runtime, main: "index.js" }));
  await scenario.pulumi(["stack", "init"], { cwd });
}

export async function runImport(host = "cp-1") {
  const login = [`${LOGIN_USER}@${lab.host(host).address}`, "--identity", join(await hostImage(), "key")];
  const { code, output } = await scenario.kubestrap(["import", ...login, "--stack", lab.name], { cwd: project() });
  scenario.transcript.push(output);
  if (code !== 0) return { code, output };
  const program = readFileSync(join(project(), "index.ts"), "utf8");
  writeFileSync(join(project(), "index.js"), transformSync(program, { loader: "ts", format: "cjs" }).code);
  return { code, output, program };
}

/** Pulumi's options for the program with these edits, and with where the lab serves its files. */
export async function withEdits(edits = {}, version = lab.kubernetesVersion) {
  const { artifacts, containerd, rollout, network } = await labSettings(edits.kubernetesVersion ?? version);
  const runtime = edits.containerd?.managed ? containerd : { registries: containerd.registries };
  const own = { artifacts, containerd: runtime, rollout, network: { policies: network.policies } };
  return { cwd: project(), env: { EDITS: JSON.stringify(merge(own, edits)) } };
}

export async function up(edits, { version, ...options } = {}) {
  return scenario.pulumi(["up", "--yes", "--skip-preview"], { ...(await withEdits(edits, version)), ...options });
}

export async function preview(edits, flags = []) {
  return scenario.pulumi(["preview", ...flags], await withEdits(edits));
}

/** Each container of a pod that is not static, by its id. */
export async function containers() {
  const { items } = await scenario.get("pods", "--all-namespaces", "--selector=!kubestrap/probe");
  const pods = items.filter(({ metadata }) => metadata.ownerReferences?.[0].kind !== "Node");
  return pods.map(({ metadata, status }) => [
    metadata.name,
    ...status.containerStatuses.map(({ containerID }) => containerID),
  ]);
}

/** etcd's cluster id and its members', by the credentials of whoever holds the host. */
export async function etcdIds(host = "cp-1") {
  const ask = (ca, pair) =>
    `curl -fsS --cacert ${ca} --cert ${pair}.crt --key ${pair}.key -d {} https://127.0.0.1:2379/v3/cluster/member/list`;
  const asks = [ask("pki/etcd/ca.crt", "pki/etcd/healthcheck-client"), ask("etcd/ca.crt", "etcd/server")];
  const { header, members } = JSON.parse(
    await lab.host(host).run(`cd /etc/kubernetes; ${asks.join(" 2>/dev/null || ")}`),
  );
  return [header.cluster_id, ...members.map(({ ID }) => ID).sort()];
}

/** `kubeadm` or `kubestrap`, by the kubelet that runs. */
export async function holderOf(name) {
  const program = await lab.host(name).run("readlink /proc/$(systemctl show --value --property MainPID kubelet)/exe");
  return program.trim() === "/usr/bin/kubelet" ? "kubeadm" : "kubestrap";
}

export async function assertHeldBy(holder, names) {
  for (const name of names)
    await eventually(`the kubelet of ${name}`, 60, async () => assert.equal(await holderOf(name), holder));
  await scenario.waitForNodes(names);
}

/** Every file in the places that an adoption writes to, with its mode and digest. */
export function filesOf(name) {
  const places = "/etc/kubernetes /etc/systemd/system /etc/containerd /etc/sysctl.d /var/lib/kubelet/config.yaml";
  return lab.host(name).run(`find ${places} -type f -printf '%m %u ' -exec sha256sum {} ';' -o -type l -print | sort`);
}
