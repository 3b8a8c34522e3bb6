import type { ClusterArgs } from "kubestrap";

export const settings: ClusterArgs = {
  kubernetesVersion: "1.37.3",
  ssh: { user: "ops" },
  nodes: {
    "cp-1": { role: "control-plane", address: "10.0.0.11" },
    "w-1": { role: "worker", address: "10.0.0.21", pool: "gpu", providerId: "example://w-1" },
  },
  externalCloudProvider: true,
  host: {
    files: { "/etc/motd": { content: "Managed by Pulumi.\n", mode: "0644" } },
    sysctls: { "vm.max_map_count": 262144 },
  },
  kubelet: {
    config: { kubeReserved: { cpu: "250m", memory: "512Mi" } },
    flags: { v: 2 },
    cloudConfig: "[Global]\nregion = north\n",
  },
  pools: {
    gpu: {
      taints: [{ key: "gpu", effect: "NoSchedule" }],
      kubelet: {
        config: { cpuManagerPolicy: "static" },
        image: "registry.example.com/kubelet:v1.37.3",
        extraMounts: [{ source: "/mnt/disks" }],
        env: { GOMAXPROCS: "4" },
      },
      containerd: { runtimes: { nvidia: { options: { BinaryName: "nvidia-container-runtime" } } } },
    },
  },
  apiServer: {
    admission: [{ name: "PodSecurity", configuration: { defaults: { enforce: "restricted" } } }],
    authentication: {
      jwt: [
        {
          issuer: { url: "https://login.example.com", audiences: ["kubernetes"] },
          claimMappings: { username: { claim: "email", prefix: "oidc:" } },
        },
      ],
    },
    // A document may be pasted as it is.
    auditPolicy: `
      apiVersion: audit.k8s.io/v1
      kind: Policy
      rules:
        - level: Metadata
          verbs: [create, update, patch, delete]`,
    podPatch: { spec: { containers: [{ name: "kube-apiserver", resources: { requests: { memory: "1Gi" } } }] } },
  },
  controllerManager: { flags: { "terminated-pod-gc-threshold": 500 } },
  scheduler: {
    config: {
      profiles: [
        { schedulerName: "default-scheduler" },
        {
          schedulerName: "packer",
          pluginConfig: [{ name: "NodeResourcesFit", args: { scoringStrategy: { type: "MostAllocated" } } }],
        },
      ],
    },
  },
  etcd: {
    flags: { "quota-backend-bytes": 8 * 2 ** 30 },
    backup: {
      schedule: "hourly",
      uploadScript: 'curl --fail --silent --show-error --upload-file "$1" "$STORE/"',
      env: { STORE: "https://backups.example.com/etcd" },
    },
  },
  encryption: { resources: ["configmaps"] },
  network: { coreDns: { replicas: 3 } },
  manifests: {
    nvidia: "{ apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: nvidia }, handler: nvidia }",
  },
};
