// Whether we made an object, or found it there. Each apply writes that on the object.
import type { Document } from "../../protocol/cluster-work";
import { OBJECT_LABEL } from "../../renderers/objects/inventory";
import { type KubernetesObject, OWNER } from "../../renderers/objects/object";
import { valueAt } from "../../spec/parse/documents";
import { resourceOf } from "../../spec/parse/manifests";
import { kubectl, type LiveObject, objectsIn } from "../kubernetes";
import type { Api } from "../api";
import { withLargeNumbersAsText } from "./large-numbers";

export const MANAGER = "kubestrap";

export const ORIGIN_LABEL = "kubestrap/created";

const LAST_APPLIED = ["f:metadata", "f:annotations", "f:kubectl.kubernetes.io/last-applied-configuration"];

/** `true`, `false` or `unknown`. Needs its managed fields. */
export function originOf({ metadata: { labels = {}, managedFields, creationTimestamp } }: LiveObject): string {
  if (labels[ORIGIN_LABEL]) return labels[ORIGIN_LABEL];
  if (!labels[OBJECT_LABEL]) return "false";
  // It is from before that label. The API knows when we last changed it, and so knows only if that was its creation.
  const appliedAt = managedFields?.find(({ manager }) => manager === MANAGER)?.time;
  return labels[OWNER.label] || (appliedAt && appliedAt <= creationTimestamp) ? "true" : "unknown";
}

/** kubectl's arguments for it. */
export function addressing(object: KubernetesObject): string[] {
  return [`${resourceOf(object)}/${object.metadata.name}`, `--namespace=${object.metadata.namespace ?? ""}`];
}

/** No more than names it. */
export function stubOf({ apiVersion, kind, metadata: { name, namespace } }: KubernetesObject): string {
  return JSON.stringify({ apiVersion, kind, metadata: { name, namespace } });
}

/**
 * Our kubectl would take over, and so delete, all fields of whoever holds the annotation of a plain `kubectl apply`.
 * So nobody does. The annotation itself stays.
 */
export async function spareOthersFields(api: Api, object: LiveObject): Promise<void> {
  const pointer = LAST_APPLIED.map((part) => part.replace("/", "~1")).join("/");
  const removals = (object.metadata.managedFields ?? []).flatMap(({ fieldsV1 }, index) =>
    valueAt(fieldsV1, ...LAST_APPLIED)
      ? { op: "remove", path: `/metadata/managedFields/${index}/fieldsV1/${pointer}` }
      : [],
  );
  if (removals.length > 0)
    await api.kubectl("patch --type=json", [...addressing(object), `--patch=${JSON.stringify(removals)}`]);
}

/** Those that exist, which one whose kind has no definition yet does not, and what kept any from being read. */
export async function find({ host }: Api, documents: Document[]): Promise<[LiveObject[], problem: string]> {
  const words = "get --ignore-not-found --show-managed-fields --request-timeout=60s --output=json --filename=-";
  const { hasFailed, stdout, stderr } = await kubectl(host, words, [], documents.map(stubOf).join("\n"));
  const problems = stderr
    .split("\n")
    .filter((line) => !/^Warning|no matches for kind|ensure CRDs are installed|^$/.test(line));
  return [
    objectsIn(withLargeNumbersAsText(stdout)),
    hasFailed ? problems.join("\n") || (stderr ? "" : "kubectl failed") : "",
  ];
}

const keyOf = (object: KubernetesObject, namespace = ""): string =>
  `${resourceOf(object)}/${namespace}/${object.metadata.name}`;

function withOrigins(documents: Document[], found: LiveObject[]): Document[] {
  const origins = new Map(found.map((object) => [keyOf(object, object.metadata.namespace), originOf(object)]));
  return documents.map((document) => {
    const { namespace, labels } = document.metadata;
    if (!labels?.[OBJECT_LABEL]) return document;
    // An object of the whole cluster has no namespace, whatever its document says.
    const origin = origins.get(keyOf(document, namespace || "default")) ?? origins.get(keyOf(document)) ?? "true";
    return { ...document, metadata: { ...document.metadata, labels: { ...labels, [ORIGIN_LABEL]: origin } } };
  });
}

/** The documents whose origin can be told, each with it, and why that is not all. */
export async function markOrigins(api: Api, documents: Document[]): Promise<[Document[], problems: string[]]> {
  const recorded = documents.filter(({ metadata }) => metadata.labels?.[OBJECT_LABEL]);
  if (recorded.length === 0) return [documents, []];
  const [found, problem] = await find(api, recorded);
  if (problem && (found.length === 0 || documents.length === 1)) return [[], [problem]];
  if (problem) {
    // One that cannot be read, as for want of a webhook, must not hold back those that would repair that.
    const singly = [];
    for (const document of documents) singly.push(await markOrigins(api, [document]));
    return [singly.flatMap(([marked]) => marked), singly.flatMap(([, problems]) => problems)];
  }
  for (const object of found) await spareOthersFields(api, object);
  return [withOrigins(documents, found), []];
}
