import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import type { ClusterArgs, NodeArgs } from "../src";
import { merge } from "../src/spec/merge";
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

/** A stack of the root project, named after its lab. */
export class Stack {
  private readonly configFile: string;

  constructor(private readonly lab: Lab) {
    this.configFile = join(CHECKOUT, `Pulumi.${lab.name}.yaml`);
  }

  /** Makes the stack if need be, and sets its config to the lab's settings with `args` merged over them. */
  async configure(args: Partial<ClusterArgs>): Promise<void> {
    await this.run(["stack", "select", "--create"]);
    const settings = merge<Partial<ClusterArgs>>(await labSettings(this.lab.kubernetesVersion), args);
    const { privateKey, ...ssh } = settings.ssh as { privateKey: string };
    const config = Object.fromEntries(
      Object.entries({ ...settings, ssh }).map(([key, value]) => [`kubestrap:${key}`, value]),
    );
    const { encryptionsalt } = parse(await readFile(this.configFile, "utf8"));
    await writeFile(this.configFile, stringify({ encryptionsalt, config }));
    await this.run(["config", "set", "--secret", "--path", "ssh.privateKey"], { input: privateKey });
  }

  run(args: string[], options?: RunOptions): Promise<string> {
    return this.lab.run(this.command(args), options);
  }

  attempt(args: string[], options?: RunOptions): Promise<Outcome> {
    return this.lab.attempt(this.command(args), options);
  }

  /** Writes the exported kubeconfig where the lab's kubectl reads it. */
  async saveKubeconfig(): Promise<void> {
    await writeFile(this.lab.kubeconfig, await this.run(["stack", "output", "kubeconfig", "--show-secrets"]), {
      mode: 0o600,
    });
  }

  private command(args: string[]): string[] {
    return ["pulumi", ...args, "--stack", this.lab.name];
  }
}
