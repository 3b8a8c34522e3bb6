// All that differs between Kubernetes minors. `npm run generate` takes the tables from upstream's code.
import { matching, type Parser, refine, trimmed } from "../parse/combinators";
import containerdTables from "./containerd.json";
import etcdTables from "./etcd.json";
import kubernetesTables from "./tables.json";

/** Each entry has one value, or the minors that have each of its values. */
const TABLES: Record<string, Record<string, string | Record<string, string>>> = {
  ...kubernetesTables,
  ...etcdTables,
  ...containerdTables,
};

/** The default version of everything that is not released with Kubernetes. */
export interface Companions {
  etcd: string;
  containerd: string;
  runc: string;
  cniPlugins: string;
  coreDns: string;
  flannel: string;
  networkPolicies: string;
  metricsServer: string;
  haproxy: string;
  pause: string;
}

// The newest patch of each line. containerd's has long-term support. etcd's next minor is left to an edit of its own, as
// that change cannot be rolled back.
const COMMON = {
  etcd: "3.6.18",
  containerd: "2.3.9",
  runc: "1.5.4",
  cniPlugins: "1.10.0",
  coreDns: "1.14.7",
  flannel: "0.28.11",
  networkPolicies: "1.1.1",
  metricsServer: "0.8.1",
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
export const CONTAINERD_MINORS = ["2.2", "2.3", "2.4"];
export const NEWEST_MINOR = SUPPORTED_MINORS.at(-1)!;

export function minorOf(version: string): string {
  return version.split(".", 2).join(".");
}

export function isAtLeast(version: string, floor: string): boolean {
  return version.localeCompare(floor, "en", { numeric: true }) >= 0;
}

/** The minor whose rules a version follows: its own, or the newest that we know. */
export function rulesMinorOf(kubernetesVersion: string): string {
  return isAtLeast(kubernetesVersion, NEWEST_MINOR) ? NEWEST_MINOR : minorOf(kubernetesVersion);
}

export function companionsOf(kubernetesVersion: string): Companions {
  return COMPANIONS[rulesMinorOf(kubernetesVersion)]!;
}

const tables = new Map<string, Map<string, string>>();

/**
 * A Go type's fields, `flags/<component>`, `featureGates`, `admissionPlugins` or `apiVersions`, as one minor has it or,
 * given none, as any does. etcd and containerd have minors of their own. Empty if there is no such table.
 */
export function tableOf(name: string, minor = ""): ReadonlyMap<string, string> {
  if (!tables.has(`${name} ${minor}`)) {
    const entries = Object.entries(TABLES[name] ?? {}).flatMap(([key, entry]): [string, string][] => {
      const value = typeof entry === "string" ? entry : Object.keys(entry).find((one) => entry[one]!.includes(minor));
      return value === undefined ? [] : [[key, value]];
    });
    tables.set(`${name} ${minor}`, new Map(entries));
  }
  return tables.get(`${name} ${minor}`)!;
}

/** Of an entry that some minors lack. */
export function minorsWith(table: string, key: string): string[] {
  const entry = Object.hasOwn(TABLES[table] ?? {}, key) ? TABLES[table]![key] : undefined;
  return typeof entry === "object"
    ? Object.values(entry)
        .flatMap((minors) => minors.split(" "))
        .sort()
    : [];
}

export function kubeletTakesCloudConfig(minor: string): boolean {
  return tableOf("flags/kubelet", minor).has("cloud-config");
}

export function version(example: string): Parser<string> {
  const bare = refine(trimmed, (value) => value.replace(/^v/i, ""));
  return matching(/^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/, `a version with its patch number, such as ${example}`, bare);
}

export const kubernetesVersion: Parser<string> = refine(version("1.34.3"), (value, place) =>
  isAtLeast(value, SUPPORTED_MINORS[0]!) && value.startsWith("1.")
    ? value
    : place.refuse(`is not supported; use ${SUPPORTED_MINORS[0]} to ${NEWEST_MINOR}`),
);
