// Whether a workload is ready, as far as its nodes allow.
import { type Api, type Nodes, Unmet } from "../api";
import { type Condition, conditionOf, type LiveObject, type LivePod, readinessOf, titleOf } from "../kubernetes";
import { Harm } from "./examination";
import { hasEnded, hasRunFor, lacksRoom, STEADY_SECONDS, troubleOf } from "./pods";

export interface Workload extends LiveObject {
  spec: {
    replicas?: number;
    paused?: boolean;
    suspend?: boolean;
    selector?: { matchLabels?: Record<string, string> };
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
  };
  status?: { conditions?: Condition[]; updateRevision?: string } & Partial<Record<Count, number>>;
}

type Count =
  | ("observedGeneration" | "replicas" | "updatedReplicas" | "availableReplicas" | "ready" | "succeeded")
  | ("desiredNumberScheduled" | "updatedNumberScheduled" | "numberAvailable");

export function isWorkload({ apiVersion, kind }: Pick<LiveObject, "apiVersion" | "kind">): boolean {
  return /^(apps\/v1 (Deployment|DaemonSet|StatefulSet|ReplicaSet)|batch\/v1 Job|v1 Pod)$/.test(
    `${apiVersion} ${kind}`,
  );
}

/** What it lacks by its own status, if so many of its pods are excused. A Job need only have begun. */
export function shortfallOf(workload: Workload, excused = 0): string | undefined {
  const { kind, metadata, spec, status = {} } = workload;
  if (kind === "Pod") {
    const pod = workload as unknown as LivePod;
    return readinessOf(pod) === "True" || pod.status.phase === "Succeeded" ? undefined : troubleOf(pod);
  }
  if (kind === "Job") {
    const failure = conditionOf(workload, "Failed");
    if (failure?.status === "True") return `it has failed: ${failure.message}`;
    return spec.suspend || status.ready || status.succeeded ? undefined : "none of its pods runs";
  }
  if ((status.observedGeneration ?? 0) < metadata.generation!) return "its controller has not seen it";
  const [wanted = 0, available = 0, updated = 0] =
    kind === "DaemonSet"
      ? [status.desiredNumberScheduled, status.numberAvailable, status.updatedNumberScheduled]
      : [spec.replicas, status.availableReplicas, status.updatedReplicas];
  if (available + excused < wanted) return `${available} of its ${wanted} pods are ready`;
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  // A pod that is excused may hold up the rest.
  const isHeldBack =
    excused > 0 || spec.paused || type === "OnDelete" || rollingUpdate?.partition || kind === "ReplicaSet";
  if (isHeldBack || (updated >= wanted && (status.replicas ?? 0) <= updated)) return undefined;
  return updated < wanted ? `${updated} of its ${wanted} pods are new` : "it still has old pods";
}

async function podsOf(api: Api, workload: Workload): Promise<LivePod[]> {
  if (workload.kind === "Pod") return [workload as unknown as LivePod];
  const { uid, name, namespace } = workload.metadata;
  const labels = Object.entries(workload.spec.selector?.matchLabels ?? {}).map((pair) => pair.join("="));
  const pods = await api.list<LivePod>(`pods --namespace=${namespace}`, [`--selector=${labels.join()}`]);
  return pods.filter(({ metadata: own }) => {
    const [owner] = own.ownerReferences ?? [];
    return workload.kind === "Deployment"
      ? owner?.kind === "ReplicaSet" && own.name.startsWith(name.slice(0, 50))
      : owner?.uid === uid;
  });
}

/** Why its controller can make no pod, and when it last tried. */
async function refusalOf(api: Api, workload: Workload): Promise<{ message?: string; time?: string } | undefined> {
  const condition = conditionOf(workload, "ReplicaFailure");
  if (condition) return { message: condition.message, time: condition.lastTransitionTime };
  const event = (await api.warningsOf(workload)).findLast(({ reason }) => reason === "FailedCreate");
  return event && { message: event.message, time: event.lastTimestamp };
}

const BY_A_RULE = /violates PodSecurity|denied (the )?request/;

/** A refusal from before `since` may have been mended. */
export async function assertWorkloadReady(api: Api, workload: Workload, nodes: Nodes, since: number): Promise<void> {
  const [pods, now] = [await podsOf(api, workload), api.now()];
  const isDown = (name?: string): boolean => name !== undefined && readinessOf(nodes.get(name)) !== "True";
  const down = [...nodes.keys()].filter(isDown).length;
  const mayRun = pods.filter((pod) => !isDown(pod.spec.nodeName) && !pod.metadata.deletionTimestamp && !hasEnded(pod));
  const hasReadyPod = mayRun.some((pod) => readinessOf(pod) === "True");
  // A DaemonSet's pod has nowhere else to go. Others on a node that is down have yet to.
  const crowdedOut = workload.kind === "DaemonSet" && hasReadyPod ? mayRun.filter(lacksRoom) : [];
  const stranded = pods.filter((pod) => isDown(pod.spec.nodeName)).length;
  const others = mayRun.filter((pod) => !crowdedOut.includes(pod));
  const unready = others.find((pod) => readinessOf(pod) !== "True");
  const unscheduled = workload.kind === "DaemonSet" && !unready && hasReadyPod ? Math.max(stranded, down) : stranded;
  const shortfall = shortfallOf(workload, crowdedOut.length + unscheduled);
  const young = workload.kind !== "Job" && others.find((pod) => !hasRunFor(pod, STEADY_SECONDS, now));
  const culprit = unready ?? young;
  if (!shortfall && !young) return;

  const title = `${titleOf(workload)} is not ready`;
  if (shortfall?.startsWith("it has failed")) throw new Harm(`${title}: ${shortfall}`);
  const refusal = !culprit && (await refusalOf(api, workload));
  if (refusal) {
    const isFinal =
      BY_A_RULE.test(refusal.message ?? "") && Date.parse(refusal.time ?? "") >= since - 1000 && now > since + 3000;
    throw new (isFinal ? Harm : Unmet)(`${title}, as its pods are refused: ${refusal.message}`);
  }
  throw new Unmet(`${title}: ${culprit ? `${titleOf(culprit)}: ${troubleOf(culprit)}` : shortfall}`);
}
