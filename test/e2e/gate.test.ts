// A few harmful edits, good ones in a cluster that is unwell, and users' own checks.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { apply, busyboxPod } from "../../lab/workload";
import { merge } from "../../src/spec/resolve/merge";
import { assertNoProbes, tryHarmfulEdits, withClusterUnderTraffic } from "./harm.steps";
import { CRASHING_FLANNEL, NAMES, PROGRAM, workload } from "./harmful-edits";
import { configure, configz, get, killedUp, kubectl, kubestrap, lab, readyNodes, step, up } from "./scenario";

const QUICK = merge(PROGRAM, { rollout: { soakSeconds: 0 } });
const kubelet = (config) => ({ kubelet: { config } });

withClusterUnderTraffic();
tryHarmfulEdits([
  "85% typed for 15%",
  "an API server that denies all",
  "a Corefile without the `kubernetes` plugin",
  "a hostPath DaemonSet in a new namespace",
]);

step("a rehearsal has left nothing", async () => {
  assert.equal(
    await lab.host("cp-1").run("ip netns | grep kubestrap; ls /var/lib/kubestrap | grep rehearsal; true"),
    "",
  );
});

step("a user's script is waited for, and one that goes on failing stops the run at its node", async () => {
  const checkScript = `kubectl get node "$NODE" --output name
    seen=/run/seen-$NODE; echo >>$seen
    case $NODE:$(wc -l <$seen) in w-1:2) exit 1 ;; w-2:1) ;; w-2:*) echo "still rebalancing"; exit 1 ;; esac`;
  const rollout = { checkScript, checkTimeoutSeconds: 8, readyWorkloads: ["Deployment/default/web"] };
  const fails =
    /harm on w-2:\s+rollout.checkScript: [^]*node\/w-2\s+still rebalancing[^]*keep their change until you revert it: w-1\./;
  const own = kubelet({ maxPods: 90 });
  await up(NAMES, merge(QUICK, { rollout, nodes: { "w-1": own, "w-2": own } }), { fails });
  assert.deepEqual([(await configz("w-1")).maxPods, (await configz("w-2")).maxPods], [90, 110]);
  assert.equal(await lab.host("cp-1").run("wc -l </run/seen-w-1"), "3\n");
});

step("an add-on's trial that is killed is undone by the next run", async () => {
  const strategy = async () =>
    (await get("daemonset/kube-flannel", "--namespace=kube-system")).spec.updateStrategy.type;
  await configure(NAMES, merge(QUICK, CRASHING_FLANNEL));
  await killedUp(eventually("the trial", 120, async () => assert.equal(await strategy(), "OnDelete")));
  await up(NAMES, QUICK);
  assert.equal(await strategy(), "RollingUpdate");
  await assertNoProbes();
});

step("good changes pass beside a crashing pod, a finishing Job, a full node and a node that is down", async () => {
  const job = workload("Job", "batch", { nodeName: "cp-1", restartPolicy: "Never" }, { command: ["sleep", "4"] });
  await apply(lab, [
    busyboxPod("crashing", "cp-1", "sleep 3; exit 1"),
    { ...job, apiVersion: "batch/v1", spec: { completions: 1000, template: job.spec.template } },
  ]);
  await kubectl("cordon", "w-2");
  await kubectl(
    "delete",
    "pods",
    "--all-namespaces",
    "--selector=app=web",
    "--field-selector=spec.nodeName=w-2",
    "--wait=false",
  );
  await lab.host("w-2").kill();
  await eventually("w-2 to be down", 120, async () => assert.deepEqual(await readyNodes(), ["cp-1", "w-1"]));
  const podsOn = async (node) =>
    (await get("pods", "--all-namespaces", `--field-selector=spec.nodeName=${node}`)).items.length;
  const fillers = Array.from({ length: 12 - (await podsOn("w-1")) }, (_, index) =>
    busyboxPod(`filler-${index}`, "w-1", "exec sleep inf"),
  );
  const unwell = merge(QUICK, { nodes: { "w-1": kubelet({ maxPods: 12 }), "w-2": { state: "paused" } } });
  await up(NAMES, unwell);
  await apply(lab, fillers);
  const everything = {
    ...kubelet({ registryPullQPS: 7 }),
    controllerManager: { flags: { "concurrent-deployment-syncs": 6 } },
    network: {
      kubeProxy: { config: { iptables: { syncPeriod: "25s" } } },
      coreDns: { podPatch: { metadata: { labels: { own: "yes" } } } },
    },
    manifests: { agent: workload("DaemonSet", "agent", { tolerations: [{ operator: "Exists" }] }) },
  };
  const output = await up(NAMES, merge(unwell, everything));
  assert.match(output, /Rehearsing[^]*Trying the new kube-proxy on cp-1/);
  assert.equal((await configz("w-1")).registryPullQPS, 7);
});

step("`status` says which check fails, and that does not block its repair", async () => {
  await kubectl(
    "--namespace=kube-system",
    "patch",
    "service/kube-dns",
    '--patch={"spec":{"selector":{"k8s-app":"none"}}}',
  );
  const { code, output } = await kubestrap(["status", "--stack", lab.name]);
  assert.equal(code, 2, output);
  assert.match(output, /unhealthy: dns[^]*cluster\/cp-1 fails:\s+dns: a pod on cp-1 cannot resolve/);
  const repair = merge(QUICK, {
    rollout: { timeoutSeconds: 20 },
    nodes: { "w-1": kubelet({ maxPods: 12 }), "w-2": { state: "paused" } },
  });
  assert.match(await up(NAMES, repair), /These fail already, and are not held against the change: dns/);
});
