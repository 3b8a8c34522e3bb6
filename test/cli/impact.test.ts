// What `plan --live` makes of a cluster's pods.
import assert from "node:assert/strict";
import { test } from "node:test";
import { endingPods, impactOf } from "../../src/cli/plan/impact";
import { outlasts, selects } from "../../src/spec/label-rules";
import { liveImpact } from "../../src/cli/plan/live";
import { planOf } from "../../src/cli/plan/plan";
import { merge } from "../../src/spec/resolve/merge";

const pod = (name, node, more) => ({
  ...{ namespace: "shop", name, uid: name, node, phase: "Running", ready: "True" },
  ...{ controller: "ReplicaSet", emptyDirs: "", labels: { app: name }, ...more },
});
const selector = (app) => ({ matchLabels: { app } });
const budget = (name, more) => ({
  namespace: "shop",
  name,
  selector: selector(name),
  allowed: 0,
  healthy: 1,
  needed: 1,
  ...more,
});

function impact(effects, found, filled = {}) {
  const plan = merge(planOf({ steps: [], diagnostics: [] }), effects);
  const live = { pods: [], budgets: [], workloads: [], claims: [], ...found };
  const { pods, budgets, data } = impactOf(
    plan,
    "c",
    live,
    endingPods(plan, "c", live),
    new Map(Object.entries(filled)),
  );
  return {
    pods: pods.map(({ name, cause }) => `${name}: ${cause}`),
    budgets: budgets.map(({ name }) => name),
    data: data.map(({ name, why }) => `${name}: ${why}`),
  };
}

test("each pod that ends is named once, with its cause", () => {
  const object = (kind, namespace, name, cluster = "c") => ({ cluster, kind, namespace, name });
  const effects = {
    ...{ drained: ["c/drained", "c/gone", "other/calm"], removed: ["c/gone"] },
    evictions: [{ taint: "gpu:NoExecute", targets: ["c/tainted"] }],
    restarts: [{ targets: ["c"], restarts: ["coredns"] }],
    objects: {
      deletedWithData: [object("Namespace", "default", "old")],
      deleted: [object("Deployment", "shop", "idle", "other")],
      restarted: [object("Deployment", "shop", "web")],
    },
  };
  const workloads = [
    ["shop", "web"],
    ["shop", "idle"],
    ["kube-system", "coredns"],
  ].map(([namespace, name]) => ({ kind: "Deployment", namespace, name, selector: selector(name) }));
  const pods = [
    ...[
      pod("a", "drained"),
      pod("agent", "drained", { controller: "DaemonSet" }),
      pod("done", "drained", { phase: "Succeeded" }),
    ],
    pod("b", "gone", { controller: "DaemonSet" }),
    ...[
      pod("c", "tainted"),
      pod("static", "tainted", { controller: "Node" }),
      pod("hardy", "tainted", { tolerations: [{ operator: "Exists" }] }),
    ],
    ...[
      pod("web", "calm"),
      pod("idle", "calm"),
      pod("coredns", "calm", { namespace: "kube-system" }),
      pod("d", "calm", { namespace: "old" }),
    ],
  ];
  const claims = ["old", "shop"].map((namespace) => ({ namespace, name: "disk" }));
  assert.deepEqual(impact(effects, { pods, workloads, claims }), {
    pods: [
      "shop/a: a drain",
      "shop/b: the removal of their node",
      "shop/c: a taint",
      "shop/web: an update",
      "kube-system/coredns: an update",
      "old/d: a deletion",
    ],
    budgets: [],
    data: ["old/disk: a claim on a volume"],
  });
});

test("a budget blocks a drain as the eviction API would", () => {
  const pods = [
    ...["tight", "roomy", "twice"].map((name) => pod(name, "w-1")),
    ...["ill", "spare", "allowed"].map((name) => pod(name, "w-1", { ready: "False" })),
    ...[pod("pending", "w-1", { phase: "Pending" }), pod("elsewhere", "w-2")],
  ];
  const budgets = [
    ...["tight", "spare", "pending", "elsewhere"].map((name) => budget(name)),
    ...[
      budget("roomy", { allowed: 1 }),
      budget("twice", { allowed: 1 }),
      budget("again", { allowed: 1, selector: selector("twice") }),
    ],
    ...[budget("ill", { healthy: 0 }), budget("allowed", { healthy: 0, unhealthyPolicy: "AlwaysAllow" })],
  ];
  assert.deepEqual(impact({ drained: ["c/w-1"] }, { pods, budgets }).budgets, [
    "shop/tight",
    "shop/twice",
    "shop/again",
    "shop/ill",
  ]);
});

test("data is lost with a pod that has no controller, and with an emptyDir that holds files or cannot be seen", () => {
  const pods = [
    pod("bare", "w-1", { controller: "" }),
    pod("cache", "w-1", { emptyDirs: "empty full" }),
    pod("far", "w-2", { emptyDirs: "any" }),
  ];
  assert.deepEqual(impact({ drained: ["c/w-1", "c/w-2"] }, { pods }, { "w-1": " cache/full \n" }).data, [
    "shop/bare: a pod that no controller makes again",
    "shop/cache: the files in its emptyDir full",
    "shop/far: whatever is in its emptyDir any, into which this stack cannot look",
  ]);
});

test("selectors and tolerations mean what they do to Kubernetes", () => {
  const met = (operator, labels) => selects({ matchExpressions: [{ key: "a", operator, values: ["1"] }] }, labels);
  const table = ["In", "NotIn", "Exists", "DoesNotExist"].map((operator) =>
    [{ a: "1" }, { a: "2" }, {}].map((labels) => +met(operator, labels)).join(""),
  );
  assert.deepEqual([table, selects({}), selects(undefined)], [["100", "011", "110", "001"], true, false]);
  const tolerations = [
    [{ key: "gpu", value: "a" }, true],
    [{ key: "gpu", operator: "Exists", effect: "NoExecute" }, true],
    [{ key: "gpu" }, false],
    [{ key: "other", operator: "Exists" }, false],
    [{ operator: "Exists", effect: "NoSchedule" }, false],
    [{ operator: "Exists", tolerationSeconds: 300 }, false],
  ];
  for (const [toleration, expected] of tolerations)
    assert.equal(outlasts("gpu=a:NoExecute", [toleration]), expected, JSON.stringify(toleration));
});

test("another stack's state, or an earlier release's, is refused, and a new stack has no pods", async () => {
  const urn = (stack) => `urn:pulumi:${stack}::infra::kubestrap:index:NodePool$command:remote:Command::team/roster`;
  const preview = { steps: [{ op: "same", urn: urn("prod") }], diagnostics: [] };
  const ask = (...resources) => liveImpact(preview, planOf(preview), JSON.stringify({ deployment: { resources } }));
  await assert.rejects(ask({ urn: urn("dev") }), /is of infra\/prod, and the state of infra\/dev/);
  await assert.rejects(ask({ urn: urn("prod"), inputs: { connection: {}, stdin: "a" } }), /an earlier release/);
  assert.deepEqual(await ask(), { pods: [], budgets: [], data: [] });
});
