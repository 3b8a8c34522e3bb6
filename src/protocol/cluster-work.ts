// What `objects` and `roster` are given of the rendered objects and of the nodes, for a cluster or a NodePool.
import { shortHash } from "../renderers/format/hashes";
import { toJson } from "../renderers/format/serialize";
import { type ClusterObjects, workloadsIn } from "../renderers/objects";
import { bootstrapToken, TOKEN_HOURS } from "../renderers/objects/access";
import { inventoryLine, nameLine } from "../renderers/objects/inventory";
import { metadataHash, nodeObject } from "../renderers/objects/node";
import { type KubernetesObject, ownedBy } from "../renderers/objects/object";
import type { NodeMetadata } from "../spec/resolve/node";
import { KUBE_PROXY_HEALTH_PORT } from "../spec/upstream/document-policies";
import type { Values } from "./verb-data";

interface StagedNode {
  name: string;
  nonce: string;
}

export interface JoiningNode extends StagedNode {
  address: string;
  instance?: string;
  /** Present if the node is waiting for one. */
  token?: string;
  /** Without a certificate that works, it may be a new host for an old Node. */
  mayBeNew: boolean;
  isUnclaimed: boolean;
}

export interface RosterEntry extends StagedNode {
  metadata: NodeMetadata;
}

function inventoryOf(objects: KubernetesObject[]): Values {
  return { inventory: objects.map(inventoryLine), objectNames: objects.map(nameLine) };
}

export function objectsValues(owner: string, objects: ClusterObjects, nodes: JoiningNode[]): Values {
  const { early, tunnelPort, iptablesAddons, handovers } = objects;
  const waiting = nodes.filter(({ token }) => token);
  return {
    ...{ objects: early, tunnelPort, iptablesAddons, handovers },
    ...inventoryOf(early),
    tokenHours: TOKEN_HOURS,
    tokens: waiting.map(({ name, address, instance = "", nonce, token, mayBeNew }) => [
      name,
      nonce,
      toJson(ownedBy(owner, bootstrapToken(name, token!))),
      ...(mayBeNew ? [address, instance] : []),
    ]),
    newWorkers: waiting.filter(({ isUnclaimed }) => isUnclaimed),
    triggers: nodes.map(({ nonce }) => nonce),
  };
}

export function rosterValues(
  owner: string,
  objects: ClusterObjects,
  manifests: KubernetesObject[],
  nodes: RosterEntry[],
): Values {
  const { early, late, hasPodNetwork, hasServiceProxy, iptablesAddons } = objects;
  return {
    ...{ hasPodNetwork, iptablesAddons, manifests },
    ...inventoryOf([...early, ...late, ...manifests]),
    serviceProxyProbe: hasServiceProxy ? `http://127.0.0.1:${KUBE_PROXY_HEALTH_PORT}/healthz` : "",
    networkAddons: workloadsIn(early),
    lateObjects: late,
    lateAddons: hasPodNetwork && hasServiceProxy ? workloadsIn(late) : [],
    expectedNodes: nodes.map(({ name, nonce, metadata }) => [
      name,
      nonce,
      metadata.taints.join(" "),
      toJson(ownedBy(owner, nodeObject(name, nonce, metadata))),
      metadataHash(metadata),
    ]),
    triggers: [shortHash(toJson(early))],
  };
}

/** With more that runs the command again. */
export function triggeredBy(values: Values, ...more: string[]): Values {
  return { ...values, triggers: [...(values.triggers ?? []), ...more] };
}
