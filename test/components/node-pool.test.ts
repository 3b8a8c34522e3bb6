import assert from "node:assert/strict";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { Cluster, NodePool } from "../../src";
import { POOL_ACCESS, SMALLEST } from "../fixtures";
import { unpacked } from "../payloads";
import { record, valueOf, withoutSecrets } from "./record";

const NODES = { "t-1": { address: "10.0.1.11" } };
const RANGES = { addressRanges: ["10.0.1.0/24"] };

const recordPool = (args) =>
  record(() => valueOf(new NodePool("team", { cluster: pulumi.secret(POOL_ACCESS), ...args }).ready));

for (const [kind, args, node] of [
  ["dialled", { nodes: NODES }, "team/t-1"],
  ["self-joining", RANGES, "team/user-data"],
]) {
  test(`a ${kind} pool shows its files, with its own settings over the cluster's, and no secret`, async () => {
    const { shown, resources } = await recordPool({ ...args, kubelet: { config: { podPidsLimit: 99 } } });
    const { files } = shown[node];
    assert.match(files["/var/lib/kubelet/config.yaml"], /maxPods: 50\n[^]*podPidsLimit: 99\n/);
    assert.match(files["/etc/kubernetes/kube-api-proxy/haproxy.cfg"], /server cp-1 10.0.0.11:6443/);
    assert.doesNotMatch(withoutSecrets(resources), new RegExp(`PRIVATE KEY|hunter2|${btoa("pull:hunter2")}`));
  });

  test(`the hosts of a ${kind} pool get neither the CA's key nor the control plane's login`, async () => {
    const commands = Object.values((await recordPool(args)).sent);
    assert.ok(commands.some(({ stdin }) => unpacked(stdin).includes("podLogsDir: /var/log/pods\n")));
    // The commands that are left from format 1 dial nothing.
    for (const { name, stdin, connection } of commands.filter(({ stdin }) => stdin)) {
      assert.doesNotMatch(unpacked(stdin), /of the CA|OPENSSH/);
      assert.equal(Boolean(connection.privateKey), !name.includes("t-1"));
    }
  });
}

test("a pool in the cluster's own stack waits for its API", async () => {
  const { waitsFor } = await record(() =>
    valueOf(new NodePool("team", { cluster: new Cluster("c", SMALLEST).poolAccess, nodes: NODES }).ready),
  );
  assert.ok(waitsFor("team/workers/stage", "c/objects"));
});

test("a pool has the same resources while its cluster is unknown", async () => {
  const namesWith = async (cluster) => {
    const { resources } = await record(() => void new NodePool("team", { cluster: cluster(), nodes: NODES }), true);
    return resources
      .map(({ name }) => name)
      .filter((name) => name.startsWith("team"))
      .sort();
  };
  assert.deepEqual(await namesWith(() => pulumi.output(pulumi.unknown)), await namesWith(() => POOL_ACCESS));
});
