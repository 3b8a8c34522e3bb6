// Whether a node is well, and still runs the pods that it ran.
import { type Api, Unmet } from "../api";
import { conditionOf, type LiveNode, type LivePod, readinessOf, titleOf } from "../kubernetes";
import { type Check, Harm, Lasting } from "./examination";
import { hasEnded, isCrashing, isSteady, STEADY_SECONDS, troubleOf } from "./pods";
import { listAt } from "./requests";
import { PROBE_LABEL } from "./probe";

/** A node and its pods at one moment. */
export interface NodeView {
  node: LiveNode;
  pods: LivePod[];
  at: number;
}

export type Look = (turn: symbol) => Promise<NodeView>;

export async function viewOf(api: Api, name: string): Promise<NodeView> {
  const [node] = await listAt<LiveNode>(api, "/api/v1/nodes", { fieldSelector: `metadata.name=${name}` });
  if (!node) throw new Lasting(`${name} has no Node`);
  const pods = await listAt<LivePod>(api, "/api/v1/pods", { fieldSelector: `spec.nodeName=${name}` });
  return { node, pods, at: api.now() };
}

const PRESSURES = ["MemoryPressure", "DiskPressure", "PIDPressure"];

const pressuresOf = (node?: LiveNode): string[] =>
  PRESSURES.filter((type) => conditionOf(node, type)?.status === "True");

/** Those that stand for its conditions. A cordon is a drain's. */
const taintsOf = (node?: LiveNode): string[] =>
  (node?.spec.taints ?? []).map(({ key }) => key).filter((key) => /^node\.kubernetes\.io\/(?!unschedulable)/.test(key));

function assertReady({ node, at }: NodeView): void {
  const { status, message = "its kubelet has not said", lastTransitionTime = "" } = conditionOf(node, "Ready") ?? {};
  const Failure = at - Date.parse(lastTransitionTime) > 30_000 ? Lasting : Unmet;
  if (status !== "True") throw new Failure(`${node.metadata.name} is not Ready: ${message}`);
}

function assertNoPressure({ node }: NodeView, before?: NodeView): void {
  const { name } = node.metadata;
  const [pressure] = pressuresOf(node).filter((type) => !pressuresOf(before?.node).includes(type));
  if (pressure)
    throw new Harm(`${name} has ${pressure}, under which its kubelet evicts pods. See its eviction thresholds`);
  const taints = taintsOf(node).filter((key) => !taintsOf(before?.node).includes(key));
  if (taints.length > 0) throw new Unmet(`${name} has the taint ${taints.join(", ")}`);
}

const UNITS: Record<string, number> = {
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
};

export function amountOf(quantity = "0"): number {
  return parseFloat(quantity) * (UNITS[/[a-zA-Z]*$/.exec(quantity)![0]] ?? 1);
}

export function hasShrunk({ node }: NodeView, before: NodeView | undefined, resource: string): boolean {
  return amountOf(node.status.allocatable?.[resource]) < amountOf(before?.node.status.allocatable?.[resource]);
}

const ownerKindOf = ({ metadata }: LivePod): string | undefined => metadata.ownerReferences?.[0]?.kind;

/** The same for a pod and the one that takes its place on this node. */
function placeOf(pod: LivePod): string {
  const { uid, name, namespace, ownerReferences } = pod.metadata;
  return ownerKindOf(pod) === "DaemonSet"
    ? ownerReferences![0]!.uid
    : ownerKindOf(pod) === "Node"
      ? `${namespace}/${name}`
      : uid;
}

/** The host itself watches these. */
const isOurStaticPod = (pod: LivePod): boolean =>
  ownerKindOf(pod) === "Node" && /^(kube-|etcd$)/.test(pod.metadata.labels?.component ?? "");

const runningIn = ({ pods }: NodeView): LivePod[] =>
  pods.filter(
    (pod) =>
      pod.status.phase === "Running" &&
      !pod.metadata.deletionTimestamp &&
      !(PROBE_LABEL in (pod.metadata.labels ?? {})),
  );

/** A DaemonSet's pod that the kubelet turns away is deleted before it can be seen. */
function assertRoom(now: NodeView, before: NodeView): void {
  const present = new Set(now.pods.map(placeOf));
  const staying = runningIn(before).filter((pod) => present.has(placeOf(pod)) || ownerKindOf(pod) === "DaemonSet");
  for (const resource of ["pods", "cpu", "memory"].filter((each) => hasShrunk(now, before, each))) {
    const requests = staying
      .flatMap(({ spec }) => spec.containers ?? [])
      .map(({ resources }) => amountOf(resources?.requests?.[resource]));
    const needed = resource === "pods" ? staying.length : requests.reduce((sum, each) => sum + each, 0);
    const offered = now.node.status.allocatable?.[resource];
    if (needed > amountOf(offered))
      throw new Harm(
        `${now.node.metadata.name} has no room for the pods that it ran: its allocatable ${resource} is ${offered}`,
      );
  }
}

/** A pod's own deadline or storage limit ends it whatever the node's settings are. */
const isOwnFault = ({ status: { reason, message = "" } }: LivePod): boolean =>
  !reason || reason === "DeadlineExceeded" || /exceeds the (total )?limit|exceeded its local/.test(message);

/** Each pod that ran before and is still there, as it is and as it was. */
function survivorsOf(now: NodeView, before: NodeView): [pod: LivePod, earlier: LivePod][] {
  const ran = new Map(
    runningIn(before)
      .filter((pod) => !isOurStaticPod(pod))
      .map((pod) => [placeOf(pod), pod]),
  );
  return now.pods.flatMap((pod): [LivePod, LivePod][] =>
    ran.has(placeOf(pod)) && !pod.metadata.deletionTimestamp ? [[pod, ran.get(placeOf(pod))!]] : [],
  );
}

/** Those that the kubelet has evicted or turned away. */
export function endedPods(now: NodeView, before: NodeView): LivePod[] {
  const pods = pressuresOf(before.node).length > 0 ? [] : survivorsOf(now, before).map(([pod]) => pod);
  return pods.filter((pod) => pod.status.phase === "Failed" && !isOwnFault(pod));
}

function assertStillRunning(now: NodeView, before: NodeView, isUndone: boolean): void {
  assertRoom(now, before);
  const [ended] = isUndone ? [] : endedPods(now, before);
  if (ended) throw new Harm(`${titleOf(ended)} was ended: ${troubleOf(ended)}`);
  const stopped = survivorsOf(now, before).find(([pod, earlier]) => {
    const served =
      earlier.spec.restartPolicy === "Always" && readinessOf(earlier) === "True" && !isCrashing(earlier, before.at);
    // One that had only just begun may have been about to crash.
    return served && isSteady(earlier, before.at, 10) && !hasEnded(pod) && !isSteady(pod, now.at, STEADY_SECONDS);
  });
  if (stopped) throw new Unmet(`${titleOf(stopped[0])} ran before, and now ${troubleOf(stopped[0])}`);
}

/** `before` is the node as it was, if it has changed. Pods that were ended stay so once that is undone. */
export function healthChecks(look: Look, before?: NodeView, isUndone = false): Check[] {
  const watched = (name: Check["name"], assert: (now: NodeView) => void): Check => ({
    ...{ name, isWatched: true },
    run: async (turn) => assert(await look(turn)),
  });
  return [
    watched("node-pressure", (now) => assertNoPressure(now, before)),
    ...(before ? [watched("running-pods", (now) => assertStillRunning(now, before, isUndone))] : []),
    watched("ready", assertReady),
  ];
}
