import type { Download } from "../spec/artifacts";
import { unlessInitial } from "../spec/keyring";
import { type Addons, type ClusterSpec, type NodeSpec, seenFromPool } from "../spec/resolve";
import { minorOf } from "../spec/versions";
import { apiProxy } from "./api-proxy";
import { administrator, apiServer } from "./api-server";
import { containerd } from "./containerd";
import { controllerManager } from "./controller-manager";
import { egressSettings } from "./egress";
import { etcd } from "./etcd";
import { etcdBackup, scheduleOf } from "./etcd-backup";
import type { File, Service } from "./file";
import { hostExtras, toolDownloads } from "./host-extras";
import { configRecord, kubeletConfig } from "./kubelet-config";
import { KUBELET_NAMESPACE } from "./kubelet-container";
import { kubelet, managerSettings, registration } from "./kubelet-service";
import * as paths from "../spec/paths";
import { CNI_BRIDGE, CNI_NETWORK, hasIpv6, SHARED_CNI_BINS } from "./pod-network";
import { scheduler } from "./scheduler";
import { kernelModules, sysctls, system } from "./system";
import { virtualIp } from "./virtual-ip";

/** All that one host runs at one time. */
export interface Generation {
  /** In the order in which a change goes through them. */
  services: Service[];
  downloads: Download[];
  images: string[];
  modules: string[];
  sysctls: [name: string, value: string][];
  /** Arguments that the host refuses to change, by name. */
  fixed: Record<string, string>;
  /** What the host program needs to know, by its name there. */
  settings: Record<string, string>;
  /** Commands that remove the add-ons' firewall rules, each after its image. */
  cleanups: string[][];
}

const POD_NETWORK = `${paths.CNI_CONFIGS}/10-containerd-net.conflist`;
const POD_NETWORK_LEFTOVERS = [POD_NETWORK, "/run/flannel/", `/var/lib/cni/networks/${CNI_NETWORK}/`];

/** What pods leave behind, for a reset to delete: a directory's contents, or all that starts with a name. */
function leftovers(isManaged: boolean): string[] {
  const runtime = isManaged ? "/run/containerd/" : "/run/containerd/io.containerd.grpc.v1.cri/";
  return [
    ...[`${paths.KUBELET_DATA}/`, paths.KUBELET_KUBECONFIG, ...POD_NETWORK_LEFTOVERS],
    ...[runtime, "/run/netns/cni-", "/var/log/pods/", "/var/log/containers/", "/var/lib/cni/results/"],
  ];
}

const FLANNEL_TABLES = ["ip flannel-ipv4", "ip6 flannel-ipv6"];

function servicesOf(cluster: ClusterSpec, node: NodeSpec): Service[] {
  const base = [system(cluster, node), hostExtras(cluster, node), containerd(cluster, node)];
  const settings = node.controlPlane;
  if (!settings) return [...base, apiProxy(cluster), kubelet(cluster, node), registration(node)];
  const controlPlane = [
    administrator(),
    etcdBackup(settings.etcd.backup),
    etcd(node, settings.etcd),
    apiServer(cluster, node, settings),
    controllerManager(cluster, settings.controllerManager),
    scheduler(cluster, settings.scheduler),
  ];
  return [...base, ...controlPlane, ...(node.virtualIp ? [virtualIp(node.virtualIp)] : []), kubelet(cluster, node)];
}

function cleanups({ addons, artifacts: { images } }: ClusterSpec): string[][] {
  // Deleting a table that is not there would fail them both.
  const deletions = FLANNEL_TABLES.map((table) => `add table ${table}; delete table ${table};`);
  return [
    ...(addons.kubeProxy ? [[images.kubeProxy, "/usr/local/bin/kube-proxy", "--cleanup"]] : []),
    ...(addons.flannel ? [[images.flannel, "nft", ...deletions]] : []),
  ];
}

/** What pods cannot safely stay through. The node is drained when this changes. */
function drainKey({ kubernetesVersion, artifacts }: ClusterSpec, node: NodeSpec): string {
  const runtime = node.containerd.managed === false ? [] : [artifacts.downloads.containerd.version];
  const minors = [kubernetesVersion, ...runtime].map(minorOf);
  return [...minors, ...Object.values(managerSettings(node))].join(" ");
}

