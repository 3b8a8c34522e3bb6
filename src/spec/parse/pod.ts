import { POD } from "../upstream/document-policies";
import { isMap, type Parser, PENDING, type Place, refine } from "./combinators";
import { document, type Document, enforce, isBlank, OURS, valueAt } from "./documents";

/** Fields by which a pod reads objects in the API, which the kubelet refuses in a static pod. */
const API_REFERENCES = new Set([
  ...["serviceAccount", "serviceAccountName", "imagePullSecrets", "resourceClaims", "configMapKeyRef", "secretKeyRef"],
  ...["configMapRef", "secretRef", "configMap", "secret", "persistentVolumeClaim", "serviceAccountToken", "ephemeral"],
]);

const FREE_KEYS = ["nodeSelector", "matchLabels", "volumeAttributes", "options"];

function refuseApiReferences(value: unknown, place: Place): void {
  for (const [key, entry] of Object.entries(typeof value === "object" ? (value ?? {}) : {})) {
    const here = place.at(Array.isArray(value) ? +key : key);
    if (API_REFERENCES.has(key) && !isBlank(entry)) {
      here.refuse("refers to an object in the API, which a static pod cannot; use a file on the host");
    } else if (!FREE_KEYS.includes(key)) {
      refuseApiReferences(entry, here);
    }
  }
}

export function asStatic(base: Parser<Document>): Parser<Document> {
  return refine(base, (pod, place) => (refuseApiReferences(pod.spec, place.at("spec")), pod));
}

function containersOf(pod: Document, place: Place): [Document, Place][] {
  return ["containers", "initContainers"].flatMap((field) => {
    const containers = valueAt(pod, "spec", field);
    return (Array.isArray(containers) ? containers : []).flatMap((container, index): [Document, Place][] =>
      isMap(container) ? [[container, place.at("spec", field, index)]] : [],
    );
  });
}

export const staticPod: Parser<Document> = refine(asStatic(document(POD)), (pod, place) => {
  if (isBlank(valueAt(pod, "spec", "containers")) && place.isSettled()) {
    place.at("spec", "containers").refuse("is missing; give at least one");
  }
  for (const [{ image }, here] of containersOf(pod, place)) {
    if (image !== PENDING && isBlank(image)) here.at("image").refuse("is missing; set it");
  }
  return pod;
});

/** A strategic merge patch for the pod whose own container is `own`. `commandRemedy` is for a patched command line. */
export function podPatch(own: string, commandRemedy?: string): Parser<Document> {
  const reserved = { "metadata/name": OURS, "metadata/namespace": OURS, "metadata/labels/k8s-app": OURS };
  return refine(enforce(document(POD), { reserved }), (patch, place) => {
    for (const [container, here] of containersOf(patch, place)) {
      const { name, image, $patch } = container;
      if (name !== own) {
        const lacksImage = typeof name === "string" && image !== PENDING && isBlank(image);
        if (lacksImage) here.at("name").refuse(`adds a container with no image; to patch ours, name ${own}`);
        continue;
      }
      if ($patch) here.at("$patch").refuse(`would drop the pod's own container; ${OURS}`);
      if (!isBlank(image)) here.at("image").refuse("is set by kubestrap; use artifacts.images");
      for (const field of ["command", "args"].filter((key) => commandRemedy && !isBlank(container[key]))) {
        here.at(field).refuse(`is set by kubestrap; ${commandRemedy}`);
      }
    }
    return patch;
  });
}
