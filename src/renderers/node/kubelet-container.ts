// The kubelet as a container that sees as much of the host as a plain process would need.
import * as paths from "../../spec/host-paths";
import type { NodeSpec } from "../../spec/resolve/node";
import { sortedEntries, toLines } from "../format/serialize";
import { wordsFile } from "../format/systemd";
import { file, type File } from "../service";

/** Apart from the pods' own, where the kubelet would collect its image as garbage. */
export const KUBELET_NAMESPACE = "kubestrap";

export const CONTAINER_FLAGS = `${paths.KUBELET_FILES}/container.env`;
export const CONTAINER_VARIABLES = `${paths.KUBELET_FILES}/container-variables`;

const SHARED = [
  "/proc",
  "/dev",
  "/sys",
  "/run",
  "/var/log",
  "/var/lib/cni",
  "/etc/cni",
  paths.KUBERNETES,
  paths.KUBELET_DATA,
];
const READ_ONLY = ["/etc/machine-id", "/etc/os-release", paths.STATE];

function mount(source: string, destination = source, readOnly = false): string {
  return `--mount=type=bind,src=${source},dst=${destination},options=rbind:${readOnly ? "ro" : "rshared:rw"}`;
}

export function kubeletContainerFiles({ kubelet, host, containerd }: NodeSpec): File[] {
  const words = [
    ...[
      `--namespace=${KUBELET_NAMESPACE}`,
      "run",
      "--rm",
      "--privileged",
      "--net-host",
      `--env-file=${CONTAINER_VARIABLES}`,
    ],
    ...["pid", "ipc", "uts"].map((kind) => `--with-ns=${kind}:/proc/1/ns/${kind}`),
    ...["--runc-systemd-cgroup", "--cgroup=system.slice:kubestrap:kubelet"],
    // Or the volumes that it mounts would stay inside.
    "--rootfs-propagation=rshared",
    ...[...SHARED, String(containerd.config?.root ?? "/var/lib/containerd")].map((path) => mount(path)),
    ...READ_ONLY.map((path) => mount(path, path, true)),
    ...Object.keys(host.binaries ?? {})
      .sort()
      .map((tool) => mount(`${paths.BIN}/${tool}`, `/usr/local/bin/${tool}`, true)),
    ...(kubelet.extraMounts ?? []).map(({ source, destination, readOnly }) => mount(source!, destination, readOnly)),
    // The container's name, and then the program.
    ...[kubelet.image!, "kubelet", "kubelet"],
  ];
  // ctr takes each line as it is.
  const variables = sortedEntries(kubelet.env ?? {}).map((entry) => entry.join("="));
  const restarts = ["kubelet"];
  return [
    file(CONTAINER_FLAGS, wordsFile("CONTAINER_FLAGS", words), { restarts }),
    file(CONTAINER_VARIABLES, variables.length > 0 ? toLines(variables) : "", { restarts }),
  ];
}