export function renderGeneration(whole: ClusterSpec, node: NodeSpec): Generation {
  const cluster = seenFromPool(whole, node.pool);
  const { images, downloads } = cluster.artifacts;
  const services = servicesOf(cluster, node);
  const linked = new Set(services.flatMap(({ links = [] }) => links.map(({ download }) => download)));
  const addons = Object.keys(cluster.addons) as (keyof Addons)[];
  const { failCgroupV1, resolvConf } = kubeletConfig(cluster, node);
  const isManaged = node.containerd.managed ?? true;
  return {
    services,
    downloads: [...Object.values(downloads), ...toolDownloads(node.host.binaries)].filter(({ name }) =>
      linked.has(name),
    ),
    images: [...services.flatMap((service) => service.images ?? []), ...addons.map((addon) => images[addon])],
    modules: kernelModules(node),
    sysctls: sysctls(cluster, node),
    fixed: {
      role: node.role,
      "containerd.managed": String(isManaged),
      "network.podCidrs": cluster.network.podCidrs.join(),
      "network.serviceCidrs": cluster.network.serviceCidrs.join(),
      "network.dnsDomain": cluster.network.dnsDomain,
      "network.flannel.enabled": String(addons.includes("flannel")),
      ...(node.pool.owner && { pool: node.pool.owner }),
      ...(node.providerId && { providerId: node.providerId }),
    },
    settings: {
      accounts: paths.ACCOUNTS,
      admin_kubeconfig: paths.ADMIN_KUBECONFIG,
      allow_cgroup_v1: String(failCgroupV1 === false),
      backup_schedule: node.controlPlane ? scheduleOf(node.controlPlane.etcd.backup) : "",
      bin: paths.BIN,
      bin_dirs: node.host.binDir ?? paths.BIN_DIRS.join(" "),
      bootstrap_kubeconfig: paths.BOOTSTRAP_KUBECONFIG,
      ca_bundle: paths.CA_BUNDLE,
      cni_bin: SHARED_CNI_BINS[0]!,
      config_record: configRecord(cluster, node),
      containerd_config: paths.CONTAINERD_CONFIG,
      containerd_version: isManaged ? downloads.containerd.version : "",
      control_plane_version: whole.kubernetesVersion,
      drain_key: drainKey(cluster, node),
      encryption_config: paths.ENCRYPTION_CONFIG,
      encryption_keys: (node.controlPlane && unlessInitial(cluster.keyrings.encryption.keys)) ?? "",
      etcd_credentials: paths.ETCD_FILES,
      etcd_data: paths.ETCD_DATA,
      etcd_membership: paths.ETCD_MEMBERSHIP,
      etcd_version: node.controlPlane ? downloads.etcd.version : "",
      kubelet_certificate: paths.KUBELET_CERTIFICATE,
      kubelet_credentials: paths.KUBELET_FILES,
      kubelet_data: paths.KUBELET_DATA,
      kubelet_image: node.kubelet.image ?? "",
      kubelet_kubeconfig: paths.KUBELET_KUBECONFIG,
      kubelet_mounts: (node.kubelet.extraMounts ?? []).map(({ source }) => source).join(" "),
      kubelet_namespace: KUBELET_NAMESPACE,
      kubernetes_version: cluster.kubernetesVersion,
      leftovers: leftovers(isManaged).join(" "),
      links: `${CNI_BRIDGE} flannel.1${hasIpv6(cluster.network) ? " flannel-v6.1" : ""}`,
      local_api: paths.LOCAL_API,
      manifests: paths.MANIFESTS,
      // kube-proxy's floor for nftables.
      oldest_kernel: "5.13",
      pod_network: addons.includes("flannel") ? POD_NETWORK : "",
      pod_network_leftovers: POD_NETWORK_LEFTOVERS.join(" "),
      pod_resolver: String(resolvConf),
      registries: paths.REGISTRIES,
      resolver: paths.RESOLVER,
      secondary_address: node.secondaryAddress ?? "",
      upload_environment: paths.UPLOAD_ENVIRONMENT,
      upload_script: paths.UPLOAD_SCRIPT,
      users_modules: (node.host.kernelModules ?? []).join(" "),
      ...(!isManaged && { pod_network_template: paths.CNI_TEMPLATE }),
      ...(node.virtualIp && { virtual_ip: node.virtualIp.address!, vip_interface: node.virtualIp.interfaceName ?? "" }),
      ...egressSettings(cluster, node),
    },
    cleanups: cleanups(cluster),
  };
}

export function filesOf({ services }: Generation): File[] {
  return services.flatMap(({ files = [] }) => files);
}
