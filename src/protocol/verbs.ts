// What each verb of the host program takes and reports. The linter holds the bash to it.
import type { VariableName } from "./contract";

export const FOR_EVERY_VERB = ["cluster", "node", "address", "identity", "instance", "timeout", "triggers"] as const;

export interface Verb {
  takes?: readonly VariableName[];
  /** What it shares code with other verbs for, and reads at its fallback. */
  lacks?: readonly VariableName[];
  /** Its facts. */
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

const DRAINS = ["lost", "consents", "poolConsents"] as const;

const REMOVALS = [...DRAINS, "owner", "paused"] as const;

const RESTORE = ["nonce", "restoreId"] as const;

/** A verb that is a command's delete gets that command's data. */
export const VERBS = {
  // On each node.
  stage: {
    takes: [...GENERATION, ...PREFLIGHT, "keptFiles", "isCanary"],
    reports: ["nonce", "unclaimed", "etcd-data", "time", "kubelet-certificate", "notices"],
  },
  join: {
    takes: ["nonce", "unusableHash", "controlPlanes", "drainTimeout", "consents"],
    lacks: ["lost", "poolConsents"],
  },
  roll: {
    takes: ["nonce", "outdatedHash", "controlPlanes", "skippedChecks", "drain", "drainTimeout", "consents", "isJudged"],
    reports: ["alone", "consult", "disturbed-pods", "config-version", "generation"],
  },
  reset: { takes: ["nonce"] },
  /** `stage`, `join` and `roll`, on a host that boots from user data. The same payload has it follow its pool later. */
  enlist: {
    takes: [...GENERATION, ...PREFLIGHT, "addressRanges", "poolVersion", "drainTimeout"],
    lacks: ["keptFiles", "unusableHash", "outdatedHash", "lost", "poolConsents", "isCanary", "isJudged"],
  },

  // On the first control plane, for the cluster.
  found: { takes: ["nonce", "clusterHasData"] },
  unfound: {},
  teardown: {},
  pool_teardown: { takes: [...REMOVALS, "poolId", "drainTimeout", "isTeardown"], lacks: ["joinsItself"] },

  // For the driver, which brings its program.
  departures: { takes: [...REMOVALS, "activeNodes", "joinsItself"] },
  survey: {
    takes: ["controlPlanes", "restoreId"],
    reports: [
      "joined",
      "kubernetes-version",
      "etcd-version",
      "keyrings",
      "voters",
      "restore-pending",
      "serving-certificate",
    ],
  },
  ask: { takes: ["question", "questionInput", "secretWords"], reports: ["failed", "stdout", "stderr", "answered"] },
  begin_work: { takes: ["poolId"], reports: ["time", "ca-bundle", "keyrings", "virtual-ip", "etcd-alarms"] },
  retire_workers: { takes: [...DRAINS, "poolId", "activeNodes", "drainTimeout"] },
  remove_nodes: { takes: [...REMOVALS, "poolId", "activeNodes", "joinsItself", "drainTimeout", "controlPlanes"] },
  drain_nodes: { takes: [...DRAINS, "poolId", "activeNodes", "drainTimeout"] },
  maintain: {
    takes: [
      ...(["maintenanceId", "maintenanceScript", "maintenanceReboot", "maintenanceTimeout", "heldChecks"] as const),
      ...(["drain", "drainTimeout", "consents"] as const),
    ],
  },
  await_virtual_ip: { takes: ["skippedChecks"] },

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
  bundle: { takes: ["secretWords"], reports: ["bundle"] },
} as const satisfies Record<string, Verb>;

export type VerbName = keyof typeof VERBS;

/** These have no payload, as units and people run them. */
export const LOCAL_VERBS = ["attend", "backup", "erase", "prepare_kubelet", "prepare_virtual_ip", "recover", "watch"];
