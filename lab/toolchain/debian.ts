import { appendFile, mkdir, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../shell";
import { cached } from "./cache";

export const SUITE = "bookworm";
export const NEWER_SUITE = "trixie";

export const HOST_PACKAGES = [
  "systemd",
  "systemd-sysv",
  "dbus",
  "openssh-server",
  "sudo",
  "iproute2",
  "curl",
  "procps",
];

// These would act on the machine's own kernel, devices or console.
const MASKED_UNITS = [
  ...["udevd", "binfmt", "modules-load", "logind", "pstore", "random-seed"].map((s) => `systemd-${s}.service`),
  ...["console-getty.service", "getty-static.service", "getty@tty1.service", "e2scrub_reap.service"],
  ...["apt-daily.timer", "apt-daily-upgrade.timer", "fstrim.timer", "e2scrub_all.timer"],
  ...["systemd-journald-audit.socket", "proc-sys-fs-binfmt_misc.automount"],
  ...["sys-kernel-debug.mount", "sys-kernel-tracing.mount"],
];

/** The account that Pulumi logs in as. It has passwordless sudo. */
export const LOGIN_USER = "ops";

const LOGIN_FILES = ["key", "key.pub", "root/etc/ssh/ssh_host_ed25519_key", "root/etc/ssh/ssh_host_ed25519_key.pub"];

/** A directory with `root/`, a bare Debian host, and `key`, the SSH key that it accepts. Every suite has the same keys. */
export async function hostImage(suite = SUITE): Promise<string> {
  const first = suite === SUITE ? [] : [await hostImage()];
  return cached("host-image", [suite, HOST_PACKAGES, MASKED_UNITS, LOGIN_USER, ...first], async (directory) => {
    const root = join(directory, "root");
    await run(["mmdebstrap", "--quiet", "--variant=apt", `--include=${HOST_PACKAGES.join(",")}`, suite, root]);
    if (first[0]) await run(["cp", "--parents", ...LOGIN_FILES, directory], { cwd: first[0] });
    else await run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", join(directory, "key")]);
    await run(["chroot", root, "useradd", "--create-home", "--shell=/bin/bash", "--password=*", LOGIN_USER]);
    await writeFile(join(root, "etc/sudoers.d", LOGIN_USER), `${LOGIN_USER} ALL=(ALL) NOPASSWD: ALL\n`, {
      mode: 0o440,
    });
    await writeFile(join(root, "etc/ssh/authorized_keys"), await readFile(join(directory, "key.pub")));
    await appendFile(join(root, "etc/ssh/sshd_config"), "AuthorizedKeysFile /etc/ssh/authorized_keys\n");
    await writeFile(join(root, "etc/machine-id"), "");
    for (const unit of MASKED_UNITS) await symlink("/dev/null", join(root, "etc/systemd/system", unit));
  });
}

// Without these names nft lists numbers, and a kube-proxy that restarts takes its own Services for stale and deletes them.
const PROTOCOLS = "tcp 6 TCP\nudp 17 UDP\nsctp 132 SCTP\n";

const IPTABLES = ["iptables", "ip6tables"].flatMap((name) => [name, `${name}-save`, `${name}-restore`]);

/** A small root filesystem with a C library, HAProxy, nft, iptables and busybox: the base of every container image. */
export function containerBase(): Promise<string> {
  const packages = ["libc6", "haproxy", "nftables", "iptables", "busybox"];
  return cached("container-base", [SUITE, packages, PROTOCOLS, IPTABLES], async (root) => {
    await run(["mmdebstrap", "--quiet", "--variant=extract", `--include=${packages.join(",")}`, SUITE, root]);
    const libraries = (await readdir(join(root, "usr/lib"))).filter((name) => name.endsWith("-linux-gnu"));
    const unused = ["dev", "etc", "var", "usr/share", ...libraries.map((name) => `usr/lib/${name}/gconv`)];
    for (const path of unused) await rm(join(root, path), { recursive: true, force: true });
    for (const directory of ["applets", "etc"]) await mkdir(join(root, directory));
    await writeFile(join(root, "etc/protocols"), PROTOCOLS);
    await run(["chroot", root, "/bin/busybox", "--install", "-s", "/applets"]);
    await rm(join(root, "bin/sh"), { force: true });
    await symlink("busybox", join(root, "bin/sh"));
    for (const name of IPTABLES) await symlink("xtables-nft-multi", join(root, "usr/sbin", name));
    await run(["mkdir", "-m", "1777", "-p", join(root, "tmp")]);
  });
}
