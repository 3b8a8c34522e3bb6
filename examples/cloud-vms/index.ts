import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Cluster } from "kubestrap";
import { balancer, balancing, bastion, network, node } from "./machines";

const cluster = new Cluster(
  "cloud",
  {
    kubernetesVersion: "1.37.3",
    ssh: { bastion: { host: bastion.ipv4Address } },
    nodes: {
      "cp-1": node("cp-1", "control-plane", "10.0.0.11"),
      "cp-2": node("cp-2", "control-plane", "10.0.0.12"),
      "cp-3": node("cp-3", "control-plane", "10.0.0.13"),
      "w-1": node("w-1", "worker", "10.0.0.21"),
    },
    endpoint: balancer.ipv4,
    externalCloudProvider: true,
    network: { flannel: { enabled: false }, kubeProxy: { enabled: false } },
  },
  { dependsOn: balancing },
);

// The provider works as soon as the API serves. The nodes are not Ready until Cilium runs.
const options = { provider: cluster.provider };
const namespace = "kube-system";

const cilium = new k8s.helm.v3.Release(
  "cilium",
  {
    ...{ name: "cilium", namespace, chart: "cilium", version: "1.18.4" },
    repositoryOpts: { repo: "https://helm.cilium.io" },
    values: {
      ipam: { mode: "kubernetes" },
      kubeProxyReplacement: true,
      // Every node has the API on loopback.
      k8sServiceHost: "127.0.0.1",
      k8sServicePort: 6443,
    },
  },
  options,
);

const credentials = new k8s.core.v1.Secret(
  "hcloud",
  {
    metadata: { name: "hcloud", namespace },
    stringData: { token: new pulumi.Config("hcloud").requireSecret("token"), network: network.id },
  },
  options,
);

new k8s.helm.v3.Release(
  "cloud-controller",
  {
    ...{ namespace, chart: "hcloud-cloud-controller-manager", version: "1.28.0" },
    repositoryOpts: { repo: "https://charts.hetzner.cloud" },
    // It must know the private addresses, and leave routing to Cilium.
    values: { networking: { enabled: true }, env: { HCLOUD_NETWORK_ROUTES_ENABLED: { value: "false" } } },
  },
  { ...options, dependsOn: [cilium, credentials] },
);

export const kubeconfig = cluster.kubeconfig;
