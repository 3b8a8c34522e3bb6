import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import type { ClusterArgs, NodeArgs } from "../src";
import { merge } from "../src/spec/resolve/merge";
import type { Lab } from "./lab";
import { CHECKOUT } from "./paths";
import { labSettings } from "./settings";
import type { Outcome, RunOptions } from "./shell";

/** Hosts named `cp-…` are control planes, and the rest workers. */
export function nodesFor(lab: Lab, names: string[]): Record<string, NodeArgs> {
  const node = (name: string): NodeArgs => ({
    role: name.startsWith("cp-") ? "control-plane" : "worker",
    address: lab.host(name).address,
  });
  return Object.fromEntries(names.map((name) => [name, node(name)]));
}

export function hostNames(controlPlanes: number, workers: number): string[] {
  const numbered = (prefix: string, length: number): string[] =>
    Array.from({ length }, (_, index) => `${prefix}-${index + 1}`);
  return [...numbered("cp", controlPlanes), ...numbered("w", workers)];
}

interface Encrypted {
  key: string;
  encryptionsalt: string;
  secure: string;
}

/** A stack of the root project, named after its lab. */
export class Stack {
  private readonly configFile: string;
  private lastKey?: Encrypted;

  /** `project` may be the root of another release. */
  constructor(
    private readonly lab: Lab,
    private readonly project = CHECKOUT,
  ) {
    this.configFile = join(project, `Pulumi.${lab.name}.yaml`);
  }

  /** Makes the stack if need be, and sets its config to the lab's settings with `args` merged over them. */
  async configure(args: Partial<ClusterArgs>): Promise<void> {
    await this.setConfig(merge<Partial<ClusterArgs>>(await labSettings(this.lab.kubernetesVersion), args));
  }

  /** The same, with these settings alone. */
  async setConfig(settings: Partial<ClusterArgs>): Promise<void> {
    const { privateKey, ...ssh } = settings.ssh as { privateKey: string };
    const { encryptionsalt, secure } = await this.encrypted(privateKey);
    const config = Object.fromEntries(
      Object.entries({ ...settings, ssh: { ...ssh, privateKey: { secure } } }).map(([key, value]) => [
        `kubestrap:${key}`,
        value,
      ]),
    );
    await writeFile(this.configFile, stringify({ encryptionsalt, config }));
  }

  run(args: string[], options?: RunOptions): Promise<string> {
    return this.lab.run(this.command(args), { cwd: this.project, ...options });
  }

  attempt(args: string[], options?: RunOptions): Promise<Outcome> {
    return this.lab.attempt(this.command(args), { cwd: this.project, ...options });
  }

  /** Writes the exported kubeconfig where the lab's kubectl reads it. */
  async saveKubeconfig(): Promise<void> {
    await writeFile(this.lab.kubeconfig, await this.run(["stack", "output", "kubeconfig", "--show-secrets"]), {
      mode: 0o600,
    });
  }

  /** Each run of Pulumi costs a second, so this asks only for a new stack or key. */
  private async encrypted(key: string): Promise<Encrypted> {
    if (this.lastKey?.key === key && existsSync(this.configFile)) return this.lastKey;
    await this.run(["stack", "select", "--create"]);
    await this.run(["config", "set", "--secret", "key"], { input: key });
    const { encryptionsalt, config } = parse(await readFile(this.configFile, "utf8"));
    return (this.lastKey = { key, encryptionsalt, secure: config["kubestrap:key"].secure });
  }

  private command(args: string[]): string[] {
    return ["pulumi", ...args, "--stack", this.lab.name];
  }
}
