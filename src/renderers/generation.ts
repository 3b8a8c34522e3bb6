import { Role } from "../spec/args";
import type { Download } from "../spec/artifacts";
import type { ClusterSpec, NodeSpec } from "../spec/resolve";
import { minorOf } from "../spec/versions";
import { apiProxy } from "./api-proxy";
import { administrator, apiServer } from "./api-server";
import { CNI_BRIDGE, CNI_NETWORK, containerd } from "./containerd";
import { controllerManager } from "./controller-manager";
import { etcd } from "./etcd";
import type { File, Service } from "./file";
import { kubeletConfig } from "./kubelet-config";
import { kubelet, registration } from "./kubelet-service";
import * as paths from "./paths";
import { scheduler } from "./scheduler";
import { system } from "./system";

/** All that one host runs at one time. */
export interface Generation {
  /** In the order in which a change goes through them. */
  services: Service[];
  downloads: Download[];
  images: string[];
  /** Arguments that the host refuses to change, by name. */
  fixed: Record<string, string>;
  /** What the host program needs to know, by its name there. */
  settings: Record<string, string>;
  /** Commands that remove the add-ons' firewall rules, each after its image. */
  cleanups: string[][];
}

/** What pods leave behind, for a reset to delete: a directory's contents, or all that starts with a name. */
const LEFTOVERS = [
  ...[`${paths.KUBELET_DATA}/`, paths.KUBELET_KUBECONFIG, `${paths.CNI_CONFIGS}/10-containerd-net.conflist`],
  ...["/run/containerd/", "/run/netns/cni-", "/run/flannel/", "/var/log/pods/", "/var/log/containers/"],
  ...[`/var/lib/cni/networks/${CNI_NETWORK}/`, "/var/lib/cni/results/"],
];

const FLANNEL_TABLES = ["ip flannel-ipv4", "ip6 flannel-ipv6"];

function servicesOf(cluster: ClusterSpec, node: NodeSpec): Service[] {
  const base = [system(node), containerd(cluster, node)];
  if (node.role === Role.Worker) return [...base, apiProxy(cluster), kubelet(cluster, node), registration(node)];
  const controlPlane = [
    administrator(),
    etcd(node),
    apiServer(cluster, node),
    controllerManager(cluster),
    scheduler(cluster),
  ];
  return [...base, ...controlPlane, kubelet(cluster, node)];
}

export function renderGeneration(cluster: ClusterSpec, node: NodeSpec): Generation {
  const { images, downloads } = cluster.artifacts;
  const services = servicesOf(cluster, node);
  const linked = new Set(services.flatMap(({ links = [] }) => links.map(({ download }) => download)));
  return {
    services,
    downloads: [...linked].sort().map((name) => downloads[name]),
    images: [...services.flatMap((service) => service.images ?? []), images.kubeProxy, images.flannel, images.coreDns],
    fixed: {
      role: node.role,
      "kubernetesVersion's minor": minorOf(cluster.kubernetesVersion),
      "network.podCidrs": cluster.network.podCidr,
      "network.serviceCidrs": cluster.network.serviceCidr,
      "network.dnsDomain": cluster.network.dnsDomain,
    },
    settings: {
      accounts: paths.ACCOUNTS,
      admin_kubeconfig: paths.ADMIN_KUBECONFIG,
      allow_cgroup_v1: String(kubeletConfig(cluster, node).failCgroupV1 === false),
      bin: paths.BIN,
      containerd_config: paths.CONTAINERD_CONFIG,
      encryption_config: paths.ENCRYPTION_CONFIG,
      etcd_credentials: paths.ETCD_FILES,
      etcd_data: paths.ETCD_DATA,
      etcd_membership: paths.ETCD_MEMBERSHIP,
      kubelet_certificate: paths.KUBELET_CERTIFICATE,
      kubelet_credentials: paths.KUBELET_FILES,
      leftovers: LEFTOVERS.join(" "),
      links: `${CNI_BRIDGE} flannel.1`,
      manifests: paths.MANIFESTS,
      // kube-proxy's floor for nftables.
      oldest_kernel: "5.13",
      registries: paths.REGISTRIES,
      resolver: paths.RESOLVER,
    },
    cleanups: [
      [images.kubeProxy, "/usr/local/bin/kube-proxy", "--cleanup"],
      // Deleting a table that is not there would fail them both.
      [images.flannel, "nft", ...FLANNEL_TABLES.map((table) => `add table ${table}; delete table ${table};`)],
    ],
  };
}

export function filesOf({ services }: Generation): File[] {
  return services.flatMap(({ files = [] }) => files);
}
