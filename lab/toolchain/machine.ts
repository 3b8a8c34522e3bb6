import { copyFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../shell";
import { cached } from "./cache";
import { HOST_PACKAGES, hostImage, LOGIN_USER, SUITE } from "./debian";

const PACKAGES = [
  ...HOST_PACKAGES,
  ...["linux-image-cloud-amd64", "udev", "kmod", "systemd-resolved", "cloud-init", "netplan.io"],
  ...["selinux-policy-default", "policycoreutils"],
];

// Zeros would become holes in the image, which a swap file may not have.
const SETUP = `
  useradd --create-home --shell=/bin/bash --password='*' ${LOGIN_USER}
  echo AuthorizedKeysFile /etc/ssh/authorized_keys >>/etc/ssh/sshd_config
  dd if=/dev/urandom of=/swap bs=1M count=16 && chmod 600 /swap && mkswap /swap
  printf '%s\\n' '/dev/vda / ext4 defaults 0 0' '/swap none swap defaults 0 0' >/etc/fstab
  echo 127.0.0.1 localhost >/etc/hosts
  systemctl enable systemd-networkd
  : >/etc/machine-id`;

const CLOUD_SETTINGS =
  "datasource_list: [NoCloud]\nusers: []\nresize_rootfs: false\nssh_genkeytypes: [ed25519]\ndisable_root: false\nssh_deletekeys: false\n";

/** A virtual machine's `disk`, `kernel` and `initrd`. It has the test hosts' logins, swap, cloud-init and SELinux. */
export async function machineImage(): Promise<string> {
  const hosts = join(await hostImage(), "root");
  return cached("machine-image", [hosts, PACKAGES, SETUP, CLOUD_SETTINGS], async (directory) => {
    const root = join(directory, "root");
    await run(["mmdebstrap", "--quiet", "--variant=apt", `--include=${PACKAGES.join(",")}`, SUITE, root]);
    const logins = ["ssh/authorized_keys", "ssh/ssh_host_ed25519_key", "ssh/ssh_host_ed25519_key.pub"];
    for (const file of [...logins, `sudoers.d/${LOGIN_USER}`])
      await copyFile(join(hosts, "etc", file), join(root, "etc", file));
    await writeFile(join(root, "etc/cloud/cloud.cfg.d/99-lab.cfg"), CLOUD_SETTINGS);
    const label = "mount -t proc proc /proc; setfiles -mF -e /proc /etc/selinux/default/contexts/files/file_contexts /";
    await run(["unshare", "--mount", "chroot", root, "sh", "-ec", `${SETUP}\n${label}`]);
    await copyFile(join(root, "vmlinuz"), join(directory, "kernel"));
    await copyFile(join(root, "initrd.img"), join(directory, "initrd"));
    await run(["mke2fs", "-qt", "ext4", "-d", root, join(directory, "disk"), "8G"]);
    await rm(root, { recursive: true });
  });
}
