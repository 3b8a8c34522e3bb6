// How the driver changes the add-ons that carry pods' traffic.
import assert from "node:assert/strict";
import { test } from "node:test";
import { beginHandovers, endHandovers } from "../../src/driver/cluster/handover";
import { letKubeProxyCatchUp } from "../../src/driver/cluster/service-proxy";
import { objectsWork } from "../../src/protocol/cluster-work";
import { OBJECTS_RENDERING } from "../../src/renderers/objects";
import { valid } from "../fixtures";
import { failure, list, liveNode, nodesOf, scriptedHost, withReadiness } from "./scripted-host";

const workFor = (args = {}) => objectsWork(OBJECTS_RENDERING.render(valid(args)), []);
const [USUAL, NFTABLES] = [workFor(), workFor({ network: { kubeProxy: { config: { mode: "nftables" } } } })];
const NODES = nodesOf(liveNode("up"), liveNode("down", { ready: "Unknown", address: "10.0.0.22" }));

/** The nodes on which kube-proxy runs in nftables mode, and those on which its second copy is ready. */
function withPods(old = [], second = []) {
  const pods = (names) => list(...names.map((nodeName) => ({ spec: { nodeName }, status: withReadiness("True") })));
  return scriptedHost([
    [/kube-proxy,kubestrap\/rules/, pods(old)],
    [/k8s-app=kube-proxy-handover/, pods(second)],
    [/json daemonsets/, list({ metadata: { labels: { "kubestrap/handover": "kube-proxy" } } })],
  ]);
}

test("a second copy starts only for an add-on that has yet to move, and nodes that are down are not waited for", async () => {
  const started = async (work, ...pods) => {
    const { api, sent } = withPods(...pods);
    await beginHandovers(api, work, NODES);
    return sent(/ apply /).flatMap((input) => input.split("\n").map((line) => JSON.parse(line).metadata.name));
  };
  assert.deepEqual([await started(USUAL), await started(NFTABLES, ["up"])], [[], []]);
  assert.deepEqual(await started(USUAL, ["up", "down"], ["up"]), Array(2).fill("kube-proxy-handover"));
});

test("nothing moves until the second copy has written its rules", () =>
  assert.rejects(
    beginHandovers(withPods(["up"]).api, USUAL, NODES),
    /kube-proxy does not work in iptables mode: it has written no rules on up/,
  ));

test("it goes once all have moved, and if the move is taken back its add-on restarts", async () => {
  const ended = async ({ iptablesAddons }, old) => {
    const { api, asked } = withPods(old);
    await endHandovers(api, iptablesAddons, NODES);
    return asked.join().match(/delete|rollout/g) ?? [];
  };
  assert.deepEqual(
    [await ended(USUAL, ["up"]), await ended(USUAL, ["down"]), await ended(NFTABLES, ["up"])],
    [[], ["delete"], ["delete", "rollout"]],
  );
});

/** How often kube-proxy is asked. It has written its rules by the second time. */
async function questions({ apiReturned = 5, generation = 2, answers = true }) {
  const now = Date.now();
  const ago = (seconds) => new Date(now - seconds * 1000).toISOString();
  const report = (seconds) =>
    JSON.stringify({ status: { IPv4: { lastUpdated: ago(seconds) }, IPv6: { lastUpdated: ago(900) } } });
  const reports = [report(600), report(0)];
  const { api, sent } = scriptedHost([
    [/endpointslice/, JSON.stringify({ metadata: { managedFields: [{ time: ago(apiReturned) }] } })],
    [/dry-run/, JSON.stringify({ metadata: { generation } })],
    [/daemonset/, JSON.stringify({ metadata: { generation: 1 } })],
    [/^fetch/, () => (answers ? reports.shift() : failure())],
  ]);
  api.now = () => now;
  await letKubeProxyCatchUp(api, NFTABLES.objects, nodesOf(liveNode("up")));
  return sent(/^fetch/).length;
}

test("kube-proxy is replaced only once it has seen a restarted API server return", async () => {
  assert.equal(await questions({}), 2);
});

test("nothing waits for one that stays, one that cannot be asked, or an API server that returned long ago", async () => {
  const changes = [{ generation: 1 }, { answers: false }, { apiReturned: 120 }];
  assert.deepEqual(await Promise.all(changes.map(questions)), [0, 1, 0]);
});
