import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Companions } from "../src/spec/upstream/versions";
import { GATEWAY, MAX_HOSTS, MIRROR } from "./addresses";
import { Daemon } from "./daemon";
import { Host } from "./host";
import { CACHE, CHECKOUT } from "./paths";
import { meetRequirements } from "./requirements";
import { attempt, eventually, type Outcome, run, type RunOptions } from "./shell";
import { hostImage } from "./toolchain/debian";
import { installEngine } from "./toolchain/engine";
import { images, metricsServerImage } from "./toolchain/images";
import { kubernetes } from "./toolchain/kubernetes";
import { VERSIONS } from "./toolchain/programs";
import { releases } from "./toolchain/releases";
import { VirtualMachine } from "./virtual-machine";

/** Hosts on a closed network, with a mirror, a registry and a Pulumi backend. Labs of different names do not meet. */
export class Lab {
  readonly directory: string;
  readonly kubeconfig: string;
  readonly mirror: Daemon;
  /** Names its network namespace, and with a dot and a host's name each host's cgroups. */
  readonly network: string;

  constructor(
    readonly name: string = process.env.KUBESTRAP_LAB ?? "lab",
    readonly kubernetesVersion: string = process.env.KUBESTRAP_LAB_KUBERNETES ?? VERSIONS.kubernetes,
  ) {
    checkNames([name]);
    this.directory = join(CACHE, "labs", name);
    this.kubeconfig = join(this.directory, "kubeconfig");
    this.mirror = new Daemon(join(this.directory, "mirror"));
    this.network = `kubestrap-${name}`;
  }

  get hosts(): Host[] {
    const file = join(this.directory, "hosts.json");
    const names: string[] = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
    return names.map(
      (name, index) => new (name.startsWith("vm-") ? VirtualMachine : Host)(name, index, this.network, this.directory),
    );
  }

  host(name: string): Host {
    const host = this.hosts.find((candidate) => candidate.name === name);
    if (!host) throw new Error(`The lab has no host ${name}. Start it with: npm run lab -- up ${name}`);
    return host;
  }

  /** Starts the named hosts. A new name takes the next address, and a known one boots from its old disk. */
  async up(names: string[], content = contentOf): Promise<void> {
    checkNames(names);
    const all = [...new Set([...this.hosts.map((host) => host.name), ...names])];
    if (all.length > MAX_HOSTS) throw new Error(`The lab has room for ${MAX_HOSTS} hosts.`);
    if (!(await this.mirror.pid())) await this.open(content);
    await writeFile(join(this.directory, "hosts.json"), JSON.stringify(all));
    await Promise.all([...new Set(names)].map((name) => this.host(name).start()));
  }

  /** Puts more on the mirror and in the registry, beside the lab's own release. */
  async serveAlso(directories: string[]): Promise<void> {
    const served = [...(await contentOf(this.kubernetesVersion)), ...directories];
    await this.mirror.kill();
    await this.serve(served);
  }

  /** Ends every host, and deletes their disks and the Pulumi state. Built tools stay cached. */
  async down(): Promise<void> {
    await Promise.all(this.hosts.map((host) => host.kill()));
    await this.mirror.kill();
    if (this.isOpen()) await run(["ip", "netns", "delete", this.network]);
    await run(["rm", "-rf", "--one-file-system", this.directory]);
    await rm(join(CHECKOUT, `Pulumi.${this.name}.yaml`), { force: true });
  }

  /** Runs a command on the hosts' network, with pulumi and kubectl on PATH. It must succeed. */
  run(command: string[], options?: RunOptions): Promise<string> {
    return run(...this.inside(command, options));
  }

  attempt(command: string[], options?: RunOptions): Promise<Outcome> {
    return attempt(...this.inside(command, options));
  }

  /** That command and its options, for another way to run it. */
  inside(command: string[], options?: RunOptions): [string[], RunOptions] {
    if (!this.isOpen()) throw new Error("The lab is not running. Start it with: npm run lab -- up NAME...");
    const env = {
      PATH: `${join(this.directory, "bin")}:${process.env.PATH}`,
      KUBECONFIG: this.kubeconfig,
      KUBECACHEDIR: join(this.directory, "kubectl-cache"),
      PULUMI_HOME: join(this.directory, "pulumi"),
      PULUMI_BACKEND_URL: `file://${this.directory}`,
      PULUMI_CONFIG_PASSPHRASE: "lab",
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      // The lab has a key of its own.
      SSH_AUTH_SOCK: undefined,
      ...options?.env,
    };
    return [["nsenter", `--net=/run/netns/${this.network}`, ...command], { cwd: CHECKOUT, ...options, env }];
  }

  private isOpen(): boolean {
    return existsSync(`/run/netns/${this.network}`);
  }

  private async open(content: typeof contentOf): Promise<void> {
    await meetRequirements();
    const bin = join(this.directory, "bin");
    const home = join(this.directory, "pulumi");
    for (const stale of [bin, join(home, "plugins")]) await rm(stale, { recursive: true, force: true });
    await mkdir(bin, { recursive: true });
    const [standIns, served] = await Promise.all([
      installEngine(bin, home),
      content(this.kubernetesVersion),
      hostImage(),
    ]);
    if (standIns.length > 0)
      console.error(`Using stand-ins for Pulumi's ${standIns.join(", ")}: the real ones could not be had.`);
    await symlink(join(await kubernetes(this.kubernetesVersion), "kubectl"), join(bin, "kubectl"));

    if (!this.isOpen()) {
      await run(["ip", "netns", "add", this.network]);
      const links = [
        "link set lo up",
        "link add br0 address 02:00:0a:4d:ff:01 type bridge",
        `address add ${GATEWAY}/24 dev br0`,
      ];
      await this.run(["ip", "-batch", "-"], { input: [...links, "link set br0 up"].join("\n") });
    }
    await this.serve(served);
  }

  private async serve(served: string[]): Promise<void> {
    await this.mirror.start(
      this.inside([process.execPath, "--import", "tsx", join(__dirname, "mirror.ts"), ...served])[0],
    );
    await eventually("the mirror", 30, () => this.run(["curl", "-fsS", "--noproxy", "*", `${MIRROR}/digests.json`]));
  }
}

/** The files and images that no cluster can do without. */
export function essentialsOf(kubernetesVersion: string, companions?: Companions): Promise<string[]> {
  return Promise.all([
    releases(kubernetesVersion, companions).then(({ directory }) => directory),
    images(kubernetesVersion, companions),
  ]);
}

/** A release's files and images. */
export async function contentOf(kubernetesVersion: string, companions?: Companions): Promise<string[]> {
  return (await Promise.all([essentialsOf(kubernetesVersion, companions), metricsServerImage()])).flat();
}

function checkNames(names: string[]): void {
  const bad = names.filter((name) => !/^[a-z0-9][a-z0-9-]{0,62}$/i.test(name));
  if (bad.length > 0) throw new Error(`Use letters, digits and dashes in names, unlike: ${bad.join(", ")}`);
}
