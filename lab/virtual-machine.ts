import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GATEWAY } from "./addresses";
import { Host } from "./host";
import { installPrograms } from "./requirements";
import { attempt, run } from "./shell";
import { machineImage } from "./toolchain/machine";

const KERNEL_ARGUMENTS =
  "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off security=selinux enforcing=0";

/** A test host with a kernel of its own, under emulation. cloud-init sets it up, as in a cloud. */
export class VirtualMachine extends Host {
  protected override readonly bootSeconds = 400;

  /** Takes effect at the first boot of a disk. */
  async setUserData(text: string): Promise<void> {
    await writeFile(`${this.disk}.user-data`, text, { mode: 0o600 });
  }

  protected override async powerOn(): Promise<void> {
    await installPrograms({ "qemu-system-x86_64": "qemu-system-x86", mke2fs: "e2fsprogs" });
    const image = await machineImage();
    const [drive, seed] = [join(this.disk, "disk"), join(this.disk, "seed")];
    if (!existsSync(drive)) {
      await run(["cp", "--sparse=always", join(image, "disk"), drive]);
      await this.writeSeed(seed);
    }
    await attempt(["ip", "-n", this.network, "link", "delete", this.link]);
    const tap = [`tuntap add ${this.link} mode tap`, `link set ${this.link} master br0 up`];
    await run(["ip", "-n", this.network, "-batch", "-"], { input: tap.join("\n") });
    await this.init.start([
      ...["nsenter", `--net=/run/netns/${this.network}`, "qemu-system-x86_64", "-accel", "tcg", "-m", "2048"],
      ...["-nodefaults", "-display", "none", "-serial", "stdio", "-device", "virtio-rng-pci"],
      ...["-kernel", join(image, "kernel"), "-initrd", join(image, "initrd"), "-append", KERNEL_ARGUMENTS],
      ...["-drive", `file=${drive},format=raw,if=virtio,cache=unsafe`],
      ...["-drive", `file.driver=vvfat,file.dir=${seed},file.label=cidata,format=raw,if=virtio,readonly=on`],
      ...["-netdev", `tap,id=lab,ifname=${this.link},script=no,downscript=no`],
      ...["-device", `virtio-net-pci,netdev=lab,mac=${this.mac},romfile=`],
    ]);
  }

  private async writeSeed(seed: string): Promise<void> {
    const eth0 = {
      addresses: [`${this.address}/24`],
      routes: [{ to: "0.0.0.0/0", via: GATEWAY }],
      nameservers: { addresses: [GATEWAY] },
    };
    await mkdir(seed);
    await writeFile(join(seed, "meta-data"), JSON.stringify({ "instance-id": this.name, "local-hostname": this.name }));
    await writeFile(join(seed, "network-config"), JSON.stringify({ version: 2, ethernets: { eth0 } }));
    await run([
      "cp",
      existsSync(`${this.disk}.user-data`) ? `${this.disk}.user-data` : "/dev/null",
      join(seed, "user-data"),
    ]);
  }
}
