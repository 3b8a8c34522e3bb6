import { existsSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { GATEWAY, hostAddress } from "./addresses";
import { Daemon } from "./daemon";
import { attempt, eventually, type Outcome, run, type RunOptions } from "./shell";
import { hostImage, NEWER_SUITE, SUITE } from "./toolchain/debian";
import { debianPackages } from "./toolchain/packages";

/** runc freezes a container for a moment, and under cgroup v1 a frozen process cannot die. */
async function thaw(cgroups: string[]): Promise<void> {
  const write = 'for state; do echo THAWED >"$state"; done';
  const freezers = cgroups.filter((path) => existsSync(join(path, "freezer.state")));
  for (const path of freezers)
    await attempt(["find", path, "-name", "freezer.state", "-exec", "sh", "-c", write, "sh", "{}", "+"]);
}

/** One test host: systemd and sshd in namespaces of their own, with a disk that survives being killed. */
export class Host {
  readonly address: string;
  readonly namespace: string;
  private readonly suite: string;
  protected readonly mac: string;
  protected readonly bootSeconds: number = 60;
  protected readonly link: string;
  protected readonly disk: string;
  protected readonly init: Daemon;

  constructor(
    readonly name: string,
    index: number,
    protected readonly network: string,
    labDirectory: string,
  ) {
    this.address = hostAddress(index);
    this.namespace = `${network}.${name}`;
    this.suite = name.endsWith(`-${NEWER_SUITE}`) ? NEWER_SUITE : SUITE;
    this.link = `host${index}`;
    // A fixed hardware address keeps the neighbours' ARP entries true across restarts.
    this.mac = `02:00:0a:4d:00:${index.toString(16).padStart(2, "0")}`;
    this.disk = join(labDirectory, "hosts", name);
    this.init = new Daemon(join(this.disk, "init"));
  }

  /** Boots the host, unless it runs, and waits for SSH. */
  async start(): Promise<void> {
    if (await this.init.pid()) return;
    await this.kill();
    await mkdir(this.disk, { recursive: true });
    await this.powerOn();
    await eventually(`SSH on ${this.name}`, this.bootSeconds, () => this.run("true")).catch(async (error: Error) => {
      throw new Error(`${error.message}\n${await this.init.log()}`);
    });
  }

  /** Cuts the power: processes, mounts, routes and firewall rules go, and the disk stays. */
  async kill(): Promise<void> {
    await this.init.kill();
    const listed = await readFile(join(this.disk, "cgroups"), "utf8").catch(() => "");
    const cgroups = listed.split("\n");
    await eventually(`${this.name}'s processes to end`, 60, async () => {
      const left = cgroups.filter((path) => existsSync(path));
      await thaw(left);
      if (left.length > 0) await run(["find", ...left, "-depth", "-type", "d", "-delete"]);
    });
    if (!existsSync(`/run/netns/${this.namespace}`)) return;
    await attempt(["ip", "-n", this.network, "link", "delete", this.link]);
    await run(["ip", "netns", "delete", this.namespace]);
  }

  /** Does what its `reboot` has asked for, and says whether it had. */
  async rebootIfAsked(): Promise<boolean> {
    const request = join(this.disk, "var/reboot-asked");
    if (!existsSync(request)) return false;
    await this.kill();
    await rm(request);
    await this.start();
    return true;
  }

  /** Pulls its cable, or plugs it back in. */
  async setLink(state: "up" | "down"): Promise<void> {
    await run(["ip", "-n", this.network, "link", "set", this.link, state]);
  }

  /** Boots on an empty disk, as a new VM at the same address would. */
  async wipe(): Promise<void> {
    await this.kill();
    await run(["rm", "-rf", "--one-file-system", this.disk]);
    await this.start();
  }

  /** Runs a shell command as root, which must succeed. */
  async run(command: string, options?: RunOptions): Promise<string> {
    return run(await this.ssh(command), options);
  }

  async attempt(command: string, options?: RunOptions): Promise<Outcome> {
    return attempt(await this.ssh(command), options);
  }

  /** Copies a file or a directory to a path under /var. */
  async copyIn(source: string, path: string): Promise<void> {
    await mkdir(dirname(join(this.disk, path)), { recursive: true });
    await run(["cp", "-rT", source, join(this.disk, path)]);
  }

  /** Adds Debian packages to the bare image. */
  async install(...names: string[]): Promise<void> {
    await this.copyIn(await debianPackages(names, this.suite), "/var/packages");
    await this.run("DEBIAN_FRONTEND=noninteractive apt-get install -qqy /var/packages/*.deb && rm -r /var/packages");
  }

  protected async powerOn(): Promise<void> {
    await this.plugIn();
    const image = join(await hostImage(this.suite), "root");
    await this.init.start([
      "bash",
      join(__dirname, "boot-host.sh"),
      this.name,
      this.disk,
      image,
      this.namespace,
      GATEWAY,
    ]);
  }

  private async ssh(command: string): Promise<string[]> {
    const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "ConnectTimeout=5", "LogLevel=ERROR"];
    // The post-quantum default costs a tenth of a second each time.
    options.push("KexAlgorithms=curve25519-sha256", "IdentitiesOnly=yes");
    const ssh = [
      "ssh",
      "-F",
      "none",
      "-i",
      join(await hostImage(), "key"),
      ...options.flatMap((option) => ["-o", option]),
    ];
    return [
      "nsenter",
      `--net=/run/netns/${this.network}`,
      ...ssh,
      `root@${this.address}`,
      ...(command ? [command] : []),
    ];
  }

  private async plugIn(): Promise<void> {
    const ip = (namespace: string, commands: string[]): Promise<string> =>
      run(["ip", "-n", namespace, "-batch", "-"], { input: commands.join("\n") });
    await run(["ip", "netns", "add", this.namespace]);
    await ip(this.network, [
      `link add ${this.link} type veth peer name eth0 address ${this.mac} netns ${this.namespace}`,
      `link set ${this.link} master br0 up`,
    ]);
    await ip(this.namespace, [
      "link set lo up",
      `address add ${this.address}/24 dev eth0`,
      "link set eth0 up",
      `route add default via ${GATEWAY}`,
    ]);
  }
}
