import { matching, type Parser, refine, trimmed } from "./parser";

/** The default version of everything that is not released with Kubernetes. */
export interface Companions {
  etcd: string;
  containerd: string;
  runc: string;
  cniPlugins: string;
  coreDns: string;
  flannel: string;
  haproxy: string;
  pause: string;
}

// etcd is ahead of kubeadm's pins, which are below the floor for etcd's own next upgrade.
const COMMON = {
  etcd: "3.6.14",
  containerd: "2.3.4",
  runc: "1.4.3",
  cniPlugins: "1.9.1",
  coreDns: "1.14.6",
  flannel: "0.28.4",
  haproxy: "3.2.19-alpine",
};

// Editing a row restarts that component on every cluster of that minor.
const COMPANIONS: Record<string, Companions> = {
  "1.33": { ...COMMON, pause: "3.10" },
  "1.34": { ...COMMON, pause: "3.10.1" },
  "1.35": { ...COMMON, pause: "3.10.1" },
  "1.36": { ...COMMON, pause: "3.10.2" },
  "1.37": { ...COMMON, pause: "3.10.2" },
};

export const SUPPORTED_MINORS = Object.keys(COMPANIONS);

export function minorOf(version: string): string {
  return version.split(".", 2).join(".");
}

export function isAtLeast(version: string, floor: string): boolean {
  return version.localeCompare(floor, "en", { numeric: true }) >= 0;
}

export function companionsOf(kubernetesVersion: string): Companions {
  return COMPANIONS[minorOf(kubernetesVersion)]!;
}

export function version(example: string): Parser<string> {
  const bare = refine(trimmed, (value) => value.replace(/^v/i, ""));
  return matching(/^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/, `a version with its patch number, such as ${example}`, bare);
}

export const kubernetesVersion: Parser<string> = refine(version("1.34.3"), (value, place) =>
  SUPPORTED_MINORS.includes(minorOf(value))
    ? value
    : place.refuse(`is not supported; use ${SUPPORTED_MINORS[0]} to ${SUPPORTED_MINORS.at(-1)}`),
);
