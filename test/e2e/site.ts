// Runs `site-program.js`: a cluster, a NodePool and a HostService in one stack.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { labSettings } from "../../lab/settings";
import { nodesFor } from "../../lab/stack";
import { merge } from "../../src/spec/resolve/merge";
import { etcdOf, get, kubestrap, lab, outputOf, pulumi, stack, userProject } from "./scenario";

export const UP = ["up", "--yes", "--skip-preview"];
export const DESTROY = ["destroy", "--yes", "--skip-preview"];

/** The program's arguments for these hosts. */
export async function siteOn(names, poolNames = [], serviceHost) {
  const settings = await labSettings(lab.kubernetesVersion);
  const { ssh } = settings;
  const poolNodes = poolNames.map((name) => [name, { address: lab.host(name).address }]);
  return {
    cluster: { ...settings, clusterName: "prod", nodes: nodesFor(lab, names) },
    pool: poolNames.length > 0 ? { name: "team", ssh, nodes: Object.fromEntries(poolNodes) } : undefined,
    service: serviceHost && {
      name: "web",
      ssh: { ...ssh, host: lab.host(serviceHost).address },
      unit: "[Service]\nExecStart=/bin/sleep inf",
      files: { "/etc/web.conf": { content: "one" } },
    },
  };
}

export class Site {
  cwd;
  program;

  async open(program, name = "user") {
    this.cwd = await userProject("site-program.js", name);
    this.program = program;
  }

  /** Runs Pulumi on the program with a change that is not kept. */
  run(args, change = {}, options = {}) {
    return pulumi(args, { cwd: this.cwd, env: { SITE: JSON.stringify(merge(this.program, change)) }, ...options });
  }

  /** Keeps the change, unless it is to fail. */
  async edit(change = {}, { flags = [], ...options } = {}) {
    const output = await this.run([...UP, ...flags], change, options);
    if (options.fails) return output;
    this.program = merge(this.program, change);
    writeFileSync(lab.kubeconfig, await outputOf("kubeconfig", this.cwd));
    return output;
  }

  /** Signals an `up` at a moment: a line of its output, or when a function has ended. SIGKILL ends its plugins too. */
  async interrupt(change, moment, signal) {
    const [pidFile, log] = ["pid", "log"].map((kind) => join(lab.directory, `interrupted.${kind}`));
    const within = signal === "SIGKILL" ? "unshare --pid --fork --kill-child" : "";
    const script = `echo $$ >"$0"; exec ${within} pulumi ${UP.join(" ")} --non-interactive --stack ${lab.name} >"$1" 2>&1`;
    const env = { SITE: JSON.stringify(merge(this.program, change)) };
    writeFileSync(log, "");
    let hasEnded = false;
    const ended = lab
      .attempt(["sh", "-c", script, pidFile, log], { cwd: this.cwd, env })
      .finally(() => (hasEnded = true));
    if (moment instanceof RegExp) while (!hasEnded && !moment.test(readFileSync(log, "utf8"))) await sleep(20);
    else await Promise.race([moment(), ended]);
    assert.ok(!hasEnded, readFileSync(log, "utf8").slice(-4000));
    process.kill(Number(readFileSync(pidFile, "utf8")), signal);
    await ended;
    await this.run(["cancel", "--yes"]);
  }

  /** What `kubestrap plan` makes of a change. */
  async plan(change = {}) {
    const env = { SITE: JSON.stringify(merge(this.program, change)) };
    const input = await stack.run(["preview", "--json"], { cwd: this.cwd, env });
    return JSON.parse((await kubestrap(["plan", "--json"], { input })).stdout);
  }

  assertNoChanges() {
    return this.run(["preview", "--expect-no-changes"]);
  }

  async resources() {
    return JSON.parse(await stack.run(["stack", "export", "--show-secrets"], { cwd: this.cwd })).deployment.resources;
  }

  /** What no accident and no upgrade may change: the keys, etcd's id, and the containers of users' pods. */
  async identity() {
    const lasting = (await this.resources()).filter(({ urn }) => /\/(seed|initial)$/.test(urn));
    assert.ok(lasting.length >= 9);
    const { items } = await get("pods");
    return {
      keys: lasting.map(({ outputs }) => outputs.certPem ?? outputs.publicKeyPem).sort(),
      etcd: (await etcdOf("cp-1")).id,
      containers: items.map(({ metadata, status }) => [metadata.name, status.containerStatuses[0].containerID]),
    };
  }
}
