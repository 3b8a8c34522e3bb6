// Where users may put files of their own on a host.
import * as paths from "../host-paths";
import { refine } from "./combinators";
import { absolutePath } from "./process";

export const UNITS = ["containerd", "etcd", "kubelet"];
export const PODS = Object.keys(paths.POD_UIDS) as paths.PodName[];

/** Files and directories that are not users' to write, each with what to do instead. */
const TAKEN: [string, string][] = [
  [paths.MANIFESTS, "use host.staticPods"],
  [paths.CLOUD_CONFIG, "use kubelet.cloudConfig"],
  [paths.CONTAINERD_CONFIG, "use containerd.config"],
  [paths.KUBELET_CONFIG, "use kubelet.config"],
  [paths.CONTAINERD_ENVIRONMENT, "use host.proxy"],
  [paths.TRUSTED_CAS, "use host.trustedCas"],
  ["/proc", "use host.sysctls"],
  [paths.SWAP_OFF, "use host.swap"],
  ...[paths.VIP_CONFIG, paths.VIP_SERVICE, paths.VIP_WITH_KUBELET].map((path): [string, string] => [
    path,
    "use virtualIp",
  ]),
  ...[paths.BACKUP_FILES, paths.BACKUP_TIMER, paths.BACKUP_AT_BOOT, paths.BACKUP_SERVICE].map(
    (path): [string, string] => [path, "use etcd.backup"],
  ),
  ...PODS.map((pod): [string, string] => [`${paths.KUBERNETES}/${pod}`, "use that component's files"]),
  ...UNITS.map((unit): [string, string] => [`${paths.UNITS}/${unit}.service`, `use a drop-in in ${unit}.service.d`]),
  ...[
    ...[
      paths.STATE,
      paths.ETCD_DATA,
      paths.ETCD_FILES,
      paths.KUBELET_FILES,
      `${paths.KUBERNETES}/pki`,
      `${paths.KUBELET_DATA}/pki`,
    ],
    ...[
      paths.ADMIN_KUBECONFIG,
      paths.KUBELET_KUBECONFIG,
      paths.BOOTSTRAP_KUBECONFIG,
      paths.CNI_TEMPLATE,
      paths.ACCOUNTS,
    ],
    ...[
      paths.MODULES_FILE,
      paths.SYSCTLS_FILE,
      paths.CONTAINERD_OVERRIDE,
      paths.BORROWED_TOOLS,
      paths.FIREWALLD_POLICY,
      `${paths.UNITS}/kubestrap-recover.service`,
      "/sys",
      "/dev",
    ],
  ].map((path): [string, string] => [path, "use another path"]),
];

export function overlaps(first: string, second: string): boolean {
  return `${first}/`.startsWith(`${second}/`) || `${second}/`.startsWith(`${first}/`);
}

export const filePath = refine(absolutePath, (path, place) => {
  const [taken, remedy] = TAKEN.find(([other]) => overlaps(path, other)) ?? [];
  return taken ? place.refuse(`collides with ${taken}; ${remedy}`) : path;
});
