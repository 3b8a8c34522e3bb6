// What becomes of a secret in each argument. A path is without its node or pool, and a HostService's is its own.
import { CRI_RUNTIME } from "../upstream/document-policies";

/** These end up only where root, or the one component that needs them, can read them. */
export const CLOSED = [
  "ssh",
  "clusterName|repair",
  "pki * keys * key",
  "encryption keyring",
  "host proxy",
  "host files * content",
  "files * content",
  "kubelet env|cloudConfig|config",
  "containerd config",
  "containerd registries * username|password",
  "apiServer|controllerManager|scheduler files",
  "apiServer admission|auditPolicy|authentication|authorization",
  "scheduler config",
  "etcd backup uploadScript|env",
  "etcd restore snapshot",
  "network coreDns|flannel config",
  "network * podPatch spec containers|initContainers * env * value",
  "metricsServer podPatch spec containers|initContainers * env * value",
  "artifacts mirror",
  "artifacts|host binaries * url",
  "binaries * url",
  "kubeletBinary|probe url",
];

/** The cluster cannot work without telling these. A secret is accepted, and stays out of state and diffs. */
export const PUBLIC = {
  "addresses and names": [
    "address|secondaryAddress|addressRanges|endpoint|virtualIp|providerId|instanceId|deleteWithData",
    "apiServer extraSans|serviceAccountIssuers",
    "apiServer admission * name",
    "network podCidrs|serviceCidrs|dnsDomain",
    "containerd registries * mirrors",
    "containerd defaultRuntime",
    "encryption resources",
    "host kernelModules",
  ],
  "versions, digests and images": [
    "kubernetesVersion",
    "artifacts images|imageRegistry",
    "kubelet image",
    "artifacts|host binaries * version|sha256|member",
    "binaries * version|sha256|member",
    "kubeletBinary version|sha256",
  ],
  certificates: ["pki * keys * certificate|chain", "host trustedCas", "containerd registries * ca"],
  "paths, modes and owners": [
    "host binDir",
    "binDir",
    "host files * mode|owner|restarts",
    "files * mode|owner",
    "kubelet extraMounts",
    "etcd backup directory",
  ],
  "kubestrap's own numbers and switches": [
    "rollout|skipChecks|timeoutSeconds|tokenValidityDays|scheduleOnControlPlanes|externalCloudProvider",
    "pki validityDays|renewBeforeDays",
    "host swap",
    "host maintenance reboot|timeoutSeconds",
    "taints * effect",
    "containerd managed",
    "containerd registries * insecure",
    "network * enabled|replicas",
    "metrics|metricsServer enabled",
    "network mtu",
    "etcd backup enabled|schedule|keep",
    "etcd restore force",
  ],
};

const IN_HOST_FILE = "put it in host.files";
const IN_POD = "would show in the pod's spec; put it in a container's env, which is kept in a Secret";
const IN_UNIT = "would show to every user in systemctl show; put it in another file, for EnvironmentFile= to name";

/** Each with where it would show, and what to do instead. The longest pattern that matches decides, of all three lists. */
export const EXPOSED: Record<string, string> = {
  "kubelet flags *": `would show in the process list; put it in kubelet.env, or in host.files for a flag to name`,
  "etcd flags *": `would show in the process list and etcd's log; ${IN_HOST_FILE}, owned by etcd, for a flag to name`,
  ...Object.fromEntries(
    ["apiServer", "controllerManager", "scheduler"].flatMap((option) => [
      [`${option} flags *`, `would show in the process list; put it in ${option}.files, for a flag to name`],
      [`${option} env *`, `would show in the mirror pod; put it in ${option}.files`],
      [`${option} podPatch`, `would show in the mirror pod; put it in ${option}.files`],
    ]),
  ),
  "host staticPods *": `would show in the mirror pod; ${IN_HOST_FILE}, and mount that`,
  "host sysctls *": `would be in a file that all can read; ${IN_HOST_FILE}, under /etc/sysctl.d`,
  "containerd runtimes *": `containerd would log it; ${IN_HOST_FILE}, for the runtime to read`,
  [`containerd config plugins ${CRI_RUNTIME}`]: `containerd would log it; ${IN_HOST_FILE}`,
  "containerd config root": "would show in the list of mounts; give a path that is no secret",
  "network kubeProxy config": "kube-proxy would serve it to every user of the host; put it in a variable in podPatch",
  "network * podPatch": IN_POD,
  "metricsServer podPatch": IN_POD,
  "labels|annotations *": "would show on the Node; put it in a Secret in manifests",
  "taints *": "would show on the Node; put it in a Secret in manifests",
  "manifests *": "would be in an object that is no Secret; give the Secrets an entry of their own, and refer to them",
  "rollout checkScript": `would show in errors, which quote its output; ${IN_HOST_FILE}, for the script to read`,
  "host maintenance id": "would show on the Node; give a name that is no secret",
  "host maintenance script": `would show in errors, which quote its output; ${IN_HOST_FILE}, for the script to read`,
  unit: IN_UNIT,
  "probe command": "would show in the process list; put it in a script in files, and run that",
};

/** For an argument that no list has. */
export const UNDECIDED = "kubestrap cannot keep it from others here; put it in a file";

export const UNIT_FILE = {
  path: /\/systemd\/(system|user)\b.*\.(conf|service|socket|timer|path|(auto)?mount|swap|slice|target)$/,
  reason: IN_UNIT,
};

export const OPEN_MODE = 'its mode lets every user read it; use "0600", with the owner that needs it';

export const EXPANDED_VARIABLE =
  "it names a variable, which a Secret's value cannot; give the secret a variable of its own";

/** `$$` stands for `$`. */
export function namesVariable(value: string): boolean {
  return /\$\([\w.-]+\)/.test(value.replaceAll("$$", ""));
}
