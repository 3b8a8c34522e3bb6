// What a NodePool keeps in the cluster.
import type { types } from "@pulumi/kubernetes";
import { boundsOf } from "../../spec/addresses";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import type { PoolSpec } from "../../spec/resolve/pool";
import { BOOTSTRAPPERS, bootstrapToken } from "./access";
import { labelled } from "./inventory";
import { kubeletConfigs } from "./kubelet-configs";
import { nodeReads } from "./node-reads";
import {
  binding,
  clusterRole,
  configMap,
  group,
  type KubernetesObject,
  ownedBy,
  rightsOf,
  systemObject,
} from "./object";

/** Of the ConfigMap that claims the pool's name, and of the Secret that its hosts boot from. */
export function recordName(owner: string): string {
  return `kubestrap-${owner}`;
}

const groupOf = (owner: string): string => `${BOOTSTRAPPERS}:${owner.replace(".", ":")}`;

/** Control planes read `bounds` to approve serving certificates. */
export function poolObjects(
  cluster: ClusterSpec,
  pool: PoolSpec,
  id: string,
  addressRanges: string[] = [],
): KubernetesObject[] {
  const owner = pool.owner!;
  const bounds = addressRanges.map((range) => boundsOf(range).join("-")).join(" ");
  const configs = kubeletConfigs(cluster, [pool]);
  const objects = [
    configMap(recordName(owner), { id, addressRanges: addressRanges.join(" "), bounds }),
    ...configs,
    ...nodeReads(configs, `kubestrap:${owner}:node-reads`),
  ];
  return objects.map((object) => labelled(ownedBy(owner, object)));
}

/** User data has a limit of 16 KiB in some clouds, so a host fetches the rest with the pool's token. */
export function bootObjects(owner: string, script: string): KubernetesObject[] {
  const [name, role] = [recordName(owner), `kubestrap:${owner}`];
  const data = { script: Buffer.from(script).toString("base64") };
  const objects = [
    systemObject<types.input.core.v1.Secret>(name, { apiVersion: "v1", kind: "Secret", data }),
    ...rightsOf(groupOf(owner), role, [
      { apiGroups: [""], resources: ["secrets"], resourceNames: [name], verbs: ["get"] },
    ]),
    // A host looks whether its name is taken.
    clusterRole(role, [{ apiGroups: [""], resources: ["nodes"], verbs: ["get"] }]),
    binding(owner, role, group(groupOf(owner))),
  ];
  return objects.map((object) => labelled(ownedBy(owner, object)));
}

/** It is in no inventory: hosts may boot from earlier user data until their token expires. */
export function poolToken(owner: string, token: string, expiresAt: string): KubernetesObject {
  return ownedBy(owner, bootstrapToken(`hosts of ${owner}`, token, expiresAt, [groupOf(owner)]));
}
