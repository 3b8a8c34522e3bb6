import assert from "node:assert/strict";
import { test } from "node:test";
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { Cluster, ClusterPki, HostService, NodePool } from "../../src";
import { POOL_ACCESS, SMALLEST, worker } from "../fixtures";
import { record, valueOf } from "./record";

const SERVICE = { ssh: { host: "10.0.0.30" }, unit: "[Service]\nExecStart=/bin/sleep inf" };
const COMPONENTS = {
  Cluster: (opts) => new Cluster("c", SMALLEST, opts).ready,
  ClusterPki: (opts) => new ClusterPki("c", { nodes: SMALLEST.nodes }, opts).kubeconfig,
  HostService: (opts) => new HostService("c", SERVICE, opts).ready,
  NodePool: (opts) => new NodePool("c", { cluster: POOL_ACCESS, addressRanges: ["10.0.1.0/24"] }, opts).userData,
};

const withinComponent = ({ resources }) => resources.filter(({ name }) => /^c(\/|$)/.test(name));
const custom = (recorded) => withinComponent(recorded).filter(({ type }) => !type.startsWith("kubestrap:"));

for (const [kind, construct] of Object.entries(COMPONENTS)) {
  test(`${kind} passes on its parent, dependencies, protection and providers`, async () => {
    const recorded = await record(() => {
      const parent = new pulumi.ComponentResource("site:index:Site", "site");
      const providers = [new command.Provider("own"), new tls.Provider("own")];
      return valueOf(construct({ parent, dependsOn: new command.local.Command("vm"), protect: true, providers }));
    });
    const component = recorded.find(kind, "c");
    assert.deepEqual([component.parent, component.after], ["site", ["vm"]]);
    assert.ok(recorded.find("PrivateKey", "c/seed").protect);
    assert.equal(withinComponent(recorded)[0], component);
    assert.deepEqual(
      custom(recorded).filter(({ inputs, protect, provider }) => (inputs.delete && !protect) || provider !== "own"),
      [],
    );
  });

  test(`${kind} can be made under mocks that only echo their inputs`, async () => {
    await pulumi.runtime.setMocks({
      newResource: ({ name, inputs }) => ({ id: name, state: inputs }),
      call: () => ({}),
    });
    assert.ok(await valueOf(construct()));
    await pulumi.runtime.waitForRPCs();
  });
}

test("the first command waits for a host that another resource describes", async () => {
  const address = pulumi.output("10.0.0.21");
  const { sent } = await record(() => valueOf(new Cluster("c", { ...SMALLEST, ...worker({ address }) }).ready));
  const limitOf = (name) => sent[name].connection.dialErrorLimit;
  assert.deepEqual(["c/w-1/stage", "c/w-1/join", "c/cp-1/stage"].map(limitOf), [68, 10, undefined]);
});
