// What each verb of the host program takes and reports. The linter holds the bash to it.
import type { VariableName } from "./contract";

export const FOR_EVERY_VERB = ["cluster", "node", "address", "identity", "instance", "timeout", "triggers"] as const;

export interface Verb {
  takes?: readonly VariableName[];
  /** What it shares code with other verbs for, and reads at its fallback. */
  lacks?: readonly VariableName[];
  /** Its facts. One that ends in a dot is followed by a node's name. */
  reports?: readonly string[];
}

const GENERATION = ["plan", "stagedContents", "secretWords"] as const;

const PREFLIGHT = [
  "issuedAt",
  "controlPlanes",
  "keyrings",
  "skippedChecks",
  "bootSeconds",
  "drain",
  "consents",
] as const;

const DRAINS = ["owner", "lost", "consents", "poolConsents"] as const;

const REMOVALS = [...DRAINS, "paused"] as const;

const INVENTORY = ["inventory", "objectNames"] as const;

const JOINING = ["objects", "tokens", "tokenHours", "newWorkers", "tunnelPort", "skippedChecks"] as const;

const POOL = ["poolId", "poolToken", "drainTimeout", ...REMOVALS] as const;

const RESTORE = ["nonce", "restoreId"] as const;

/** A verb that is a command's delete gets that command's data. */
export const VERBS = {
  // On each node.
  serving: { reports: ["serving-certificate"] },
  stage: {
    takes: [...GENERATION, ...PREFLIGHT, "keptFiles", "paused", "restoreId"],
    reports: ["nonce", "unclaimed", "etcd-data", "time", "kubelet-certificate"],
  },
  join: {
    takes: ["nonce", "unusableHash", "controlPlanes", "drainTimeout", "consents"],
    lacks: ["lost", "poolConsents"],
  },
  roll: {
    takes: ["nonce", "outdatedHash", "controlPlanes", "skippedChecks", "drain", "drainTimeout", "consents"],
    reports: ["config-version", "generation"],
  },
  reset: { takes: ["nonce"] },
  /** `stage`, `join` and `roll`, on a host that boots from user data. */
  enlist: {
    takes: [...GENERATION, ...PREFLIGHT, "addressRanges"],
    lacks: ["keptFiles", "unusableHash", "outdatedHash", "paused", "lost", "drainTimeout", "poolConsents"],
  },

  // On the first control plane, for the cluster.
  departures: { takes: [...REMOVALS, "nonce", "activeNodes"], lacks: ["poolToken"] },
  found: { takes: ["nonce", "clusterHasData"] },
  unfound: {},
  objects: {
    takes: [
      ...JOINING,
      ...INVENTORY,
      ...DRAINS,
      "drainTimeout",
      "controlPlanes",
      "keyrings",
      "clusterVersion",
      "iptablesAddons",
      "handovers",
    ],
  },
  roster: {
    takes: [
      ...INVENTORY,
      ...REMOVALS,
      "drainTimeout",
      "controlPlanes",
      "keyrings",
      "expectedNodes",
      "hasPodNetwork",
      "serviceProxyProbe",
      "iptablesAddons",
      "networkAddons",
      "lateObjects",
      "lateAddons",
      "manifests",
      "deleteWithData",
      "secretWords",
    ],
    lacks: ["activeNodes", "poolToken"],
    reports: ["ready.", "left"],
  },
  teardown: {},

  // There too, for a NodePool.
  pool_objects: { takes: [...JOINING, ...INVENTORY, ...POOL, "hasTeardown", "activeNodes"] },
  pool_roster: {
    takes: [...INVENTORY, ...POOL, "hasTeardown", "expectedNodes", "hasPodNetwork"],
    lacks: ["activeNodes", "deleteWithData"],
    reports: ["ready.", "left"],
  },
  pool_teardown: { takes: [...POOL, "isTeardown"], lacks: ["objectNames", "deleteWithData"], reports: ["left"] },

  // For `etcd.restore`.
  inspect: {
    takes: [...RESTORE, "controlPlanes", "keyrings", "restoreSource", "restoreForce"],
    reports: ["restore-pending"],
  },
  fence: { takes: [...RESTORE, "restorePending"] },
  restore: { takes: [...RESTORE, "keyrings", "restorePending"] },

  // For a HostService.
  stage_unit: { takes: GENERATION, lacks: ["skippedChecks", "keyrings", "keptFiles"], reports: ["nonce"] },
  roll_unit: { takes: ["nonce"], reports: ["generation"] },
  remove_unit: { takes: ["plan"] },

  // For the `kubestrap` command.
  report: { reports: ["report"] },
} as const satisfies Record<string, Verb>;

export type VerbName = keyof typeof VERBS;

/** These have no payload, as units and people run them. */
export const LOCAL_VERBS = ["backup", "erase", "prepare_kubelet", "prepare_virtual_ip", "recover", "watch"];
