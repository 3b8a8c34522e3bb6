// What becomes of a field that a user sets in each document.
import * as paths from "../host-paths";
import { isMap } from "../parse/combinators";
import { type DocumentRules, type FieldPolicy, isBlank, OURS, plainPath } from "../parse/documents";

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
  needless: { cgroupRoot: (value) => value === "/", healthzBindAddress: (value) => value === "localhost" },
};

export const CRI_RUNTIME = "io.containerd.cri.v1.runtime";
export const CRI_IMAGES = "io.containerd.cri.v1.images";

const CNI = `plugins/${CRI_RUNTIME}/cni`;

/** The kubelet and the runtime must use the same cgroup driver. */
export const RUNC_RUNTIME = { runtime_type: "io.containerd.runc.v2", options: { SystemdCgroup: true } };

/** As `containerd config default` prints it, or with the one edit that every guide asks for. */
function isPlainRunc(runtime: unknown): boolean {
  if (!isMap(runtime)) return false;
  const { runtime_type: type = RUNC_RUNTIME.runtime_type, sandboxer = "podsandbox", options = {}, ...rest } = runtime;
  const others = [...Object.values(rest), ...Object.values({ ...(options as object), SystemdCgroup: false })];
  return (
    type === RUNC_RUNTIME.runtime_type &&
    sandboxer === "podsandbox" &&
    others.every((value) => !value || isBlank(value))
  );
}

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
    [`${CNI}/bin_dir`]: "use bin_dirs, which is a list",
    "plugins/io.containerd.server.v1.grpc/address": OURS,
  },
  needless: {
    // It only moved the servers' settings, which containerd takes in either place.
    version: (value) => value === 4,
    "plugins/io.containerd.server.v1.grpc/address": (value) => plainPath(value) === paths.CONTAINERD_SOCKET,
    [`plugins/${CRI_IMAGES}/registry/config_path`]: (value) => value === `${paths.REGISTRIES}:/etc/docker/certs.d`,
    [`plugins/${CRI_IMAGES}/pinned_images/sandbox`]: (value) => /^registry\.k8s\.io\/pause:[\d.]+$/.test(String(value)),
    [`plugins/${CRI_RUNTIME}/containerd/default_runtime_name`]: (value) => value === "runc",
    [`plugins/${CRI_RUNTIME}/containerd/runtimes/runc`]: isPlainRunc,
    [`${CNI}/bin_dir`]: (value) => plainPath(value) === "/opt/cni/bin",
    [`${CNI}/bin_dirs`]: (value) => String(value) === "/opt/cni/bin",
    [`${CNI}/conf_dir`]: (value) => isBlank(value) || plainPath(value) === paths.CNI_CONFIGS,
    [`${CNI}/conf_template`]: isBlank,
  },
};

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
  needless: { healthzBindAddress: (value) => value === "0.0.0.0" },
};

export const POD: DocumentRules = { type: "Pod" };
