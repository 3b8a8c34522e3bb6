// What users may not set in each component's settings, because the cluster's working or its safety rests on it.
import { type DocumentRules, OURS } from "./documents";

function ours(...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, OURS]));
}

export const KUBELET_CONFIG = {
  header: { apiVersion: "kubelet.config.k8s.io/v1beta1", kind: "KubeletConfiguration" },
  reserved: {
    ...ours("authentication/anonymous", "authentication/x509", "authentication/webhook/enabled", "authorization/mode"),
    ...ours("tlsCertFile", "tlsPrivateKeyFile", "rotateCertificates", "serverTLSBootstrap", "registerNode"),
    ...ours("staticPodPath", "containerRuntimeEndpoint", "cgroupDriver", "cgroupRoot", "cgroupsPerQOS"),
    ...ours("healthzPort", "healthzBindAddress", "port"),
    registerWithTaints: "use the node's taints",
    clusterDomain: "use network.dnsDomain",
  },
} satisfies DocumentRules;

export const KUBELET_FLAGS: Record<string, string> = {
  ...ours("kubeconfig", "bootstrap-kubeconfig", "cert-dir", "root-dir", "register-node", "pod-manifest-path"),
  ...ours("anonymous-auth", "authentication-token-webhook", "authorization-mode", "client-ca-file"),
  ...ours("tls-cert-file", "tls-private-key-file", "rotate-certificates", "rotate-server-certificates"),
  ...ours("container-runtime-endpoint", "cgroup-driver", "cgroup-root", "cgroups-per-qos"),
  ...ours("healthz-port", "healthz-bind-address", "port"),
  config: "use kubelet.config",
  "config-dir": "use kubelet.config",
  "fail-cgroupv1": "use kubelet.config.failCgroupV1",
  "hostname-override": "the node's name is its key in nodes",
  "node-ip": "use the node's address",
  "node-labels": "use the node's labels",
  "register-with-taints": "use the node's taints",
  "cluster-domain": "use network.dnsDomain",
};

export const CONTAINERD_CONFIG: DocumentRules = {
  reserved: {
    ...ours("version", "state", "grpc/address", "required_plugins", "imports"),
    ...ours("plugins/io.containerd.cri.v1.runtime/containerd/runtimes/runc/options/SystemdCgroup"),
    "plugins/io.containerd.cri.v1.images/registry": "use containerd.registries",
    "plugins/io.containerd.cri.v1.images/pinned_images/sandbox": "use artifacts.images.pause",
  },
};

export const AUDIT_POLICY = { header: { apiVersion: "audit.k8s.io/v1", kind: "Policy" } } satisfies DocumentRules;

export const SCHEDULER_CONFIG = {
  header: { apiVersion: "kubescheduler.config.k8s.io/v1", kind: "KubeSchedulerConfiguration" },
  reserved: ours("clientConnection/kubeconfig", "leaderElection/leaderElect"),
} satisfies DocumentRules;

export const KUBE_PROXY_CONFIG = {
  header: { apiVersion: "kubeproxy.config.k8s.io/v1alpha1", kind: "KubeProxyConfiguration" },
  reserved: {
    ...ours("clientConnection/kubeconfig", "hostnameOverride", "healthzBindAddress"),
    clusterCIDR: "use network.podCidrs",
  },
} satisfies DocumentRules;
