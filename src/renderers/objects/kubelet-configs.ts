import type { ClusterSpec } from "../../spec/resolve/cluster";
import { type PoolSpec, seenFromPool } from "../../spec/resolve/pool";
import { ANYTHING } from "../feeds";
import { CONFIG_HASH, publishedConfig } from "../node/kubelet-config";
import { configMap, type KubernetesObject, type ObjectFeeds } from "./object";

export const KUBELET_CONFIG_FEEDS: ObjectFeeds = {
  "kubelet config": () => ["kubelet-config-"],
  "pools * kubelet config": (_, [, pool]) => [`kubelet-config-${pool}-`],
  "pools * kubernetesVersion": ANYTHING,
  "nodes * pool": ANYTHING,
};

export function kubeletConfigs(cluster: ClusterSpec, pools: PoolSpec[]): KubernetesObject[] {
  return pools
    .map((pool) => publishedConfig(seenFromPool(cluster, pool), pool))
    .map(({ name, text, hash }) => configMap(name, { kubelet: text }, { [CONFIG_HASH]: hash }));
}

export const isKubeletConfig = ({ metadata }: KubernetesObject): boolean => metadata.name.startsWith("kubelet-config-");
