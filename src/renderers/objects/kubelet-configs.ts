import type { types } from "@pulumi/kubernetes";
import type { ClusterSpec, PoolSpec } from "../../spec/resolve";
import { CONFIG_HASH, publishedConfig } from "../kubelet-config";
import { configMap, group, type KubernetesObject, RBAC, systemObject } from "./object";

const ROLE = "kubestrap:kubelet-config";

/** Each pool's kubelet configuration, which nodes may read. */
export function kubeletConfigs(cluster: ClusterSpec, pools: PoolSpec[]): KubernetesObject[] {
  const configs = pools.map((pool) => publishedConfig(cluster, pool));
  const rule = {
    apiGroups: [""],
    resources: ["configmaps"],
    resourceNames: configs.map(({ name }) => name),
    verbs: ["get"],
  };
  return [
    ...configs.map(({ name, text, hash }) => configMap(name, { kubelet: text }, { [CONFIG_HASH]: hash })),
    systemObject<types.input.rbac.v1.Role>(ROLE, { apiVersion: `${RBAC}/v1`, kind: "Role", rules: [rule] }),
    systemObject<types.input.rbac.v1.RoleBinding>(ROLE, {
      apiVersion: `${RBAC}/v1`,
      kind: "RoleBinding",
      roleRef: { apiGroup: RBAC, kind: "Role", name: ROLE },
      subjects: [group("system:nodes")],
    }),
  ];
}
