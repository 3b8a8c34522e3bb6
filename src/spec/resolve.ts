// Defaults, and the merge from cluster to pool to node. Each function needs only its own part of the input to be known.
import { addressIn, API_PORT, type Endpoint, familyOf } from "./addresses";
import { Drain, NodeState, Role } from "./args";
import { type ArtifactChoices, type Artifacts, type BinaryChoice, resolveArtifacts } from "./artifacts";
import type { Document } from "./documents";
import { type Keyrings, resolveKeyrings } from "./keyring";
import { merge } from "./merge";
import { type ClusterInput, DEFAULT_POOL, type NodeInput, type PkiInput } from "./schema";
import type { ContainerdSpec } from "./schema/containerd";
import type { ControlPlaneSpec } from "./schema/control-plane";
import type { HostSpec } from "./schema/host";
import type { KubeletSpec } from "./schema/kubelet";
import type { VirtualIpSpec } from "./schema/network";
import { type ResolvedSsh, withSshDefaults } from "./schema/ssh";
import {
  type AddonSecrets,
  addonSecrets,
  hasSecretUrls,
  secretFilesOf,
  secretKubeletFields,
  secretKubeletTexts,
} from "./secrets/uses";
import { rulesMinorOf } from "./versions";

export const NODE_RANGE_PREFIX = { IPv4: 24, IPv6: 64 };
export const CONTROL_PLANE_KEY = "node-role.kubernetes.io/control-plane";

/** Node names, sorted. */
interface ByRole {
  controlPlanes: string[];
  workers: string[];
}

/** The cluster's nodes are those that are not lost. */
export interface Shape extends ByRole {
  /** Those that are dialled. None is while no control plane is active. */
  active: ByRole;
  /** Those that stay in the cluster, and are not dialled. */
  paused: string[];
  lost: string[];
  /** Runs the cluster's commands: the first control plane that is active, or else paused, or else lost. */
  first: string;
}

export interface NetworkSpec {
  /** The cluster's main family comes first in each. */
  podCidrs: string[];
  serviceCidrs: string[];
  dnsDomain: string;
  /** Of pods, if it is not to follow each link. */
  mtu?: number;
  apiServiceAddress: string;
  dnsServiceAddress: string;
}

type NetworkInput = NonNullable<ClusterInput["network"]>;

/** An add-on that is turned off is absent. */
export type Addons = { [K in "kubeProxy" | "flannel" | "coreDns"]?: NetworkInput[K] & { secrets?: AddonSecrets } };

export interface ClusterSpec {
  kubernetesVersion: string;
  /** The minor whose rules apply. */
  minor: string;
  network: NetworkSpec;
  artifacts: Artifacts;
  artifactChoices: ArtifactChoices;
  keyrings: Keyrings;
  addons: Addons;
  externalCloudProvider: boolean;
  /** Present if an add-on has secrets, and the key is known. */
  fingerprintKey?: string;
}

export interface NodeIdentity {
  name: string;
  role: Role;
  address: string;
  secondaryAddress?: string;
}

export interface PoolSpec {
  name: string;
  /** The cluster's and the pool's, without any node's own. */
  kubeletConfig: Document;
  secretKubeletFields: string[];
  kubernetesVersion?: string;
  kubeletBinary?: BinaryChoice;
  /** A NodePool's name for itself, in the cluster. */
  owner?: string;
  /** Its hosts boot from user data, so no command labels them or brings them a certificate. */
  isSelfJoining?: boolean;
}

export const CONSENTS = ["deleteUnmanagedPods", "deleteEmptyDirData"] as const;

export interface RolloutSpec {
  timeout: number;
  drain: Drain;
  drainTimeout: number;
  maxUnavailable: string;
  /** The options that let a drain delete data, of those that are on. */
  consents: string[];
}

export interface NodeSpec extends NodeIdentity {
  taints: string[];
  /** What it must put on its Node itself. */
  ownMetadata?: NodeMetadata;
  pool: PoolSpec;
  providerId?: string;
  host: HostSpec;
  kubelet: KubeletSpec;
  containerd: ContainerdSpec;
  hasSecretUrls: boolean;
  secretKubeletTexts: string[];
  /** Absent on a worker, whose files must not depend on it. */
  controlPlane?: ControlPlaneSpec;
  virtualIp?: VirtualIpSpec;
}

export interface NodeMetadata {
  labels: Record<string, string>;
  annotations: Record<string, string>;
  taints: string[];
}

