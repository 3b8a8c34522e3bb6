// The layout of a host. Hosts that are already set up depend on these staying as they are.
import { API_PORT } from "./addresses";

export const STATE = "/var/lib/kubestrap";
export const BIN = `${STATE}/bin`;
export const CNI_BIN = `${STATE}/cni`;
export const RESOLVER = `${STATE}/resolv.conf`;
export const PROGRAM_VERSION = `${STATE}/program.version`;
export const RESERVATION = `${STATE}/reservation.env`;
export const ETCD_MEMBERSHIP = `${STATE}/etcd-membership.env`;

/** Where downloads may be kept. The second is for Container-Optimized OS, whose /opt is read-only. */
export const BIN_DIRS = ["/opt/kubestrap", "/home/kubernetes/bin/kubestrap"];

export const UNITS = "/etc/systemd/system";
export const ACCOUNTS = "/etc/sysusers.d/kubestrap.conf";
export const MODULES_FILE = "/etc/modules-load.d/kubestrap.conf";
/** Sorts after 99-sysctl.conf, where hardened images turn forwarding off. */
export const SYSCTLS_FILE = "/etc/sysctl.d/zz-kubestrap.conf";
export const SEARCH_PATH = `${BIN}:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin`;

export const CONTAINERD_OVERRIDE = `${UNITS}/containerd.service.d/zz-kubestrap.conf`;
export const CONTAINERD_SOCKET = "/run/containerd/containerd.sock";
export const CNI_TEMPLATE = "/etc/containerd/cni.template";
export const CONTAINERD_CONFIG = "/etc/containerd/config.toml";
export const CONTAINERD_ENVIRONMENT = "/etc/containerd/kubestrap.env";
export const TRUSTED_CAS = "/etc/containerd/kubestrap-cas";
export const REGISTRIES = "/etc/containerd/certs.d";
export const REGISTRY_CA = "kubestrap-ca.crt";
/** Last on containerd's PATH. Not in `BIN`, as /var may forbid scripts. */
export const BORROWED_TOOLS = "/etc/containerd/kubestrap-tools";
export const FIREWALLD_POLICY = "/etc/firewalld/policies/kubestrap-pods.xml";
export const CNI_CONFIGS = "/etc/cni/net.d";

export const KUBERNETES = "/etc/kubernetes";
export const MANIFESTS = `${KUBERNETES}/manifests`;
export const CA_BUNDLE = `${KUBERNETES}/pki/ca.crt`;
export const ADMIN_KUBECONFIG = `${KUBERNETES}/admin.conf`;
export const ENCRYPTION_CONFIG = `${KUBERNETES}/kube-apiserver/encryption.yaml`;
/** The active Kubernetes CA's certificate and key, without their endings. */
export const ISSUER = `${KUBERNETES}/kube-controller-manager/issuer`;

export const CLOUD_CONFIG = `${KUBERNETES}/cloud.config`;
export const API_LOGS = "/var/log/kube-apiserver";

export const ETCD_FILES = `${KUBERNETES}/etcd`;
export const ETCD_DATA = "/var/lib/etcd";

export const BACKUP_UNIT = "kubestrap-etcd-backup";
export const BACKUP_SERVICE = `${UNITS}/${BACKUP_UNIT}.service`;
export const BACKUP_TIMER = `${UNITS}/${BACKUP_UNIT}.timer`;
export const BACKUP_AT_BOOT = `${UNITS}/timers.target.d/${BACKUP_UNIT}.conf`;
export const BACKUP_FILES = `${KUBERNETES}/etcd-backup`;
export const BACKUP_SETTINGS = `${BACKUP_FILES}/settings.env`;
export const UPLOAD_SCRIPT = `${BACKUP_FILES}/upload`;
export const UPLOAD_ENVIRONMENT = `${BACKUP_FILES}/upload.env`;
export const BACKUPS = `${STATE}/backups`;

export const VIP_UNIT = "kubestrap-vip";
export const VIP_SERVICE = `${UNITS}/${VIP_UNIT}.service`;
export const VIP_WITH_KUBELET = `${UNITS}/kubelet.service.d/${VIP_UNIT}.conf`;
export const VIP_CONFIG = `${KUBERNETES}/${VIP_UNIT}.conf`;

export const SWAP_OFF = `${UNITS}/kubelet.service.d/kubestrap-swap.conf`;
export const KUBELET_FILES = `${KUBERNETES}/kubelet`;
export const KUBELET_LOG_FILTER = `${KUBELET_FILES}/log-filter.sed`;
export const KUBELET_DATA = "/var/lib/kubelet";
export const KUBELET_CONFIG = `${KUBELET_DATA}/config.yaml`;
export const KUBELET_CERTIFICATE = `${KUBELET_DATA}/pki/kubelet-client-current.pem`;
export const KUBELET_KUBECONFIG = `${KUBERNETES}/kubelet.conf`;
export const BOOTSTRAP_KUBECONFIG = `${KUBERNETES}/bootstrap-kubelet.conf`;

/** The kubelet makes these for add-ons' pods, and the host program sees by them that it has work. */
export const POLICIES_MARK = "/run/kubestrap-network-policies";
export const METRICS_FILES = "/run/kubestrap-metrics";

/** The API on every node: the API server itself on a control plane, and HAProxy on a worker. */
export const LOCAL_API = `https://127.0.0.1:${API_PORT}`;

/** From a range that neither systemd nor the distributions hand out. */
export const POD_UIDS = {
  "kube-apiserver": 60901,
  "kube-controller-manager": 60902,
  "kube-scheduler": 60903,
  "kube-api-proxy": 60904,
};

export const METRICS_UID = 60905;

export type PodName = keyof typeof POD_UIDS;

/** In a control-plane pod's directory, by the argument that gives each. */
export const DOCUMENT_FILES = {
  admission: "admission.yaml",
  auditPolicy: "audit-policy.yaml",
  authentication: "authentication.yaml",
  authorization: "authorization.yaml",
  config: "config.yaml",
};

/** Apart from our own files, so that no later release can take a name that a user chose. */
export function usersFilesOf(component: PodName): string {
  return `${KUBERNETES}/${component}/files`;
}

/** What `STATE` is to a node. */
export function serviceState(name: string): string {
  return `${STATE}-${name}`;
}

export function serviceBin(name: string): string {
  return `${serviceState(name)}/bin`;
}
