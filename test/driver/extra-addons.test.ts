import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutRivalled } from "../../src/driver/cluster/rival-addons";
import { rosterWork } from "../../src/protocol/cluster-work";
import { renderObjects } from "../../src/renderers/objects";
import { extraAddonOf } from "../../src/renderers/objects/extra-addons";
import { inventoryLine, labelled } from "../../src/renderers/objects/inventory";
import { resolveCluster } from "../../src/spec/resolve/cluster";
import { valid } from "../fixtures";
import { list, scriptedHost } from "./scripted-host";

const objects = renderObjects(resolveCluster(valid()), []);
const ours = (kind) => objects.late.find((object) => object.kind === kind);
const theirApi = { ...ours("APIService"), spec: { service: { name: "metrics-server" } } };
const agent = (image) => ({
  ...{ apiVersion: "apps/v1", kind: "DaemonSet", metadata: { name: "own" } },
  spec: { template: { spec: { containers: [{ image }] } } },
});

async function outcome(live, manifests = []) {
  const listing = (kind) => list(...live.filter((object) => object.kind === kind));
  const { api, asked } = scriptedHost([
    [/ get .*apiservice/, listing("APIService")],
    [/ get .*daemonsets/, listing("DaemonSet")],
  ]);
  const [work] = await withoutRivalled(api, rosterWork(objects, manifests, []));
  return { work, asked, addons: [...new Set(work.extraObjects.map(extraAddonOf))] };
}

test("ours are no rivals of themselves, and nor is any DaemonSet", async () => {
  const others = ["quay.io/cilium/tetragon:v1", "ghcr.io/flannel-io/flannel:v1"].map(agent);
  assert.deepEqual((await outcome([ours("APIService"), ours("DaemonSet"), ...others])).addons, [
    "networkPolicies",
    "metricsServer",
  ]);
});

test("the policy agent steps aside for a known one, in the cluster or in the manifests", async () => {
  for (const image of ["docker.io/calico/node:v3", "quay.io/cilium/cilium:v1", "r.example/kube-network-policies:v1"]) {
    assert.deepEqual((await outcome([agent(image)])).addons, ["metricsServer"], image);
    assert.deepEqual((await outcome([], [agent(image)])).addons, ["metricsServer"], image);
  }
});

test("metrics-server leaves the inventory, and a user's APIService is never deleted with it", async () => {
  const written = await outcome([theirApi]);
  assert.ok(!written.work.inventory.includes(inventoryLine(theirApi)));
  assert.ok(written.asked.some((question) => / label .* kubestrap\/object- /.test(question)));
  const listed = await outcome([ours("APIService")], [labelled(theirApi)]);
  assert.deepEqual(listed.addons, ["networkPolicies"]);
  assert.ok(listed.work.inventory.includes(inventoryLine(theirApi)));
});
