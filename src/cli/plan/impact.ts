// What a plan would do to the pods and data that a cluster has now.
import { outlasts, selects } from "../../spec/label-rules";
import type { Budget, LiveCluster, Pod, Workload } from "./live-cluster";
import type { PlannedObject } from "./objects";
import type { Plan } from "./plan";

export type Cause = "a deletion" | "the removal of their node" | "a taint" | "a drain" | "an update";

/** Each name is `<namespace>/<name>`. */
export interface Impact {
  pods: { name: string; cause: Cause }[];
  /** Those that allow no eviction now, and their pods that a drain would evict. */
  budgets: { name: string; pods: string[] }[];
  /** A drain stops for a pod's, unless `rollout` or the pod consents. */
  data: { name: string; why: string }[];
}

export interface EndingPod {
  pod: Pod;
  cause: Cause;
}

const nameOf = ({ namespace, name }: { namespace: string; name: string }): string => `${namespace}/${name}`;

const isDrained = ({ controller }: Pod): boolean => controller !== "DaemonSet" && controller !== "Node";

const covers = ({ namespace, selector }: Budget | Workload, pod: Pod): boolean =>
  namespace === pod.namespace && selects(selector, pod.labels);

function belongsTo({ workloads }: LiveCluster, objects: Omit<PlannedObject, "cluster">[]): (pod: Pod) => boolean {
  const isNamed = (kind: string, own: string): boolean =>
    objects.some((object) => object.kind === kind && nameOf(object) === own);
  const named = workloads.filter((workload) => isNamed(workload.kind, nameOf(workload)));
  return (pod) =>
    isNamed("Namespace", `default/${pod.namespace}`) ||
    isNamed("Pod", nameOf(pod)) ||
    named.some((workload) => covers(workload, pod));
}

/** By the first that holds. A static pod is the kubelet's alone, and goes only with its node. */
function causesIn(plan: Plan, component: string, live: LiveCluster): [Cause, (pod: Pod) => boolean][] {
  const own = (objects: PlannedObject[]): PlannedObject[] => objects.filter(({ cluster }) => cluster === component);
  const isOn = (targets: string[], { node }: Pod): boolean => targets.includes(`${component}/${node}`);
  const { deleted, deletedWithData, restarted } = plan.objects;
  const addons = plan.restarts.flatMap(({ targets, restarts }) => (targets.includes(component) ? restarts : []));
  const addonWorkloads = live.workloads.filter(
    ({ namespace, name }) => namespace === "kube-system" && addons.includes(name),
  );
  const departing = [...plan.removed, ...plan.lost, ...plan.replaced];
  const isTainted = (pod: Pod): boolean =>
    plan.evictions.some(({ taint, targets }) => isOn(targets, pod) && !outlasts(taint, pod.tolerations));
  return [
    ["a deletion", belongsTo(live, own([...deleted, ...deletedWithData]))],
    ["the removal of their node", (pod) => isOn(departing, pod)],
    ["a taint", (pod) => pod.controller !== "Node" && isTainted(pod)],
    ["a drain", (pod) => isDrained(pod) && isOn(plan.drained, pod)],
    ["an update", belongsTo(live, [...own(restarted), ...addonWorkloads])],
  ];
}

/** The eviction API refuses a pod that two budgets cover, whatever they allow. */
function holding(budgets: Budget[], pod: Pod): Budget[] {
  const covering = budgets.filter((budget) => covers(budget, pod));
  if (pod.phase === "Pending") return [];
  if (covering.length > 1) return covering;
  return covering.filter(({ allowed = 0, healthy = 0, needed = 0, unhealthyPolicy }) => {
    const isSpare = unhealthyPolicy === "AlwaysAllow" || (needed > 0 && healthy >= needed);
    return allowed === 0 && (pod.ready === "True" || !isSpare);
  });
}

function lossesOf({ pod, cause }: EndingPod, filled?: string): string[] {
  const volumes = pod.emptyDirs.split(" ").filter(Boolean);
  return [
    ...(pod.controller || cause === "a deletion" ? [] : ["a pod that no controller makes again"]),
    ...volumes.flatMap((volume) => {
      if (filled === undefined) return `whatever is in its emptyDir ${volume}, into which this stack cannot look`;
      return filled.includes(` ${pod.uid}/${volume} `) ? `the files in its emptyDir ${volume}` : [];
    }),
  ];
}

/** `component` is the name of a Cluster or a NodePool. */
export function endingPods(plan: Plan, component: string, live: LiveCluster): EndingPod[] {
  const causes = causesIn(plan, component, live);
  return live.pods.flatMap((pod) => {
    const cause = pod.phase !== "Succeeded" && pod.phase !== "Failed" && causes.find(([, holds]) => holds(pod))?.[0];
    return cause ? { pod, cause } : [];
  });
}

/** `filled` has, for each node that says, " POD_UID/VOLUME " for each of its emptyDirs that holds a file. */
export function impactOf(
  plan: Plan,
  component: string,
  live: LiveCluster,
  ending: EndingPod[],
  filled: Map<string, string>,
): Impact {
  const held = ending
    .filter(({ pod }) => isDrained(pod) && plan.drained.includes(`${component}/${pod.node}`))
    .flatMap(({ pod }) => holding(live.budgets, pod).map((budget) => ({ budget, pod: nameOf(pod) })));
  const losses = ending.flatMap((entry) =>
    lossesOf(entry, filled.get(entry.pod.node)).map((why) => ({ name: nameOf(entry.pod), why })),
  );
  const givenUp = plan.objects.deletedWithData.filter(({ cluster }) => cluster === component);
  const claims = live.claims.filter((claim) =>
    givenUp.some((object) =>
      object.kind === "Namespace"
        ? object.name === claim.namespace
        : object.kind === "PersistentVolumeClaim" && nameOf(object) === nameOf(claim),
    ),
  );
  return {
    pods: ending.map(({ pod, cause }) => ({ name: nameOf(pod), cause })),
    budgets: [...new Set(held.map(({ budget }) => budget))].map((budget) => ({
      name: nameOf(budget),
      pods: held.flatMap((entry) => (entry.budget === budget ? entry.pod : [])),
    })),
    data: [...claims.map((claim) => ({ name: nameOf(claim), why: "a claim on a volume" })), ...losses],
  };
}
