// How an object that has left the program is found again.
import { identityOfObject, resourceOf } from "../../spec/parse/manifests";
import { shortHash } from "../format/hashes";
import type { KubernetesObject } from "./object";

export const OBJECT_LABEL = "kubestrap/object";

/** Deleting goes by this label. So an object that someone made anew, or that we now know by another identity, is safe. */
export function labelled(object: KubernetesObject): KubernetesObject {
  const labels = { ...object.metadata.labels, [OBJECT_LABEL]: shortHash(identityOfObject(object)) };
  return { ...object, metadata: { ...object.metadata, labels } };
}

/** The resource, the namespace and the selector. Clusters keep these lines, so their form never changes. */
export function inventoryLine(object: KubernetesObject): string {
  return `${resourceOf(object)} ${object.metadata.namespace || "default"} ${OBJECT_LABEL}=${shortHash(identityOfObject(object))}`;
}