export function resolveShape({ nodes = {}, nodePool }: PkiInput & Pick<ClusterInput, "nodePool">): Shape {
  const names = Object.keys(nodes).sort();
  const inState = (...states: NodeState[]): string[] =>
    names.filter((name) => states.includes(nodes[name]!.state ?? NodeState.Active));
  const byRole = (some: string[]): ByRole => ({
    controlPlanes: some.filter((name) => nodes[name]!.role === Role.ControlPlane),
    workers: some.filter((name) => nodes[name]!.role === Role.Worker),
  });
  const [kept, active] = [inState(NodeState.Active, NodeState.Paused), byRole(inState(NodeState.Active))];
  const canRun = active.controlPlanes.length > 0 || nodePool !== undefined;
  return {
    ...byRole(kept),
    active: canRun ? active : byRole([]),
    paused: canRun ? inState(NodeState.Paused) : kept,
    lost: inState(NodeState.Lost),
    first: active.controlPlanes[0] ?? byRole([...kept, ...names]).controlPlanes[0]!,
  };
}

export function resolveNetwork({ network }: Pick<ClusterInput, "network">): NetworkSpec {
  const serviceCidrs = network?.serviceCidrs?.length ? network.serviceCidrs : ["10.96.0.0/12"];
  return {
    podCidrs: network?.podCidrs?.length ? network.podCidrs : ["10.244.0.0/16"],
    serviceCidrs,
    dnsDomain: network?.dnsDomain ?? "cluster.local",
    mtu: network?.mtu,
    apiServiceAddress: addressIn(serviceCidrs[0]!, 1),
    dnsServiceAddress: addressIn(serviceCidrs[0]!, 10),
  };
}

/** The controller-manager's flag for the size of each node's part of a pod range. */
export function maskFlagOf({ podCidrs }: NetworkSpec, range: string): string {
  return podCidrs.length === 1 ? "node-cidr-mask-size" : `node-cidr-mask-size-${familyOf(range).toLowerCase()}`;
}

/** What flannel's configuration says of the pod ranges. */
export function flannelRanges({ podCidrs }: NetworkSpec): Record<string, string | boolean | undefined> {
  const [Network, IPv6Network] = ["IPv4", "IPv6"].map((family) => podCidrs.find((range) => familyOf(range) === family));
  return { Network, IPv6Network, EnableIPv4: Boolean(Network), EnableIPv6: Boolean(IPv6Network) };
}

export function resolveEndpoint(input: PkiInput): Endpoint {
  return input.endpoint ?? { host: resolveIdentity(input, resolveShape(input).first).address, port: API_PORT };
}

export function resolveExtraSans({ apiServer, virtualIp }: ClusterInput): string[] {
  return [...(apiServer?.extraSans ?? []), ...(virtualIp?.address ? [virtualIp.address] : [])];
}

export const DEFAULT_TIMEOUT = 240;

/** A pool's, or given none the cluster's. */
export function resolveRollout({ rollout, pools }: ClusterInput, pool?: string): RolloutSpec {
  const given = { ...rollout, ...(pool && pools?.[pool]?.rollout) };
  return {
    timeout: given.timeoutSeconds ?? DEFAULT_TIMEOUT,
    drain: given.drain ?? Drain.Auto,
    drainTimeout: given.drainTimeoutSeconds ?? 600,
    maxUnavailable: given.maxUnavailable ?? "10%",
    consents: CONSENTS.filter((option) => given[option]),
  };
}

export function resolveAddons(input: ClusterInput): Addons {
  const { network } = input;
  const names = ["kubeProxy", "flannel", "coreDns"] as const;
  return Object.fromEntries(
    names
      .filter((name) => network?.[name]?.enabled ?? true)
      .map((name) => [name, { ...network?.[name], secrets: addonSecrets(input, name) }]),
  );
}

export function resolveCluster(input: ClusterInput): ClusterSpec {
  const kubernetesVersion = input.kubernetesVersion!;
  return {
    kubernetesVersion,
    minor: rulesMinorOf(kubernetesVersion),
    network: resolveNetwork(input),
    artifacts: resolveArtifacts(kubernetesVersion, input.artifacts),
    artifactChoices: input.artifacts ?? {},
    keyrings: { ...resolveKeyrings(input), ...input.nodePool?.keyrings },
    addons: resolveAddons(input),
    externalCloudProvider: input.externalCloudProvider ?? false,
  };
}

