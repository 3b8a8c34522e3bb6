// The data that each verb of the host program takes, as bash statements.
import type { Drain, NodeState } from "../args";
import { shortHash } from "../renderers/format/hashes";
import { sortedEntries, toExactJson, toJson } from "../renderers/format/serialize";
import { assign, call, define } from "../renderers/format/shell";
import type { Generation } from "../renderers/generation";
import { type ClusterObjects, workloadsIn } from "../renderers/objects";
import { bootstrapToken, TOKEN_HOURS } from "../renderers/objects/access";
import { inventoryLine, nameLine } from "../renderers/objects/inventory";
import { nodeObject } from "../renderers/objects/node";
import { type KubernetesObject, ownedBy, OWNER } from "../renderers/objects/object";
import { KEYRING_OPTIONS, type KeyringName } from "../spec/resolve/keyrings";
import type { NodeMetadata } from "../spec/resolve/node";
import type { KeyringRecord } from "../spec/transitions/keyrings";
import { KUBE_PROXY_HEALTH_PORT } from "../spec/upstream/document-policies";
import { renderPlan } from "./plan";

/** Whom a command is meant for. A host that is claimed otherwise refuses it. */
export interface Target {
  cluster: string;
  node: string;
  address: string;
  identity: string;
  /** A hash of the node's `instanceId`, if it has one. */
  instance?: string;
  timeout: number;
}

export interface ControlPlane {
  name: string;
  state: NodeState;
  address: string;
  instance?: string;
}

/** What a command may need to know of the whole cluster. */
export interface Context {
  controlPlanes?: ControlPlane[];
  keyrings?: Partial<Record<KeyringName, KeyringRecord>>;
  paused?: string[];
  restoreId?: string;
  kubernetesVersion?: string;
  drain?: Drain;
  drainTimeout?: number;
  /** The `rollout` options that let a drain delete data, and those of each pool. */
  consents?: string[];
  poolConsents?: Record<string, string[]>;
  /** For a command that looks at the Nodes that leave or move. */
  activeNodes?: Pick<Target, "node" | "address" | "instance">[];
  lost?: string[];
  deleteWithData?: string[];
  /** Unread, but a new teardown runs `roster` again, which marks the Nodes that the last one released. */
  teardownId?: string;
  skipChecks?: string[];
  /** What no quoted log may show, one to a line. */
  secretWords?: string;
  /** How long other hosts may take to boot. */
  bootSeconds?: number;
  /** For a NodePool: its name in the cluster, what tells it from another of that name, and its hosts' ranges. */
  owner?: string;
  poolId?: string;
  addressRanges?: string[];
  /** The pool's current token, if its hosts boot from user data. */
  poolToken?: KubernetesObject;
}

/** The kubelet's client certificate as `stage` reported it, if that must be replaced. */
export interface KubeletCertificate {
  /** It does not work, so `join` replaces it. */
  unusable?: string;
  /** It works, but its CA is no longer the active one, so `roll` replaces it. */
  outdated?: string;
}

export interface Staging {
  generation: Generation;
  /** Each file's content, by path. */
  contents: Record<string, string>;
  /** When the newest certificate starts to be valid, in Unix seconds. */
  issuedAt: number;
  /** Unread, but a change to it runs the command again. */
  triggers: string[];
}

interface StagedNode {
  name: string;
  nonce: string;
}

export interface JoiningNode extends StagedNode {
  address: string;
  instance?: string;
  /** Present if the node is waiting for one. */
  token?: string;
  /** Without a certificate that works, it may be a new host for an old Node. */
  mayBeNew: boolean;
  isUnclaimed: boolean;
}

export interface RosterEntry extends StagedNode {
  metadata: NodeMetadata;
}

type Variables = Record<string, Parameters<typeof assign>[1] | undefined>;

function commandData(target: Target, variables: Variables): string {
  return define(
    "command_data",
    Object.entries({ ...target, ...variables }).flatMap(([name, value]) =>
      value === undefined ? [] : assign(name, value),
    ),
  );
}

/** Hosts and etcd keep these lines, so their form never changes. */
export function keyringLines(keyrings: NonNullable<Context["keyrings"]>): string[] {
  return Object.entries(keyrings).flatMap(([name, { active, fingerprints }]) =>
    Object.entries(fingerprints).map(
      ([key, print]) =>
        `${KEYRING_OPTIONS[name as KeyringName]} ${key} ${print} ${key === active ? "active" : "accepted"}`,
    ),
  );
}

function contextVariables(context: Context): Variables {
  const { controlPlanes, keyrings, paused, restoreId, kubernetesVersion, drain, drainTimeout } = context;
  return {
    control_planes: controlPlanes?.map(({ name, state, address, instance = "" }) =>
      `${name} ${state} ${address} ${instance}`.trim(),
    ),
    keyrings: keyrings && keyringLines(keyrings).join("\n"),
    paused,
    restore_id: restoreId,
    cluster_version: kubernetesVersion,
    drain,
    drain_timeout: drainTimeout,
    consents: context.consents?.join(" "),
    pool_consents: context.poolConsents && sortedEntries(context.poolConsents).map((entry) => entry.flat().join(" ")),
    active_nodes: context.activeNodes?.map(({ node, address, instance = "" }) => `${node} ${address} ${instance}`),
    lost: context.lost,
    delete_with_data: context.deleteWithData,
    teardown_id: context.teardownId,
    skipped_checks: context.skipChecks?.join(" "),
    secret_words: context.secretWords,
    boot_seconds: context.bootSeconds,
    pool_id: context.poolId,
    has_teardown: context.poolId && "yes",
    address_ranges: context.addressRanges,
    pool_token: context.poolToken && toJson(context.poolToken),
  };
}

