// What the host program needs to know of a node or a HostService, by its name there.
import { kmsSockets } from "../renderers/control-plane/api-server-config";
import { scheduleOf } from "../renderers/control-plane/backup";
import { proxyVariables } from "../renderers/node/egress";
import { configRecord, kubeletConfig } from "../renderers/node/kubelet-config";
import { KUBELET_NAMESPACE } from "../renderers/node/kubelet-container";
import { managerSettings } from "../renderers/node/kubelet-managers";
import { CNI_BRIDGE, CNI_NETWORK, hasIpv6, podMtu, SHARED_CNI_BINS, tunnelHeader } from "../renderers/node/pod-network";
import * as paths from "../spec/host-paths";
import type { HostServiceInput } from "../spec/parse/host-service";
import type { ClusterSpec } from "../spec/resolve/cluster";
import { unlessInitial } from "../spec/resolve/keyrings";
import type { NodeSpec } from "../spec/resolve/node";
import { seenFromPool } from "../spec/resolve/pool";
import { hasSecretUrls } from "../spec/secrets/uses";
import { minorOf } from "../spec/upstream/versions";
import type { HostSettings } from "./contract";

const POD_NETWORK = `${paths.CNI_CONFIGS}/10-containerd-net.conflist`;
const POD_NETWORK_LEFTOVERS = [POD_NETWORK, "/run/flannel/", `/var/lib/cni/networks/${CNI_NETWORK}/`];

/** What pods leave behind, for a reset to delete: a directory's contents, or all that starts with a name. */
function leftovers(isManaged: boolean): string[] {
  const runtime = isManaged ? "/run/containerd/" : "/run/containerd/io.containerd.grpc.v1.cri/";
  return [
    ...[`${paths.KUBELET_DATA}/`, paths.KUBELET_KUBECONFIG, ...POD_NETWORK_LEFTOVERS],
    ...[runtime, "/run/netns/cni-", "/var/log/pods/", "/var/log/containers/", "/var/lib/cni/results/"],
    ...[paths.POLICIES_MARK, paths.METRICS_FILES, paths.RESERVATION, "/etc/systemd/logind.conf.d/99-kubelet.conf"],
  ];
}

/** What pods cannot safely stay through. The node is drained when this changes. */
function drainKey({ kubernetesVersion, artifacts }: ClusterSpec, node: NodeSpec): string {
  const runtime = node.containerd.managed === false ? [] : [artifacts.downloads.containerd.version];
  const minors = [kubernetesVersion, ...runtime].map(minorOf);
  return [...minors, ...Object.values(managerSettings(node))].join(" ");
}

export function nodeSettings(whole: ClusterSpec, node: NodeSpec): HostSettings {
  const cluster = seenFromPool(whole, node.pool);
  const { downloads } = cluster.artifacts;
  const { failCgroupV1, resolvConf } = kubeletConfig(cluster, node);
  const isManaged = node.containerd.managed ?? true;
  // `stage` downloads before it has written any file.
  const proxy = Object.entries(proxyVariables(cluster, node)).map((entry) => entry.join("="));
  const cas = node.host.trustedCas?.join("");
  return {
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
    pod_network: cluster.addons.flannel ? POD_NETWORK : "",
    pod_network_leftovers: POD_NETWORK_LEFTOVERS.join(" "),
    pod_resolver: String(resolvConf),
    program_version: paths.PROGRAM_VERSION,
    registries: paths.REGISTRIES,
    resolver: paths.RESOLVER,
    rule_modules: cluster.addons.flannel || cluster.addons.kubeProxy ? "nft_compat xt_comment xt_conntrack" : "",
    secondary_address: node.secondaryAddress ?? "",
    sysctls_file: paths.SYSCTLS_FILE,
    upload_environment: paths.UPLOAD_ENVIRONMENT,
    upload_script: paths.UPLOAD_SCRIPT,
    users_modules: (node.host.kernelModules ?? []).join(" "),
    ...(cluster.addons.flannel && {
      borrowed_tools: paths.BORROWED_TOOLS,
      pod_mtu: String(podMtu(cluster) ?? ""),
      pod_network_template: paths.CNI_TEMPLATE,
      port_mapper: `${isManaged ? paths.CNI_BIN : SHARED_CNI_BINS[0]}/portmap`,
      tunnel_header: String(tunnelHeader(cluster)),
    }),
    ...(node.controlPlane && { issuer: paths.ISSUER, kms_sockets: kmsSockets(cluster).join(" ") }),
    ...(cluster.addons.networkPolicies && { policy_modules: "nfnetlink_queue nft_ct nft_queue" }),
    ...(node.virtualIp && { virtual_ip: node.virtualIp.address!, vip_interface: node.virtualIp.interfaceName ?? "" }),
    ...(cluster.adoption && { adoption: cluster.adoption }),
    ...(cluster.networkMigration && { network_migration: cluster.networkMigration }),
    ...(node.hasSecretUrls && { secret_urls: "yes" }),
    ...(proxy.length > 0 && { proxy_variables: proxy.join("\n") }),
    ...(cas && { trusted_cas: cas }),
  };
}

export function hostServiceSettings(input: HostServiceInput): HostSettings {
  const { name = "", binDir } = input;
  return {
    bin: paths.serviceBin(name),
    bin_dirs: (binDir ? [binDir] : paths.BIN_DIRS).map((directory) => `${directory}/services/${name}`).join(" "),
    // Where the arguments that messages name are.
    host_options: "",
    ...(hasSecretUrls(input) && { secret_urls: "yes" }),
  };
}
