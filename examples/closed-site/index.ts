import * as pulumi from "@pulumi/pulumi";
import { Cluster } from "kubestrap";

const config = new pulumi.Config();
const siteCa = config.require("siteCa");

// Copy there what `npx kubestrap artifacts 1.37.3` lists.
const REGISTRY = "registry.site.example";
const mirrored = { mirrors: [`https://${REGISTRY}`] };

const cluster = new Cluster("site", {
  kubernetesVersion: "1.37.3",
  ssh: { user: "ops", sudoPassword: config.requireSecret("sudoPassword") },
  nodes: {
    "cp-1": { role: "control-plane", address: "10.0.0.11", ssh: { hostKey: config.require("controlPlaneHostKey") } },
    "w-1": { role: "worker", address: "10.0.0.21", ssh: { hostKey: config.require("workerHostKey") } },
  },
  artifacts: { mirror: "https://files.example.com/kubernetes" },
  host: { trustedCas: [siteCa], proxy: { http: "http://proxy.site.example:3128", noProxy: [".site.example"] } },
  containerd: {
    registries: {
      [REGISTRY]: { username: "cluster", password: config.requireSecret("registryPassword") },
      "docker.io": mirrored,
      "ghcr.io": mirrored,
      "registry.k8s.io": mirrored,
    },
  },
});

export const kubeconfig = cluster.kubeconfig;