function documents(objects: KubernetesObject[]): string {
  return objects.map(toJson).join("\n");
}

function inventoryOf(objects: KubernetesObject[]): Variables {
  return { inventory: objects.map(inventoryLine), object_names: objects.map(nameLine) };
}

/** Enough for a command's delete. */
export function targetData(target: Target): string[] {
  return [commandData(target, {})];
}

export function poolTeardownData(target: Target, context: Context): string[] {
  return [commandData(target, { owner: context.owner, is_teardown: "yes", ...contextVariables(context) })];
}

export function departuresData(target: Target, nonce: string, context: Context): string[] {
  return [commandData(target, { nonce, owner: OWNER.value, ...contextVariables(context) })];
}

export function stageData(target: Target, staging: Staging, context: Context = {}): string[] {
  const { generation, contents, issuedAt, triggers } = staging;
  return [
    commandData(target, { plan: renderPlan(generation), issued_at: issuedAt, triggers, ...contextVariables(context) }),
    define(
      "staged_contents",
      Object.entries(contents).map((entry) => call("content", ...entry)),
    ),
  ];
}

export function foundData(target: Target, nonce: string, clusterHasData: boolean): string[] {
  return [commandData(target, { nonce, cluster_has_data: clusterHasData })];
}

export function joinData(target: Target, nonce: string, { unusable }: KubeletCertificate, context: Context): string[] {
  return [commandData(target, { nonce, unusable_certificate: unusable, ...contextVariables(context) })];
}

export function rollData(
  target: Target,
  nonce: string,
  { outdated }: KubeletCertificate = {},
  context: Context = {},
): string[] {
  return [commandData(target, { nonce, outdated_certificate: outdated, ...contextVariables(context) })];
}

export interface Restoring {
  snapshot?: string;
  force?: boolean;
  /** Whether `inspect` found that the restore has yet to run. */
  isPending?: boolean;
}

/** For `inspect`, `fence` and `restore`. */
export function restoreData(target: Target, nonce: string, restoring: Restoring, context: Context): string[] {
  const { snapshot: restore_source, force: restore_force, isPending: restore_pending } = restoring;
  return [commandData(target, { nonce, restore_source, restore_force, restore_pending, ...contextVariables(context) })];
}

export function objectsData(
  target: Target,
  { early, tunnelPort, iptablesAddons, handovers }: ClusterObjects,
  nodes: JoiningNode[],
  context: Context,
): string[] {
  const { owner = OWNER.value } = context;
  const tokens = nodes.flatMap(({ name, address, instance = "", nonce, token, mayBeNew }) =>
    token
      ? [
          call(
            "token",
            name,
            nonce,
            toJson(ownedBy(owner, bootstrapToken(name, token))),
            ...(mayBeNew ? [address, instance] : []),
          ),
        ]
      : [],
  );
  const variables = {
    owner,
    objects: documents(early),
    ...inventoryOf(early),
    token_hours: TOKEN_HOURS,
    iptables_addons: iptablesAddons,
    handovers: handovers && documents(handovers),
    tunnel_port: tunnelPort,
    new_workers: nodes.flatMap(({ name, address, token, isUnclaimed }) =>
      token && isUnclaimed ? `${name} ${address}` : [],
    ),
    triggers: nodes.map(({ nonce }) => nonce),
  };
  return [commandData(target, { ...variables, ...contextVariables(context) }), define("tokens", tokens)];
}

export function rosterData(
  target: Target,
  objects: ClusterObjects,
  manifests: KubernetesObject[],
  nodes: RosterEntry[],
  context: Context,
): string[] {
  const { early, late, hasPodNetwork, hasServiceProxy } = objects;
  const { owner = OWNER.value } = context;
  const expected = nodes.map(({ name, nonce, metadata }) =>
    call(
      "expect_node",
      name,
      nonce,
      metadata.taints.join(" "),
      toJson(ownedBy(owner, nodeObject(name, nonce, metadata))),
    ),
  );
  const variables = {
    owner,
    has_pod_network: hasPodNetwork,
    service_proxy_probe: hasServiceProxy ? `http://127.0.0.1:${KUBE_PROXY_HEALTH_PORT}/healthz` : "",
    iptables_addons: objects.iptablesAddons,
    network_addons: workloadsIn(early),
    late_objects: documents(late),
    late_addons: hasPodNetwork && hasServiceProxy ? workloadsIn(late) : [],
    manifests: manifests.map(toExactJson).join("\n"),
    ...inventoryOf([...early, ...late, ...manifests]),
    triggers: [shortHash(documents(early))],
  };
  return [commandData(target, { ...variables, ...contextVariables(context) }), define("expected_nodes", expected)];
}
