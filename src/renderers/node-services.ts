// The services of a node, each with the arguments that feed it.
import { Role } from "../args";
import type { ClusterInput } from "../spec/parse/cluster";
import type { ClusterSpec } from "../spec/resolve/cluster";
import type { NodeSpec } from "../spec/resolve/node";
import { administrator, API_SERVER_FEEDS, apiServer } from "./control-plane/api-server";
import { BACKUP_FEEDS, etcdBackup } from "./control-plane/backup";
import { CONTROLLER_MANAGER_FEEDS, controllerManager } from "./control-plane/controller-manager";
import { etcd, ETCD_FEEDS } from "./control-plane/etcd";
import { scheduler, SCHEDULER_FEEDS } from "./control-plane/scheduler";
import { VIRTUAL_IP_FEEDS, virtualIp } from "./control-plane/virtual-ip";
import { ANYTHING, CLUSTER_FEEDS, type Feeds } from "./feeds";
import { apiProxy } from "./node/api-proxy";
import { containerd, CONTAINERD_FEEDS } from "./node/containerd";
import { EXTRAS_FEEDS, hostExtras } from "./node/extras";
import { kubelet, kubeletFeeds, registration } from "./node/kubelet";
import { system, SYSTEM_FEEDS } from "./node/system";
import type { Placement, Service } from "./service";

export interface DeclaredService {
  feeds: Feeds;
  /** Nothing, if the arguments turn it off. */
  render(cluster: ClusterSpec, node: NodeSpec): Service | undefined;
}

const CONTROL_PLANE: DeclaredService[] = [
  { feeds: {}, render: administrator },
  { feeds: BACKUP_FEEDS, render: (_, node) => etcdBackup(node.controlPlane!.etcd.backup) },
  { feeds: ETCD_FEEDS, render: (_, node) => etcd(node, node.controlPlane!.etcd) },
  { feeds: API_SERVER_FEEDS, render: (cluster, node) => apiServer(cluster, node, node.controlPlane!) },
  {
    feeds: CONTROLLER_MANAGER_FEEDS,
    render: (cluster, node) => controllerManager(cluster, node.controlPlane!.controllerManager),
  },
  { feeds: SCHEDULER_FEEDS, render: (cluster, node) => scheduler(cluster, node.controlPlane!.scheduler) },
  { feeds: VIRTUAL_IP_FEEDS, render: (_, node) => node.virtualIp && virtualIp(node.virtualIp) },
];

/** In the order in which a change goes through them. */
export function servicesFor(placement: Placement): DeclaredService[] {
  return [
    { feeds: SYSTEM_FEEDS, render: system },
    { feeds: EXTRAS_FEEDS, render: hostExtras },
    { feeds: CONTAINERD_FEEDS, render: containerd },
    ...(placement.isControlPlane ? CONTROL_PLANE : [{ feeds: {}, render: apiProxy }]),
    { feeds: kubeletFeeds(placement), render: kubelet },
    ...(placement.isControlPlane
      ? []
      : [{ feeds: {}, render: (_: ClusterSpec, node: NodeSpec) => registration(node) }]),
  ];
}

/** What every service of a node is rendered from, besides its own. */
export const NODE_FEEDS: Feeds = { ...CLUSTER_FEEDS, "role|pool|kubeletBinary": ANYTHING };

export function placementOf({ nodes, nodePool }: ClusterInput, name: string): Placement {
  return { isControlPlane: nodes![name]!.role === Role.ControlPlane, isSelfJoining: nodePool?.isSelfJoining ?? false };
}
