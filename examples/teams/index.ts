import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
import { NodePool } from "kubestrap";

// That stack has: export const poolAccess = cluster.poolAccess;
const cluster = new pulumi.StackReference("organization/platform/prod").requireOutput("poolAccess");

// Hosts that this stack logs in to.
const databases = new NodePool("databases", {
  cluster,
  ssh: { user: "data" },
  nodes: { "db-1": { address: "10.0.1.11" }, "db-2": { address: "10.0.1.12" } },
  taints: [{ key: "team", value: "data", effect: "NoSchedule" }],
});

// Hosts that come and go. They join by themselves, and take changes through their Nodes.
const batch = new NodePool("batch", {
  cluster,
  addressRanges: ["10.0.2.0/24"],
  labels: { workload: "batch" },
  kubelet: { config: { maxPods: 50 } },
});

// An autoscaling group's launch template takes it in the same way.
new hcloud.Server("batch-1", {
  serverType: "cpx32",
  image: "debian-13",
  networks: [{ networkId: new pulumi.Config().requireNumber("networkId"), ip: "10.0.2.11" }],
  userData: batch.userData,
});

export const nodes = databases.nodes;
export const runUpBefore = batch.expiresAt;
