import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Cluster } from "kubestrap";

export const { kubeconfig } = new Cluster("prod", {
  kubernetesVersion: "1.37.3",
  ssh: { user: "ops" },
  nodes: {
    "cp-1": { role: "control-plane", address: "10.0.0.11" },
    "w-1": { role: "worker", address: "10.0.0.21" },
  },
  manifests: { web: readFileSync(join(__dirname, "web.yaml"), "utf8") },
});

// Any node answers. Point your load balancer, or your router's forwarded port, at them all.
export const url = "http://10.0.0.21:30080";
