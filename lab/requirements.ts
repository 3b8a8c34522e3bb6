import { existsSync } from "node:fs";
import { attempt, findOnPath, run } from "./shell";

/** Each program that the lab runs, with the Debian package that has it. */
const PROGRAMS = {
  mmdebstrap: "mmdebstrap",
  ip: "iproute2",
  ssh: "openssh-client",
  curl: "curl",
  openssl: "openssl",
  gcc: "build-essential",
  "pkg-config": "pkg-config",
  nsenter: "util-linux",
};

const FILES = {
  "/usr/share/keyrings/debian-archive-keyring.gpg": "debian-archive-keyring",
  "/usr/include/seccomp.h": "libseccomp-dev",
};

/** Why this machine cannot run the lab, if it cannot. */
export async function obstacle(): Promise<string | undefined> {
  if (process.platform !== "linux") return "the lab needs Linux";
  if (process.getuid?.() !== 0) return "the lab needs root";
  if ((await attempt(["unshare", "--net", "--mount", "--pid", "--fork", "true"])).code !== 0) {
    return "the lab needs to make namespaces, which this machine or container forbids";
  }
  if (!existsSync("/proc/sys/net/bridge")) {
    return "the lab's hosts share this kernel and cannot load modules: run `modprobe -a br_netfilter overlay vxlan nf_tables`";
  }
  if (!(await findOnPath("micromamba"))) return "the lab takes Kubernetes from conda-forge: put micromamba on PATH";
  return undefined;
}

/** Stops if the lab cannot run here, and installs the system packages that it lacks. */
export async function meetRequirements(): Promise<void> {
  const reason = await obstacle();
  if (reason) throw new Error(`Cannot start: ${reason}.`);
  const missing = Object.entries(FILES).flatMap(([file, debianPackage]) => (existsSync(file) ? [] : [debianPackage]));
  await installPrograms(PROGRAMS, missing);
}

export async function installPrograms(programs: Record<string, string>, missing: string[] = []): Promise<void> {
  for (const [program, debianPackage] of Object.entries(programs)) {
    if (!(await findOnPath(program))) missing.push(debianPackage);
  }
  if (missing.length === 0) return;
  if (!(await findOnPath("apt-get")))
    throw new Error(`Install your distribution's ${missing.join(", ")}, and run this again.`);
  console.error(`Installing ${missing.join(", ")}`);
  // One broken third-party source fails the update, but not the install.
  await attempt(["apt-get", "update", "-qq"]);
  await run(["apt-get", "install", "-qqy", "--no-install-recommends", ...missing], {
    env: { DEBIAN_FRONTEND: "noninteractive" },
  });
}