/** The cluster as a pool's nodes see it. kubectl and the add-ons follow the control plane, and all else the pool. */
export function seenFromPool(cluster: ClusterSpec, pool: PoolSpec): ClusterSpec {
  if (!pool.kubernetesVersion && !pool.kubeletBinary) return cluster;
  const { kubernetesVersion = cluster.kubernetesVersion } = pool;
  const { artifacts, artifactChoices: choices } = cluster;
  const shared = kubernetesVersion === cluster.kubernetesVersion ? choices.binaries?.kubelet : undefined;
  const binaries = { ...choices.binaries, kubelet: pool.kubeletBinary ?? shared };
  const { images, downloads } = resolveArtifacts(kubernetesVersion, { ...choices, binaries });
  return {
    ...cluster,
    kubernetesVersion,
    minor: rulesMinorOf(kubernetesVersion),
    artifacts: {
      images: { ...artifacts.images, haproxy: images.haproxy, pause: images.pause },
      downloads: { ...downloads, kubectl: artifacts.downloads.kubectl },
    },
  };
}

export function resolveIdentity({ nodes }: PkiInput, name: string): NodeIdentity {
  const { role, address, secondaryAddress } = nodes![name]!;
  return { name, role: role!, address: address!, secondaryAddress };
}

/** With `instanceId`, what makes a host this node, and not an earlier or later one of the same name. */
export function identityOf({ name, address }: NodeIdentity): string {
  return `${name} at ${address}`;
}

export function poolOf({ nodes }: ClusterInput, name: string): string {
  return nodes![name]!.pool ?? DEFAULT_POOL;
}

/** What a node has once its pool's and the cluster's settings are merged under its own. */
function layered(input: ClusterInput, name: string): NodeInput {
  const { ssh, host, kubelet, containerd, nodes, pools } = input;
  return merge<NodeInput>({ ssh, host, kubelet, containerd }, pools?.[poolOf(input, name)], nodes![name]);
}

function resolvePool(input: ClusterInput, name: string): PoolSpec {
  const { kubelet, pools, nodePool } = input;
  const { kubelet: own, kubernetesVersion, kubeletBinary } = pools?.[name] ?? {};
  const { owner, isSelfJoining } = nodePool ?? {};
  const kubeletConfig = merge<Document>(kubelet?.config, own?.config);
  return {
    name,
    kubeletConfig,
    secretKubeletFields: secretKubeletFields(input, name, kubeletConfig),
    kubernetesVersion,
    kubeletBinary,
    owner,
    isSelfJoining,
  };
}

export function resolvePools(input: ClusterInput): PoolSpec[] {
  const names = new Set([
    ...Object.keys(input.pools ?? {}),
    ...Object.keys(input.nodes!).map((name) => poolOf(input, name)),
  ]);
  return [...names].sort().map((name) => resolvePool(input, name));
}

function resolveControlPlane(input: ClusterInput): ControlPlaneSpec {
  const { apiServer, controllerManager, scheduler, etcd = {}, encryption = {} } = input;
  return {
    apiServer: { ...apiServer, secretFiles: secretFilesOf(input, "apiServer") },
    controllerManager: { ...controllerManager, secretFiles: secretFilesOf(input, "controllerManager") },
    scheduler: { ...scheduler, secretFiles: secretFilesOf(input, "scheduler") },
    etcd,
    encryption,
  };
}

export function resolveMetadata(input: ClusterInput, name: string): NodeMetadata {
  const { role, labels, annotations = {}, taints = [] } = layered(input, name);
  const isControlPlane = role === Role.ControlPlane;
  const reserved = isControlPlane && !input.scheduleOnControlPlanes ? [`${CONTROL_PLANE_KEY}:NoSchedule`] : [];
  return {
    labels: { ...(isControlPlane && { [CONTROL_PLANE_KEY]: "" }), ...labels },
    annotations,
    taints: [...new Set([...reserved, ...taints])].sort(),
  };
}

export function resolveNode(input: ClusterInput, name: string): NodeSpec {
  const { role, providerId, host = {}, kubelet = {}, containerd = {} } = layered(input, name);
  return {
    ...resolveIdentity(input, name),
    taints: resolveMetadata(input, name).taints,
    ownMetadata: input.nodePool?.isSelfJoining ? resolveMetadata(input, name) : undefined,
    pool: resolvePool(input, poolOf(input, name)),
    providerId,
    host,
    kubelet,
    containerd,
    hasSecretUrls: hasSecretUrls(input, name, poolOf(input, name)),
    secretKubeletTexts: secretKubeletTexts(input, name, poolOf(input, name), kubelet.config),
    controlPlane: role === Role.ControlPlane ? resolveControlPlane(input) : undefined,
    virtualIp: role === Role.ControlPlane ? input.virtualIp : undefined,
  };
}

export function resolveSsh(input: ClusterInput, name: string): ResolvedSsh {
  const { ssh, address } = layered(input, name);
  return withSshDefaults({ ...ssh, host: ssh?.host ?? address! });
}
