import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Cluster } from "kubestrap";

// pulumi config set --secret sshKey < ~/.ssh/id_ed25519
const privateKey = new pulumi.Config().requireSecret("sshKey");

const cluster = new Cluster("prod", {
  kubernetesVersion: "1.37.3",
  ssh: { user: "ops", privateKey },
  nodes: {
    "cp-1": { role: "control-plane", address: "10.0.0.11" },
    "cp-2": { role: "control-plane", address: "10.0.0.12" },
    "cp-3": { role: "control-plane", address: "10.0.0.13" },
    "w-1": { role: "worker", address: "10.0.0.21" },
    "w-2": { role: "worker", address: "10.0.0.22", pool: "batch", labels: { disk: "ssd" } },
  },
  pools: { batch: { kubelet: { config: { maxPods: 200 } } } },
  kubelet: { config: { serializeImagePulls: false }, flags: { v: "2" } },
  apiServer: { auditPolicy: { rules: [{ level: "Metadata" }] } },
  scheduler: { config: { percentageOfNodesToScore: 50 } },
  network: { podCidrs: ["10.244.0.0/16"], serviceCidrs: ["10.96.0.0/12"] },
});

new k8s.core.v1.Namespace("app", {}, { provider: cluster.provider });

export const kubeconfig = cluster.kubeconfig;
