import { Cluster, type PoolArgs } from "kubestrap";

const gpu: PoolArgs = {
  taints: [{ key: "nvidia.com/gpu", effect: "NoSchedule" }],
  labels: { accelerator: "nvidia" },
  kubelet: { config: { systemReserved: { cpu: "1", memory: "2Gi" }, kubeReserved: { cpu: "500m", memory: "1Gi" } } },
};

// A pod that names this class lands on those nodes, and tolerates their taint.
const runtimeClass = `
  apiVersion: node.k8s.io/v1
  kind: RuntimeClass
  metadata: { name: nvidia }
  handler: nvidia
  scheduling:
    nodeSelector: { accelerator: nvidia }
    tolerations: [{ key: nvidia.com/gpu, operator: Exists }]`;

const cluster = new Cluster("training", {
  kubernetesVersion: "1.37.3",
  ssh: { user: "ops" },
  nodes: {
    "cp-1": { role: "control-plane", address: "10.0.0.11" },
    "gpu-1": { role: "worker", address: "10.0.0.31", pool: "gpu" },
    "appliance-1": { role: "worker", address: "10.0.0.41", pool: "appliance" },
  },
  pools: {
    // The hosts have the driver and the container toolkit.
    gpu: { ...gpu, containerd: { runtimes: { nvidia: { options: { BinaryName: "nvidia-container-runtime" } } } } },
    // Their maker has set up containerd, with a runtime of the same name.
    appliance: { ...gpu, containerd: { managed: false } },
  },
  manifests: { runtimeClass },
});

export const kubeconfig = cluster.kubeconfig;
