import { Cluster } from "kubestrap";

const common = { kubernetesVersion: "1.37.3", ssh: { user: "ops" } };

const both = new Cluster("both", {
  ...common,
  network: { podCidrs: ["10.244.0.0/16", "fd00:244::/56"], serviceCidrs: ["10.96.0.0/12", "fd00:96::/112"] },
  nodes: {
    "cp-1": { role: "control-plane", address: "10.0.0.11", secondaryAddress: "2001:db8::11" },
    "w-1": { role: "worker", address: "10.0.0.21", secondaryAddress: "2001:db8::21" },
  },
});

const ipv6 = new Cluster("ipv6", {
  ...common,
  network: { podCidrs: ["fd00:245::/56"], serviceCidrs: ["fd00:97::/112"] },
  nodes: {
    "cp-1": { role: "control-plane", address: "2001:db8:1::11" },
    "w-1": { role: "worker", address: "2001:db8:1::21" },
  },
  // Not every upstream server has an IPv6 address.
  artifacts: { mirror: "https://files.example.com/kubernetes", imageRegistry: "registry.example.com/kubernetes" },
});

export const kubeconfigs = { both: both.kubeconfig, ipv6: ipv6.kubeconfig };
