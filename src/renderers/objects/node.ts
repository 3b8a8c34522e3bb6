import type { types } from "@pulumi/kubernetes";
import type { NodeMetadata } from "../../spec/resolve/node";
import { clusterObject, type KubernetesObject } from "./object";

/** Our part of a Node. The annotations tell the next run which generation it has seen, and which taints are ours. */
export function nodeObject(
  name: string,
  generation: string,
  { labels, annotations, taints }: NodeMetadata,
): KubernetesObject {
  return clusterObject<types.input.core.v1.Node>(
    name,
    { apiVersion: "v1", kind: "Node" },
    {
      labels,
      annotations: { ...annotations, "kubestrap/generation": generation, "kubestrap/taints": taints.join(" ") },
    },
  );
}
