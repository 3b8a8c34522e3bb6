// What becomes of the objects in `manifests`, and of the add-ons.
import type { Inputs } from "../../protocol/changes";
import { parseDocument } from "yaml";
import { isMap } from "../../spec/parse/combinators";
import { DATA_KINDS, mayLoseData } from "../../spec/transitions/objects";
import { parseUrn } from "../urn";
import type { Step } from "./preview";

export interface PlannedObject {
  cluster: string;
  kind: string;
  /** It is `default` for an object of the whole cluster, too. */
  namespace: string;
  name: string;
}

export interface ObjectPlan {
  /** `deleteWithData` names these. */
  deletedWithData: PlannedObject[];
  /** `up` still spares one that kubestrap did not make, or that owns data. */
  deleted: PlannedObject[];
  /** They leave the program, and stay in the cluster. */
  left: PlannedObject[];
  /** Workloads in `manifests` whose pods are replaced. */
  restarted: PlannedObject[];
}

const WORKLOAD_KINDS = ["Deployment", "DaemonSet", "StatefulSet"];

/** Texts by identity. `isKnown` chooses among the user's names for them. */
function manifestsIn({ manifests }: Inputs, isKnown: (name: string) => boolean = () => true): Map<string, string> {
  const groups = Object.entries(isMap(manifests) ? manifests : {}).filter(([name]) => isKnown(name));
  return new Map(groups.flatMap(([, texts]) => (isMap(texts) ? (Object.entries(texts) as [string, string][]) : [])));
}

/** The whole text, if fingerprints have made it other than YAML. */
function templateOf(text: string): string {
  const document = parseDocument(text);
  const template = document.errors.length === 0 && document.getIn(["spec", "template"]);
  return template ? String(template) : text;
}

function departedAddons(cluster: string, { objects: before }: Inputs, { objects: after }: Inputs): PlannedObject[] {
  if (!isMap(before) || !isMap(after)) return [];
  return Object.keys(before).flatMap((subject) => {
    const [resource, name = ""] = subject.split("/");
    const kind = WORKLOAD_KINDS.find((each) => each.toLowerCase() === resource);
    return kind && !(subject in after) ? { cluster, kind, namespace: "kube-system", name } : [];
  });
}

function planFor({ urn, oldState, newState }: Step): ObjectPlan {
  const [cluster, old, now] = [parseUrn(urn).name, oldState?.inputs ?? {}, newState?.inputs ?? {}];
  const { manifests: wanted = {}, deleteWithData: consents = [] } = now;
  const before = manifestsIn(old, (name) => isMap(wanted) && typeof wanted[name] !== "string");
  const after = manifestsIn(now);
  const objectOf = (identity: string): PlannedObject => {
    const [resource = "", namespace = "", ...name] = identity.split(" ");
    return { cluster, kind: resource.split(".")[0]!, namespace, name: name.join(" ") };
  };
  const departed = [...before.keys()].filter((identity) => !after.has(identity)).map(objectOf);
  // A list that is secret or unknown may name any.
  const isGivenUp = ({ kind, namespace, name }: PlannedObject): boolean =>
    Array.isArray(consents)
      ? mayLoseData({ kind, metadata: { name, namespace } }, consents)
      : DATA_KINDS.includes(kind);
  const others = departed.filter((object) => !isGivenUp(object));
  const restarted = [...before].filter(([identity, text]) => {
    const next = after.get(identity) ?? text;
    return next !== text && WORKLOAD_KINDS.includes(objectOf(identity).kind) && templateOf(next) !== templateOf(text);
  });
  return {
    deletedWithData: departed.filter(isGivenUp),
    deleted: [...departedAddons(cluster, old, now), ...others.filter(({ kind }) => !DATA_KINDS.includes(kind))],
    left: others.filter(({ kind }) => DATA_KINDS.includes(kind)),
    restarted: restarted.map(([identity]) => objectOf(identity)),
  };
}

/** `steps` are those of the clusters' objects. */
export function objectPlanOf(steps: Step[]): ObjectPlan {
  const plans = steps.map(planFor);
  const all = (fate: keyof ObjectPlan): PlannedObject[] => plans.flatMap((plan) => plan[fate]);
  return {
    deletedWithData: all("deletedWithData"),
    deleted: all("deleted"),
    left: all("left"),
    restarted: all("restarted"),
  };
}

/** As `deleteWithData` takes it. */
export function nameOfObject({ kind, namespace, name }: Omit<PlannedObject, "cluster">): string {
  return [kind, ...(namespace === "default" ? [] : [namespace]), name].join("/");
}
