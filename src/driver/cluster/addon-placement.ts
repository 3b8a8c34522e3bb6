// A DaemonSet leaves every node that it no longer matches at once, so no canary can try that.
import { outlasts, type Selector, selects, type Toleration } from "../../spec/label-rules";
import type { Nodes } from "../api";
import { listNodes } from "../gate/changed-nodes";
import type { LiveNode } from "../kubernetes";
import type { Addon } from "./addon-canary";

type Term = Partial<Record<"matchExpressions" | "matchFields", Selector["matchExpressions"]>>;

interface Placement {
  nodeSelector?: Record<string, string>;
  affinity?: { nodeAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms: Term[] } } };
  tolerations?: Toleration[];
}

function meets({ matchExpressions = [], matchFields = [] }: Term, { metadata }: LiveNode): boolean {
  return (
    matchExpressions.length + matchFields.length > 0 &&
    selects({ matchExpressions }, metadata.labels) &&
    selects({ matchExpressions: matchFields }, { "metadata.name": metadata.name })
  );
}

export function staysOn(addon: Addon, node: LiveNode): boolean {
  const { nodeSelector, affinity, tolerations }: Placement = addon.spec.template.spec;
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  // Its controller tolerates the kubelet's own.
  const taints = (node.spec.taints ?? []).filter(
    ({ key, effect }) => effect === "NoExecute" && !key.startsWith("node.kubernetes.io/"),
  );
  return (
    selects({ matchLabels: nodeSelector }, node.metadata.labels) &&
    (terms?.some((term) => meets(term, node)) ?? true) &&
    taints.every(({ key, value = "" }) => outlasts(`${key}=${value}:NoExecute`, tolerations))
  );
}

export function refuseAbandonedNodes(live: Addon, next: Addon, nodes: Nodes): void {
  if (live.kind !== "DaemonSet") return;
  const names = [...nodes].flatMap(([name, node]) => (staysOn(live, node) && !staysOn(next, node) ? name : []));
  if (names.length === 0) return;
  throw new Error(
    `The change of ${live.metadata.name} would take it off ${listNodes(names)}, so no add-on was changed.\n` +
      "Correct the nodeSelector, affinity or tolerations in its podPatch. If those nodes do without it, name add-ons in skipChecks for one pulumi up.",
  );
}
