// Defaults, and the merge from cluster to pool to node. Each function needs only its own part of the input to be known.
import { addressIn, API_PORT, type Endpoint } from "./addresses";
import { Role } from "./args";
import { type Artifacts, resolveArtifacts } from "./artifacts";
import { type Document, merge } from "./documents";
import type { Flags } from "./flags";
import { KEYRINGS, type Keyrings } from "./keyring";
import type { ClusterInput, PkiInput } from "./schema";
import type { SshSpec } from "./ssh-schema";

export const NODE_RANGE_PREFIX = 24;
export const CONTROL_PLANE_KEY = "node-role.kubernetes.io/control-plane";

/** Node names, sorted. */
export interface Shape {
  controlPlanes: string[];
  workers: string[];
}

export interface NetworkSpec {
  podCidr: string;
  serviceCidr: string;
  dnsDomain: string;
  apiServiceAddress: string;
  dnsServiceAddress: string;
}

export interface ClusterSpec {
  kubernetesVersion: string;
  controlPlanes: string[];
  network: NetworkSpec;
  artifacts: Artifacts;
  keyrings: Keyrings;
  auditPolicy?: Document;
  schedulerConfig?: Document;
  kubeProxyConfig?: Document;
}

export interface NodeIdentity {
  name: string;
  role: Role;
  address: string;
}

export interface NodeSpec extends NodeIdentity {
  taints: string[];
  kubelet: { config?: Document; flags?: Flags };
  containerd: { config?: Document; registries?: Record<string, { insecure?: boolean }> };
}

export interface NodeMetadata {
  labels: Record<string, string>;
  annotations: Record<string, string>;
  taints: string[];
}

export function resolveShape({ nodes = {} }: PkiInput): Shape {
  const named = (role: Role): string[] =>
    Object.keys(nodes)
      .filter((name) => nodes[name]?.role === role)
      .sort();
  return { controlPlanes: named(Role.ControlPlane), workers: named(Role.Worker) };
}

export function resolveNetwork({ network }: Pick<ClusterInput, "network">): NetworkSpec {
  const serviceCidr = network?.serviceCidrs?.[0] ?? "10.96.0.0/12";
  return {
    podCidr: network?.podCidrs?.[0] ?? "10.244.0.0/16",
    serviceCidr,
    dnsDomain: network?.dnsDomain ?? "cluster.local",
    apiServiceAddress: addressIn(serviceCidr, 1),
    dnsServiceAddress: addressIn(serviceCidr, 10),
  };
}

export function resolveEndpoint(input: PkiInput): Endpoint {
  return (
    input.endpoint ?? { host: resolveIdentity(input, resolveShape(input).controlPlanes[0]!).address, port: API_PORT }
  );
}

export function resolveTimeout({ rollout }: ClusterInput): number {
  return rollout?.timeoutSeconds ?? 240;
}

export function resolveCluster(input: ClusterInput): ClusterSpec {
  const kubernetesVersion = input.kubernetesVersion!;
  return {
    kubernetesVersion,
    controlPlanes: resolveShape(input).controlPlanes,
    network: resolveNetwork(input),
    artifacts: resolveArtifacts(kubernetesVersion, input.artifacts),
    keyrings: KEYRINGS,
    auditPolicy: input.apiServer?.auditPolicy,
    schedulerConfig: input.scheduler?.config,
    kubeProxyConfig: input.network?.kubeProxy?.config,
  };
}

export function resolveIdentity({ nodes }: PkiInput, name: string): NodeIdentity {
  const { role, address } = nodes![name]!;
  return { name, role: role!, address: address! };
}

/** What makes a host this node, and not an earlier or later one of the same name. */
export function identityOf({ name, address }: NodeIdentity): string {
  return `${name} at ${address}`;
}

function layered(
  { ssh, kubelet, containerd, nodes, pools }: ClusterInput,
  name: string,
): NonNullable<ClusterInput["nodes"]>[string] {
  const node = nodes![name]!;
  return merge({ ssh, kubelet, containerd }, node.pool === undefined ? undefined : pools?.[node.pool], node);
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
  const { kubelet = {}, containerd = {} } = layered(input, name);
  return { ...resolveIdentity(input, name), taints: resolveMetadata(input, name).taints, kubelet, containerd };
}

export function resolveSsh(input: ClusterInput, name: string): SshSpec & { host: string } {
  const { ssh, address } = layered(input, name);
  return { port: 22, user: "root", ...ssh, host: ssh?.host ?? address! };
}
