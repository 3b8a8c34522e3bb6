import * as pulumi from "@pulumi/pulumi";
import { Cluster } from "kubestrap";

const cluster = new Cluster("home", {
  kubernetesVersion: "1.37.3",
  // The key is in your SSH agent.
  ssh: { user: "ops", sudoPassword: new pulumi.Config().requireSecret("sudoPassword") },
  nodes: {
    // Start with one, and add the others in any later `up`. Each needs keepalived from its distribution.
    "nuc-1": { role: "control-plane", address: "192.168.1.11" },
    "nuc-2": { role: "control-plane", address: "192.168.1.12" },
    "nuc-3": { role: "control-plane", address: "192.168.1.13" },
    // Each host chooses the downloads for its own architecture.
    "pi-1": { role: "worker", address: "192.168.1.21", pool: "pi" },
    "pi-2": { role: "worker", address: "192.168.1.22", pool: "pi" },
  },
  // Swap would wear out their cards.
  pools: { pi: { host: { swap: "disable" } } },
  scheduleOnControlPlanes: true,
  // Outside the router's DHCP range. The kubeconfig names it.
  virtualIp: { address: "192.168.1.10" },
});

export const kubeconfig = cluster.kubeconfig;
