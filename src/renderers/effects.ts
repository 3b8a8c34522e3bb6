// What depends on which argument, so that one which is unknown in a preview hides nothing else.
import * as paths from "../spec/host-paths";

/** An argument's path, without the node or pool that it is set in. */
export type ArgumentPath = string[];

export interface Effect {
  /** Files that it may change, where they exist. */
  changes: string[];
  /** A file that may not exist without it. */
  makes?: string;
  mayDrain?: boolean;
}

const kubeletFile = (name: string): string => `${paths.KUBELET_FILES}/${name}`;

// Keys and certificates reach files as references, which are unknown on their own.
const NOT_ON_HOSTS = [
  ...["ssh", "labels", "annotations", "manifests", "deleteWithData", "rollout", "repair", "skipChecks"],
  ...["clusterName", "endpoint", "instanceId", "pki"],
];
const ADDONS: Record<string, string> = { kubeProxy: "kube-proxy", flannel: "kube-flannel", coreDns: "coredns" };
const ADDON_SETTINGS = ["config", "podPatch", "replicas"];

const PODS: Record<string, paths.PodName> = {
  apiServer: "kube-apiserver",
  controllerManager: "kube-controller-manager",
  scheduler: "kube-scheduler",
};

const DOCUMENTS: Record<string, string> = {
  admission: "admission.yaml",
  auditPolicy: "audit-policy.yaml",
  authentication: "authentication.yaml",
  authorization: "authorization.yaml",
  config: "config.yaml",
};

export const CONTROL_PLANE_ARGUMENTS = [
  ...Object.keys(PODS),
  "etcd",
  "encryption",
  "scheduleOnControlPlanes",
  "virtualIp",
];

const changing = (...changes: string[]): Effect => ({ changes });

function ofPod(pod: paths.PodName, [field, name]: ArgumentPath): Effect | undefined {
  const manifest = `${paths.MANIFESTS}/${pod}.yaml`;
  const own = (file: string): string => `${paths.KUBERNETES}/${pod}/${file}`;
  if (field === "extraSans") return changing();
  if (field === "files") return name ? { changes: [manifest], makes: `${paths.usersFilesOf(pod)}/${name}` } : undefined;
  if (field && DOCUMENTS[field]) return { changes: [manifest], makes: own(DOCUMENTS[field]) };
  // The scheduler's lease follows a flag.
  return field ? changing(manifest, ...(field === "flags" ? [own("config.yaml")] : [])) : undefined;
}

function ofKubelet([field, name = "cpu"]: ArgumentPath): Effect | undefined {
  const mayDrain = /(cpu|memory)-?manager|reserved-?(memory|cpus|SystemCPUs)|^cpu$/i.test(name);
  const managers = mayDrain ? [kubeletFile("environment.env")] : [];
  if (field === "config") return { changes: [paths.KUBELET_CONFIG, paths.KUBELET_LOG_FILTER, ...managers], mayDrain };
  if (field === "flags") return { changes: [kubeletFile("flags.env"), ...managers], mayDrain };
  if (field === "env") return changing(kubeletFile("environment.env"), kubeletFile("container-variables"));
  if (field === "cloudConfig") return { changes: [kubeletFile("flags.env")], makes: paths.CLOUD_CONFIG };
  return field === "extraMounts" ? changing(kubeletFile("container.env")) : undefined;
}

function ofEtcd([field, name = ""]: ArgumentPath): Effect | undefined {
  if (field === "flags") return changing(`${paths.ETCD_FILES}/flags.env`);
  if (field === "restore") return changing();
  const ofBackup: Record<string, Effect> = {
    schedule: changing(paths.BACKUP_TIMER),
    keep: changing(paths.BACKUP_SETTINGS),
    directory: changing(paths.BACKUP_SETTINGS),
    env: changing(paths.UPLOAD_ENVIRONMENT),
    uploadScript: { changes: [], makes: paths.UPLOAD_SCRIPT },
  };
  return ofBackup[name];
}

function ofHost([field, name, part]: ArgumentPath): Effect | undefined {
  if (field === "sysctls") return changing(paths.SYSCTLS_FILE);
  if (field === "kernelModules") return changing(paths.MODULES_FILE);
  if (field === "staticPods" && name) return { changes: [], makes: `${paths.MANIFESTS}/${name}.yaml` };
  return field === "files" && name && part !== "restarts" ? { changes: [], makes: name } : undefined;
}

const isAddonSetting = ([argument, addon = "", field = ""]: ArgumentPath): boolean =>
  argument === "network" && addon in ADDONS && ADDON_SETTINGS.includes(field);

/** Nothing, if it may affect any file, or decides which files there are. */
export function effectOnFiles(path: ArgumentPath): Effect | undefined {
  const [argument = "", ...rest] = path;
  if (/^network (mtu|flannel config)\b/.test(path.join(" "))) return changing(paths.CNI_TEMPLATE);
  if (NOT_ON_HOSTS.includes(argument) || isAddonSetting(path)) return changing();
  if (PODS[argument]) return ofPod(PODS[argument], rest);
  const etcdFlags = `${paths.ETCD_FILES}/flags.env`;
  const apiServer = `${paths.MANIFESTS}/kube-apiserver.yaml`;
  const effects: Record<string, Effect | undefined> = {
    address: changing(etcdFlags, apiServer, kubeletFile("flags.env")),
    secondaryAddress: changing(kubeletFile("flags.env")),
    providerId: changing(paths.KUBELET_CONFIG),
    taints: changing(kubeletFile("registration.env")),
    scheduleOnControlPlanes: changing(kubeletFile("registration.env")),
    etcd: ofEtcd(rest),
    encryption: changing(paths.ENCRYPTION_CONFIG),
    containerd: ["config", "runtimes", "defaultRuntime"].includes(rest[0]!)
      ? changing(paths.CONTAINERD_CONFIG, kubeletFile("container.env"))
      : undefined,
    kubelet: ofKubelet(rest),
    host: ofHost(rest),
  };
  return effects[argument];
}

/** How the names of the cluster objects that it may change begin. Nothing, if it may affect any. */
export function effectOnObjects(path: ArgumentPath, pool?: string): string[] | undefined {
  const [argument = "", field = "config"] = path;
  if (isAddonSetting(path)) return [ADDONS[field]!];
  if (argument === "network" && field === "mtu") return [ADDONS.flannel!];
  if (argument === "kubelet") return field === "config" ? [`kubelet-config-${pool ? `${pool}-` : ""}`] : [];
  return ["kubernetesVersion", "network", "artifacts"].includes(argument) ? undefined : [];
}
