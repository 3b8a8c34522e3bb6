// A node's settings, merged over its pool's and the cluster's.
import { Role } from "../../args";
import type { ClusterInput, NodeInput, PkiInput } from "../parse/cluster";
import type { ContainerdSpec } from "../parse/containerd";
import type { ControlPlaneSpec } from "../parse/control-plane";
import type { HostSpec } from "../parse/host";
import type { KubeletSpec } from "../parse/kubelet";
import type { VirtualIpSpec } from "../parse/network";
import { type ResolvedSsh, withSshDefaults } from "../parse/ssh";
import { hasSecretUrls, secretFilesOf, secretKubeletTexts } from "../secrets/uses";
import { merge } from "./merge";
import { poolOf, type PoolSpec, resolvePool } from "./pool";

export const CONTROL_PLANE_KEY = "node-role.kubernetes.io/control-plane";

export interface NodeIdentity {
  name: string;
  role: Role;
  address: string;
  secondaryAddress?: string;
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

export function resolveIdentity({ nodes }: PkiInput, name: string): NodeIdentity {
  const { role, address, secondaryAddress } = nodes![name]!;
  return { name, role: role!, address: address!, secondaryAddress };
}

/** What its certificates are for. */
export function hostNamesOf({ name, address, secondaryAddress }: NodeIdentity): string[] {
  return [name, address, ...(secondaryAddress ? [secondaryAddress] : [])];
}

/** With `instanceId`, what makes a host this node, and not an earlier or later one of the same name. */
export function identityOf({ name, address }: NodeIdentity): string {
  return `${name} at ${address}`;
}

/** What a node has once its pool's and the cluster's settings are merged under its own. */
function layered(input: ClusterInput, name: string): NodeInput {
  const { ssh, host, kubelet, containerd, nodes, pools } = input;
  return merge<NodeInput>({ ssh, host, kubelet, containerd }, pools?.[poolOf(input, name)], nodes![name]);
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
