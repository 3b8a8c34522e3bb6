import { KUBELET_DATA, RESOLVER } from "../../spec/host-paths";
import type { Document } from "../../spec/parse/documents";
import { type Flags, GATES } from "../../spec/parse/flags";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import type { NodeMetadata, NodeSpec } from "../../spec/resolve/node";
import type { PoolSpec } from "../../spec/resolve/pool";
import { KUBELET_CONFIG } from "../../spec/upstream/document-policies";
import { minorOf } from "../../spec/upstream/versions";
import { completed } from "../format/config-document";
import { shortHash } from "../format/hashes";
import { toJson, toYaml } from "../format/serialize";

export const CONFIG_HASH = "kubestrap/kubelet-config-hash";

/** Upstream's defaults, spelled out because setting one signal would otherwise zero the rest. */
export const EVICTION_HARD = {
  "memory.available": "100Mi",
  "nodefs.available": "10%",
  "nodefs.inodesFree": "5%",
  "imagefs.available": "15%",
  "imagefs.inodesFree": "5%",
};

// Ubuntu's unattended-upgrades lets nothing delay a shutdown for longer.
const SHUTDOWN = { shutdownGracePeriod: "30s", shutdownGracePeriodCriticalPods: "10s" };

/** The kubelet refuses to start if these disagree with each other, or with a feature gate. */
function hasOwnShutdown(given: Document, flags: Flags = {}): boolean {
  const gates: Document = { ...(given.featureGates as object), ...flags[GATES] };
  const isOff = (gates.GracefulNodeShutdown ?? gates.AllBeta) === false;
  return isOff || Object.keys(given).some((field) => field.startsWith("shutdownGracePeriod"));
}

function withDefaults({ network, minor }: ClusterSpec, pool: PoolSpec, given: Document = {}, flags?: Flags): Document {
  const defaults = {
    clusterDNS: [network.dnsServiceAddress],
    evictionHard: EVICTION_HARD,
    failCgroupV1: true,
    // Pods get no swap either way, and a swap file that returns at boot must not keep the node down.
    failSwapOn: false,
    ...(!hasOwnShutdown(given, flags) && SHUTDOWN),
    // The default is under /usr, which may be read-only.
    volumePluginDir: `${KUBELET_DATA}/volumeplugins`,
  };
  // Ours is the host's /etc/resolv.conf, unless that names systemd-resolved's stub.
  const resolvConf = (given.resolvConf ?? "/etc/resolv.conf") === "/etc/resolv.conf" ? RESOLVER : given.resolvConf;
  const config = completed(KUBELET_CONFIG, minor, defaults, given, { clusterDomain: network.dnsDomain, resolvConf });
  const askForCertificate = { serverTLSBootstrap: true, tlsCertFile: undefined, tlsPrivateKeyFile: undefined };
  return pool.isSelfJoining ? { ...config, ...askForCertificate } : config;
}

export function kubeletConfig(cluster: ClusterSpec, node: NodeSpec): Document {
  return { ...withDefaults(cluster, node.pool, node.kubelet.config, node.kubelet.flags), providerID: node.providerId };
}

export interface PublishedConfig {
  name: string;
  text: string;
  hash: string;
}

/** A pool's configuration as its ConfigMap holds it. Every node may read that, so secrets stay out of it and its hash. */
export function publishedConfig(cluster: ClusterSpec, pool: PoolSpec): PublishedConfig {
  const masks = Object.fromEntries(pool.secretKubeletFields.map((field) => [field, "(secret)"]));
  const text = toYaml({ ...withDefaults(cluster, pool, pool.kubeletConfig), ...masks, staticPodURLHeader: undefined });
  return { name: `kubelet-config-${pool.name}-${minorOf(cluster.kubernetesVersion)}`, text, hash: shortHash(text) };
}

function namesIn({ labels, annotations, taints }: NodeMetadata): Record<keyof NodeMetadata, string[]> {
  return { labels: Object.keys(labels).sort(), annotations: Object.keys(annotations).sort(), taints };
}

/** The patch by which a node records what it runs. `null` deletes an annotation. */
export function configRecord(cluster: ClusterSpec, { pool, kubelet, ownMetadata }: NodeSpec): string {
  const { name, hash } = publishedConfig(cluster, pool);
  const own = Object.entries(kubelet.config ?? {}).filter(
    ([field, value]) => toJson([value]) !== toJson([pool.kubeletConfig[field]]),
  );
  const overrides =
    own
      .map(([field]) => field)
      .sort()
      .join(",") || null;
  const annotations = {
    ...ownMetadata?.annotations,
    "kubestrap/from-pool": ownMetadata && JSON.stringify(namesIn(ownMetadata)),
    "kubestrap/kubelet-config": name,
    [CONFIG_HASH]: hash,
    "kubestrap/kubelet-config-overrides": overrides,
  };
  return JSON.stringify({ metadata: { annotations } });
}
