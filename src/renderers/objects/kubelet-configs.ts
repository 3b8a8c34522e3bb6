import type { ClusterSpec } from "../../spec/resolve/cluster";
import { type PoolSpec, seenFromPool } from "../../spec/resolve/pool";
import { CONFIG_HASH, publishedConfig } from "../node/kubelet-config";
import { configMap, type KubernetesObject } from "./object";

export function kubeletConfigs(cluster: ClusterSpec, pools: PoolSpec[]): KubernetesObject[] {
  return pools
    .map((pool) => publishedConfig(seenFromPool(cluster, pool), pool))
    .map(({ name, text, hash }) => configMap(name, { kubelet: text }, { [CONFIG_HASH]: hash }));
}
