import type { types } from "@pulumi/kubernetes";
import type { NodeMetadata } from "../../spec/resolve/node";
import { shortHash } from "../format/hashes";
import { toJson } from "../format/serialize";
import { clusterObject, type KubernetesObject } from "./object";

export function metadataHash(metadata: NodeMetadata): string {
  return shortHash(toJson(metadata));
}

/** Our part of a Node. The annotations tell the next run which generation it has seen, which taints are ours, and what was applied. */
export function nodeObject(name: string, generation: string, metadata: NodeMetadata): KubernetesObject {
  const { labels, annotations, taints } = metadata;
  return clusterObject<types.input.core.v1.Node>(
    name,
    { apiVersion: "v1", kind: "Node" },
    {
      labels,
      annotations: {
        ...annotations,
        "kubestrap/generation": generation,
        "kubestrap/taints": taints.join(" "),
        "kubestrap/metadata": metadataHash(metadata),
      },
    },
  );
}
