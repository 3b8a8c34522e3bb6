// What counts as harm to a node's pods, and as a workload that is not ready.
import assert from "node:assert/strict";
import { test } from "node:test";
import { healthChecks } from "../../src/driver/gate/node-health";
import { assertWorkloadReady } from "../../src/driver/gate/workloads";
import { list, liveNode, nodesOf, scriptedHost, withReadiness } from "./scripted-host";

const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();

function pod(name, { ready = "True", age = 3600, owner = "ReplicaSet", uid = name, spec, container, ...status } = {}) {
  const containerStatuses = [{ name, restartCount: 0, state: { running: { startedAt: ago(age) } }, ...container }];
  return {
    kind: "Pod",
    metadata: { name, uid, namespace: "shop", ownerReferences: [{ kind: owner, uid: "owner" }] },
    spec: {
      nodeName: "w-1",
      restartPolicy: "Always",
      containers: [{ resources: { requests: { memory: "1Gi" } } }],
      ...spec,
    },
    status: { phase: "Running", ...withReadiness(ready), containerStatuses, ...status },
  };
}

function view(pods, { pressure, taint, ...allocatable } = {}) {
  const node = liveNode("w-1", { taints: taint && [{ key: taint }] });
  node.status.allocatable = { pods: "110", memory: "8Gi", ...allocatable };
  if (pressure) node.status.conditions.push({ type: pressure, status: "True" });
  return { node, pods, at: Date.now() };
}

const verdictOf = (pending) =>
  pending.then(
    () => "fine",
    (error) => error.constructor.name,
  );

async function judged(before, after) {
  const verdicts = await Promise.all(healthChecks(async () => after, before).map(({ run }) => verdictOf(run())));
  return verdicts.find((verdict) => verdict !== "fine") ?? "fine";
}

const EVICTED = { ready: "False", phase: "Failed", reason: "Evicted" };
const CRASHING = { container: { restartCount: 5, lastState: { terminated: { finishedAt: ago(70) } } }, age: 60 };
const DOWN = { ready: "False" };
const DISK = { pressure: "DiskPressure" };

const OF_NODES = {
  "new pressure": [view([]), view([], DISK), "Harm"],
  "pressure from before, and what it evicts": [view([pod("a")], DISK), view([pod("a", EVICTED)], DISK), "fine"],
  "a taint of the kubelet's": [view([]), view([], { taint: "node.kubernetes.io/network-unavailable" }), "Unmet"],
  "a cordon": [view([]), view([], { taint: "node.kubernetes.io/unschedulable" }), "fine"],
  "an eviction": [view([pod("a")]), view([pod("a", EVICTED)]), "Harm"],
  "an eviction for a pod's own limit": [
    view([pod("a")]),
    view([pod("a", { ...EVICTED, message: 'Usage of EmptyDir volume "x" exceeds the limit "1Mi".' })]),
    "fine",
  ],
  "a pod that stops": [view([pod("a")]), view([pod("a", DOWN)]), "Unmet"],
  "a pod that has only just come back": [view([pod("a")]), view([pod("a", { age: 1 })]), "Unmet"],
  "a DaemonSet's next pod that does not run": [
    view([pod("a", { owner: "DaemonSet" })]),
    view([pod("b", { owner: "DaemonSet", ...DOWN })]),
    "Unmet",
  ],
  "a pod that crashed before": [view([pod("a", CRASHING)]), view([pod("a", DOWN)]), "fine"],
  "a pod that had only just begun": [view([pod("a", { age: 2 })]), view([pod("a", DOWN)]), "fine"],
  "a pod that was deleted": [view([pod("a")]), view([]), "fine"],
  "a Job that finishes": [view([pod("a", { spec: { restartPolicy: "Never" } })]), view([pod("a", DOWN)]), "fine"],
  "a Job that fails by itself": [view([pod("a")]), view([pod("a", { ...DOWN, phase: "Failed" })]), "fine"],
  "less room, but enough": [
    view([pod("a"), pod("b")]),
    view([pod("a"), pod("b")], { pods: "2", memory: "2097152Ki" }),
    "fine",
  ],
  "too little memory": [view([pod("a"), pod("b")]), view([pod("a"), pod("b")], { memory: "2G" }), "Harm"],
  "no room for a DaemonSet's pod, which has gone": [
    view([pod("a", { owner: "DaemonSet" })]),
    view([], { memory: "500Mi" }),
    "Harm",
  ],
};

for (const [title, [before, after, verdict]] of Object.entries(OF_NODES))
  test(`on a node, ${title}: ${verdict}`, async () => assert.equal(await judged(before, after), verdict));

const daemonSet = (numberAvailable, updatedNumberScheduled = 2) => ({
  ...{ kind: "DaemonSet", metadata: { name: "agent", namespace: "shop", uid: "owner", generation: 1 }, spec: {} },
  status: { observedGeneration: 1, desiredNumberScheduled: 2, numberAvailable, updatedNumberScheduled },
});
const elsewhere = { spec: { nodeName: "w-2" } };
const unscheduled = (message) => ({
  spec: { nodeName: undefined },
  conditions: [{ type: "PodScheduled", status: "False", message }],
});
const refusal = (seconds) => ({ reason: "FailedCreate", message: "violates PodSecurity", lastTimestamp: ago(seconds) });

const OF_WORKLOADS = {
  "all its pods": [daemonSet(2), [pod("a"), pod("b", elsewhere)], "fine"],
  "a pod that may yet crash": [daemonSet(2), [pod("a"), pod("b", { age: 1 })], "Unmet"],
  "an old pod": [daemonSet(2, 1), [pod("a"), pod("b", elsewhere)], "Unmet"],
  "a pod that is not ready": [daemonSet(1), [pod("a"), pod("b", { ...elsewhere, ...DOWN })], "Unmet"],
  "a node that is down": [
    daemonSet(1, 0),
    [pod("a"), pod("b", { ...elsewhere, ...DOWN })],
    "fine",
    { ready: "Unknown" },
  ],
  "a node that is down, and a pod elsewhere that is not ready": [
    daemonSet(0),
    [pod("a", DOWN)],
    "Unmet",
    { ready: "Unknown" },
  ],
  "a node that is full": [daemonSet(1), [pod("a"), pod("b", unscheduled("1 Too many pods"))], "fine"],
  "no node with room": [daemonSet(0), ["a", "b"].map((name) => pod(name, unscheduled("Insufficient cpu"))), "Unmet"],
  "pods that are refused": [daemonSet(0), [], "Harm", {}, refusal(1)],
  "pods that were refused before the change": [daemonSet(0), [], "Unmet", {}, refusal(600)],
};

for (const [title, [workload, pods, verdict, second, event]] of Object.entries(OF_WORKLOADS)) {
  test(`a DaemonSet with ${title}: ${verdict}`, async () => {
    const { api } = scriptedHost([
      [/ pods /, list(...pods)],
      [/ events /, event ? list(event) : list()],
    ]);
    const nodes = nodesOf(liveNode("w-1"), liveNode("w-2", second));
    assert.equal(await verdictOf(assertWorkloadReady(api, workload, nodes, Date.now() - 60_000)), verdict);
  });
}
