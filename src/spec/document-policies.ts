// What becomes of a field that a user sets in each document.
import { type DocumentRules, type FieldPolicy, OURS } from "./documents";
import * as paths from "./paths";

export const KUBELET_HEALTH_PORT = 10248;
export const KUBELET_PORT = 10250;
export const KUBE_PROXY_HEALTH_PORT = 10256;

export const KUBELET_CONFIG: DocumentRules = {
  type: "KubeletConfiguration",
  forced: {
    authentication: {
      anonymous: { enabled: false },
      webhook: { enabled: true },
      x509: { clientCAFile: paths.CA_BUNDLE },
    },
    authorization: { mode: "Webhook" },
    cgroupDriver: "systemd",
    cgroupsPerQOS: true,
    containerRuntimeEndpoint: `unix://${paths.CONTAINERD_SOCKET}`,
    enableServer: true,
    healthzBindAddress: "127.0.0.1",
    healthzPort: KUBELET_HEALTH_PORT,
    podLogsDir: "/var/log/pods",
    port: KUBELET_PORT,
    registerNode: true,
    rotateCertificates: true,
    serverTLSBootstrap: false,
    staticPodPath: paths.MANIFESTS,
    tlsCertFile: `${paths.KUBELET_FILES}/server.crt`,
    tlsPrivateKeyFile: `${paths.KUBELET_FILES}/server.key`,
  },
  reserved: { cgroupRoot: OURS, providerID: "use the node's providerId", registerWithTaints: "use the node's taints" },
};

export const CRI_RUNTIME = "io.containerd.cri.v1.runtime";
export const CRI_IMAGES = "io.containerd.cri.v1.images";

export const CONTAINERD_CONFIG: FieldPolicy = {
  forced: {
    version: 3,
    imports: ["/etc/containerd/conf.d/*.toml"],
    // Otherwise a bad setting leaves containerd running, but of no use to the kubelet.
    required_plugins: ["io.containerd.grpc.v1.cri"],
    state: "/run/containerd",
    grpc: { address: paths.CONTAINERD_SOCKET },
    plugins: { [CRI_IMAGES]: { registry: { config_path: paths.REGISTRIES } } },
  },
  reserved: {
    [`plugins/${CRI_IMAGES}/registry/mirrors`]: "use containerd.registries, or host.files for a hosts.toml",
    [`plugins/${CRI_IMAGES}/pinned_images/sandbox`]: "use artifacts.images.pause",
    [`plugins/${CRI_RUNTIME}/containerd/runtimes`]: "use containerd.runtimes",
    [`plugins/${CRI_RUNTIME}/containerd/default_runtime_name`]: "use containerd.defaultRuntime",
    // Version 2 had these here, where version 3 silently ignores them.
    "plugins/io.containerd.grpc.v1.cri/containerd": "use containerd.runtimes",
    "plugins/io.containerd.grpc.v1.cri/registry": "use containerd.registries",
    "plugins/io.containerd.grpc.v1.cri/sandbox_image": "use artifacts.images.pause",
    "plugins/io.containerd.grpc.v1.cri/cni": `move it under ${CRI_RUNTIME}`,
  },
};

/** The kubelet and the runtime must use the same cgroup driver. */
export const RUNC_RUNTIME = { runtime_type: "io.containerd.runc.v2", options: { SystemdCgroup: true } };

export const AUDIT_POLICY: DocumentRules = { type: "AuditPolicy", kind: "Policy" };

/** Health checks are anonymous. */
export const AUTHENTICATION: DocumentRules = {
  type: "AuthenticationConfiguration",
  forced: { anonymous: { enabled: true } },
};

export const AUTHORIZATION: DocumentRules = { type: "AuthorizationConfiguration" };

const WEBHOOK = { type: "WebhookAdmissionConfiguration" };

/** The admission plugins whose settings have a Go type. */
export const ADMISSION_PLUGINS: Record<string, DocumentRules> = {
  EventRateLimit: { type: "EventRateLimitConfiguration", kind: "Configuration" },
  ImagePolicyWebhook: { type: "ImagePolicyWebhookConfiguration" },
  MutatingAdmissionWebhook: WEBHOOK,
  PodSecurity: { type: "PodSecurityConfiguration" },
  PodTolerationRestriction: { type: "PodTolerationRestrictionConfiguration", kind: "Configuration" },
  ResourceQuota: { type: "ResourceQuotaConfiguration" },
  ValidatingAdmissionWebhook: WEBHOOK,
};

export const SCHEDULER_CONFIG: DocumentRules = {
  type: "KubeSchedulerConfiguration",
  forced: { leaderElection: { leaderElect: true } },
};

export const KUBE_PROXY_CONFIG: DocumentRules = {
  type: "KubeProxyConfiguration",
  forced: { healthzBindAddress: `0.0.0.0:${KUBE_PROXY_HEALTH_PORT}` },
  reserved: { hostnameOverride: OURS },
};

export const POD: DocumentRules = { type: "Pod" };
