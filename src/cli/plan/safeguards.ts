// Which changes of arguments take a safeguard away. A value that is secret or unknown counts once it changes.
import { Adoption, Drain, NetworkMigration } from "../../args";
import { UNKNOWN } from "../../protocol/changes";
import { isMap } from "../../spec/parse/combinators";
import { valueAt } from "../../spec/parse/documents";
import { CONSENTS, resolveRollout, USUAL_SOAK_SECONDS } from "../../spec/resolve/pool";

export interface Weakening {
  argument: string;
  effect: string;
}

interface Safeguard {
  path: string[];
  usual: unknown;
  effect: string;
  isWeaker: (before: unknown, after: unknown) => boolean;
}

const USUAL = resolveRollout({});

const DRAINS: unknown[] = [Drain.Never, Drain.Auto, Drain.Always];

/** A count and a share cannot be compared without the pool's size, but for the least count. */
function isMore(before: unknown, after: unknown): boolean {
  const [old, next] = [String(before), String(after)];
  return next !== "1" && (old.endsWith("%") !== next.endsWith("%") || !(parseInt(next) <= parseInt(old)));
}

/** Whether the second list may have an item that the first lacks. */
function gains(before: unknown, after: unknown): boolean {
  return !Array.isArray(after) || after.some((item) => !Array.isArray(before) || !before.includes(item));
}

const ROLLOUT: Safeguard[] = [
  {
    ...{ path: ["rollout", "drain"], usual: USUAL.drain, effect: "fewer changes drain their nodes" },
    isWeaker: (before, after) => DRAINS.indexOf(after) < Math.max(0, DRAINS.indexOf(before)),
  },
  {
    path: ["rollout", "maxUnavailable"],
    usual: USUAL.maxUnavailable,
    effect: "more workers may change at once",
    isWeaker: isMore,
  },
  {
    ...{ path: ["rollout", "soakSeconds"], usual: USUAL_SOAK_SECONDS, effect: "a canary is watched for less time" },
    isWeaker: (before, after) => !(Number(after) >= Number(before)),
  },
  {
    ...{ path: ["rollout", "readyWorkloads"], usual: [], effect: "fewer workloads must stay ready" },
    isWeaker: (before, after) => gains(after, before),
  },
  {
    ...{ path: ["rollout", "checkScript"], usual: "", effect: "your check between nodes is another, or gone" },
    isWeaker: (before) => before !== "",
  },
  ...CONSENTS.map((option): Safeguard => ({
    ...{ path: ["rollout", option], usual: false, effect: "drains delete data, and do not stop for it" },
    isWeaker: (_, after) => after !== false,
  })),
];

const OTHERS: Safeguard[] = [
  {
    ...{ path: ["adoption"], usual: Adoption.Commit, effect: "the cluster can no longer go back to kubeadm" },
    isWeaker: (_, after) => after === Adoption.Commit,
  },
  {
    ...{
      path: ["networkMigration"],
      usual: "",
      effect: "a move between pod networks may cut pods off from each other",
    },
    isWeaker: (_, after) => after === NetworkMigration.Disconnected,
  },
  {
    ...{ path: ["skipChecks"], usual: [], effect: "more checks are left out" },
    isWeaker: gains,
  },
  {
    ...{ path: ["retainHosts"], usual: false, effect: "hosts that leave go on running, and keep the cluster's keys" },
    isWeaker: (_, after) => after === true,
  },
  {
    path: ["retainHosts"],
    usual: false,
    effect: "hosts that leave are reset",
    isWeaker: (_, after) => after === false,
  },
  {
    path: ["etcd", "backup", "enabled"],
    usual: true,
    effect: "etcd is not backed up",
    isWeaker: (_, after) => after !== true,
  },
  {
    ...{ path: ["network", "policies", "enabled"], usual: true, effect: "NetworkPolicies are not enforced" },
    isWeaker: (_, after) => after !== true,
  },
  {
    ...{ path: ["etcd", "restore", "force"], usual: false, effect: "a restore may replace a cluster that works" },
    isWeaker: (_, after) => after !== false,
  },
];

/** A map that is secret or unknown as a whole stands for each of its values. */
function settingAt(all: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (typeof value === "string" ? value : valueAt(value, key)), all);
}

export function weakeningsOf(before: unknown, after: unknown): Weakening[] {
  const judge = ({ path, usual, effect, isWeaker }: Safeguard, pool?: string): Weakening[] => {
    const own = pool ? ["pools", pool, ...path] : path;
    const [given, wanted] = [before, after].map((all) => settingAt(all, own));
    // A pool with no value of its own is covered by the cluster's entry.
    if (given === undefined && wanted === undefined) return [];
    const [old, next] = [given ?? settingAt(before, path) ?? usual, wanted ?? settingAt(after, path) ?? usual];
    const isChanged = next === UNKNOWN || JSON.stringify(old) !== JSON.stringify(next);
    return isChanged && isWeaker(old, next) ? [{ argument: own.join("."), effect }] : [];
  };
  const pools = [before, after]
    .map((all) => valueAt(all, "pools"))
    .flatMap((all) => (isMap(all) ? Object.keys(all) : []));
  return [
    ...[...ROLLOUT, ...OTHERS].flatMap((safeguard) => judge(safeguard)),
    ...[...new Set(pools)].flatMap((pool) => ROLLOUT.flatMap((safeguard) => judge(safeguard, pool))),
  ];
}
