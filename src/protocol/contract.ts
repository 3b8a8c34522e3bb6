// All that the host program can be given. `host/contract.sh` is written from this. A stored delete gives an older payload
// to a newer program, so no variable changes its name or form.
import type { Drain, Reboot } from "../args";
import {
  BACKUP_UNIT,
  METRICS_FILES,
  METRICS_UID,
  POLICIES_MARK,
  RESERVATION,
  STATE,
  VIP_UNIT,
} from "../spec/host-paths";
import { DEFAULT_DRAIN_TIMEOUT, DEFAULT_TIMEOUT } from "../spec/resolve/pool";
import { OWN } from "../spec/validate-node-pool";
import { USUAL_WAIT } from "./connection";
import { controlPlaneLine, keyringLines, type KeyringRecords, nodeLine } from "./records";
import { array, calls, scalar, text, words } from "./variable-kinds";

/** Our records in etcd. A NodePool's have a slash and its id after these. */
export const ETCD_KEYS = {
  /** Present from the first complete `up` until `destroy`. While it is, a working member refuses to be reset. */
  establishedKey: "/kubestrap/established",
  /** A line for each object that we may have applied, so that one which leaves the program is found again. */
  inventoryKey: "/kubestrap/objects",
  /** The keyrings that `roster` last saw through. */
  settledKeyringsKey: "/kubestrap/keyrings",
};

export const CONSTANTS = {
  ...ETCD_KEYS,
  nodeState: STATE,
  backupUnit: BACKUP_UNIT,
  vipUnit: VIP_UNIT,
  policiesMark: POLICIES_MARK,
  metricsFiles: METRICS_FILES,
  metricsUid: String(METRICS_UID),
  reservationFile: RESERVATION,
  namePlaceholder: OWN.name,
  addressPlaceholder: OWN.address,
  secondAddressPlaceholder: OWN.secondaryAddress,
};

/** In bash, each name is in snake case. */
export const VARIABLES = {
  // Whom the command is meant for, and its longest wait. Every verb takes these.
  cluster: scalar(),
  node: scalar(),
  address: scalar(),
  identity: scalar(),
  instance: scalar(),
  timeout: scalar<number>(DEFAULT_TIMEOUT),

  // A new generation.
  plan: scalar(),
  stagedContents: calls<[path: string, content: string]>("content"),
  /** These have the content that the current generation has. */
  keptFiles: array(),
  /** When its newest certificate starts to be valid, in Unix seconds. */
  issuedAt: scalar<number>(0),
  /** What no quoted log may show, one to a line. */
  secretWords: scalar(),
  skippedChecks: words(),
  /** How long other hosts may take to boot. */
  bootSeconds: scalar<number>(USUAL_WAIT),

  // The gate.
  /** A control plane's `stage` rehearses its change. */
  isCanary: scalar<"yes">(),
  /** `roll` waits for the driver's verdict. */
  isJudged: scalar<"yes">(),

  // What `stage` reported.
  /** The staged generation. The shim runs its program, and without one the live program, which may lack the verb. */
  nonce: scalar(),
  clusterHasData: scalar<boolean>(),
  /** A hash of the kubelet's client certificate, if it does not work, or else if its CA is no longer the active one. */
  unusableHash: scalar(),
  outdatedHash: scalar(),

  // The cluster, as the program has it.
  controlPlanes: array(controlPlaneLine),
  keyrings: text((all: KeyringRecords) => keyringLines(all).join("\n")),
  activeNodes: array(nodeLine),
  paused: array(),
  lost: array(),
  /** Whose Nodes and objects the command may remove. */
  owner: scalar(),

  // Drains, and the `rollout` options that let them delete data.
  drain: scalar<Drain>("auto"),
  drainTimeout: scalar<number>(DEFAULT_DRAIN_TIMEOUT),
  consents: words(),
  poolConsents: array(([pool, consents]: [string, string[]]) => [pool, ...consents].join(" ")),

  // `etcd.restore`, and whether `inspect` found that it has yet to run.
  restoreId: scalar(),
  restoreSource: scalar(),
  restoreForce: scalar<boolean>(),
  restorePending: scalar<boolean>(),

  // `host.maintenance`.
  maintenanceId: scalar(),
  maintenanceScript: scalar(),
  maintenanceReboot: scalar<Reboot>("never"),
  maintenanceTimeout: scalar<number>(0),
  /** The checks that passed before it began. */
  heldChecks: words(),

  // A NodePool. Its id tells it from another of its name.
  poolId: scalar(),
  /** Whether its hosts boot from user data, and with which addresses. */
  joinsItself: scalar<"yes">(),
  addressRanges: array(),
  /** Of all that such a host is given. It notes this on its Node. */
  poolVersion: scalar(),
  /** Whether this is the command for its teardown alone. */
  isTeardown: scalar<"yes">(),

  // What the driver asks.
  question: array(),
  questionInput: scalar(),

  /** Unread, but a change runs the command again. Every verb takes it. */
  triggers: { statement: array().statement },
};

export type VariableName = keyof typeof VARIABLES;

/** What a plan may tell the program. Hosts keep plans, so none changes its meaning. */
export const SETTINGS = [
  ...(["accounts", "admin_kubeconfig", "allow_cgroup_v1", "backup_schedule", "bin", "bin_dirs"] as const),
  ...(["bootstrap_kubeconfig", "borrowed_tools", "ca_bundle", "cni_bin", "config_record"] as const),
  ...(["containerd_config", "containerd_version", "control_plane_version", "drain_key"] as const),
  ...(["encryption_config", "encryption_keys", "etcd_credentials", "etcd_data", "etcd_membership"] as const),
  ...(["etcd_version", "host_options", "kubelet_certificate", "kubelet_credentials", "kubelet_data"] as const),
  ...(["kubelet_image", "kubelet_kubeconfig", "kubelet_mounts", "kubelet_namespace", "kubernetes_version"] as const),
  ...(["leftovers", "links", "local_api", "manifests", "oldest_kernel", "pod_mtu", "pod_network"] as const),
  ...(["pod_network_leftovers", "pod_network_template", "pod_resolver", "port_mapper", "program_version"] as const),
  ...(["proxy_variables", "registries", "resolver", "rule_modules", "secondary_address", "secret_urls"] as const),
  ...(["sysctls_file", "trusted_cas", "tunnel_header", "upload_environment", "upload_script"] as const),
  ...(["users_modules", "vip_interface", "virtual_ip", "issuer", "kms_sockets", "policy_modules"] as const),
  ...(["adoption", "network_migration"] as const),
] as const;

export type HostSettings = Partial<Record<(typeof SETTINGS)[number], string>>;
