// NetworkPolicies on the virtual machine, with peers on it and on the control plane, whose kernel cannot run the agent.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { policyImage } from "../../lab/toolchain/extras";
import { apply, busyboxPod } from "../../lab/workload";
import * as scenario from "../e2e/scenario";

const { get, kubectl, lab, step } = scenario;
const AGENT = ["--namespace=kube-system", "--selector=k8s-app=kubestrap-network-policies"];
const PODS = { guarded: "vm-1", near: "vm-1", friend: "cp-1", stranger: "cp-1" };
const ips = {};

const policy = (name, spec) => ({
  ...{ apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata: { name } },
  spec: { podSelector: { matchLabels: { app: "guarded" } }, ...spec },
});
const friend = [{ podSelector: { matchLabels: { app: "friend" } } }];

async function reaches(from, to) {
  const script = `timeout 10 wget -qO- http://${ips[to]}:8080 || true`;
  return (await lab.run(["kubectl", "exec", from, "--", "sh", "-c", script])).includes("served");
}

async function openWays() {
  const ways = ["friend", "stranger", "near"].flatMap((peer) => [
    [peer, "guarded"],
    ["guarded", peer],
  ]);
  const open = [];
  // In turn: under emulation, one `exec` takes the processor from another's request.
  for (const way of ways) if (await reaches(...way)) open.push(way.join(" to "));
  return open;
}

const awaitWays = (count) =>
  eventually(`${count} open ways`, 120, async () => assert.equal((await openWays()).length, count));

export function policySteps(up) {
  const podPatch = { spec: { nodeSelector: { "kubernetes.io/hostname": "vm-1" } } };
  const on = { network: { policies: { enabled: true, podPatch } } };

  step("without the agent, a policy does nothing", async () => {
    await lab.serveAlso([await policyImage()]);
    const serve = "echo served >/tmp/index.html; exec httpd -f -p 8080 -h /tmp";
    await apply(
      lab,
      Object.entries(PODS).map(([name, node]) => busyboxPod(name, node, serve)),
    );
    await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=400s", "pods", "--all"]);
    for (const name of Object.keys(PODS)) ips[name] = (await get("pod", name)).status.podIP;
    await apply(lab, [policy("from-friend", { ingress: [{ from: friend }] })]);
    await awaitWays(6);
  });

  step("the `up` that starts enforcing names the policies, and ingress holds on a node and across nodes", async () => {
    assert.match(await up(on), /warning: These NetworkPolicies did nothing until now.*default\/from-friend/);
    assert.deepEqual(await openWays(), [
      "friend to guarded",
      "guarded to friend",
      "guarded to stranger",
      "guarded to near",
    ]);
  });

  step("egress holds too", async () => {
    await apply(lab, [policy("to-friend", { policyTypes: ["Egress"], egress: [{ to: friend }] })]);
    await awaitWays(2);
    assert.deepEqual(await openWays(), ["friend to guarded", "guarded to friend"]);
  });

  step("nothing gets through while the agent restarts", async () => {
    const knock = `until test -e /tmp/stop; do (timeout 2 wget -qO- http://${ips.guarded}:8080 &); echo tried; sleep 0.3; done`;
    const knocking = lab.run(["kubectl", "exec", "stranger", "--", "sh", "-c", knock]);
    await lab.run(["kubectl", "delete", "pods", ...AGENT]);
    await eventually("the next agent", 60, () =>
      lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=400s", "pods", ...AGENT]),
    );
    await kubectl("exec", "stranger", "--", "touch", "/tmp/stop");
    const answers = await knocking;
    assert.ok(answers.match(/tried/g).length > 20);
    assert.doesNotMatch(answers, /served/);
    assert.deepEqual(await openWays(), ["friend to guarded", "guarded to friend"]);
  });

  step("it steps aside for a user's agent, and its rules go", async () => {
    const labels = { app: "own" };
    const spec = {
      nodeSelector: { absent: "yes" },
      containers: [{ name: "own", image: "registry.example/cloudnativelabs/kube-router:v2" }],
    };
    const template = { metadata: { labels }, spec };
    const own = {
      apiVersion: "apps/v1",
      kind: "DaemonSet",
      metadata: { name: "own" },
      spec: { selector: { matchLabels: labels }, template },
    };
    assert.match(
      await up({ manifests: { own: JSON.stringify(own) } }),
      /network.policies is left out, as the cluster has your DaemonSet/,
    );
    await awaitWays(6);
    await lab.run(["kubectl", "delete", "pods", ...Object.keys(PODS)]);
  });
}
