import { Role } from "../../args";
import {
  ACCOUNTS,
  BIN,
  KUBERNETES,
  MODULES_FILE,
  POD_UIDS,
  PROGRAM_VERSION,
  STATE,
  SYSCTLS_FILE,
} from "../../spec/host-paths";
import { SYSCTLS } from "../../spec/parse/host";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { including } from "../../spec/resolve/merge";
import type { NodeSpec } from "../../spec/resolve/node";
import { changing, type Feeds } from "../feeds";
import { sortedEntries, toLines } from "../format/serialize";
import { unitFile } from "../format/systemd";
import { credential, directory, file, type Service } from "../service";
import { hasIpv6 } from "./pod-network";

export const SYSTEM_FEEDS: Feeds = {
  "host kernelModules": changing(MODULES_FILE),
  "host sysctls": changing(SYSCTLS_FILE),
  "host binDir": changing(),
};

export function kernelModules({ host }: NodeSpec): string[] {
  return including(["br_netfilter", "nf_tables", "overlay", "vxlan"], host.kernelModules ?? []);
}

const IPV6_SYSCTLS = { "net.bridge.bridge-nf-call-ip6tables": "1", "net.ipv6.conf.all.forwarding": "1" };

export function sysctls({ network }: ClusterSpec, { host }: NodeSpec): [string, string][] {
  return sortedEntries({ ...(hasIpv6(network) && IPV6_SYSCTLS), ...host.sysctls, ...SYSCTLS });
}

/** What every other service on the host builds on. */
export function system(cluster: ClusterSpec, node: NodeSpec): Service {
  const { "kube-api-proxy": proxy, ...controlPlane } = POD_UIDS;
  const accounts = node.role === Role.ControlPlane ? { etcd: "-", ...controlPlane } : { "kube-api-proxy": proxy };
  const readable = { mode: 0o644 };
  const recover = {
    Unit: {
      Description: "Finish or undo a change of files that was cut short",
      Before: "containerd.service etcd.service kubelet.service",
      RequiresMountsFor: `${STATE} /var/lib/kubelet`,
      ConditionPathExistsGlob: `${STATE}/journal*`,
    },
    Service: { Type: "oneshot", ExecStart: `/bin/bash ${STATE}/program recover` },
  };
  return {
    name: "system",
    kind: "check",
    probe: ["nothing"],
    directories: [directory(KUBERNETES)],
    files: [
      file(ACCOUNTS, toLines(Object.entries(accounts).map(([name, uid]) => `u ${name} ${uid}`)), readable),
      file(MODULES_FILE, toLines(kernelModules(node)), readable),
      file(SYSCTLS_FILE, toLines(sysctls(cluster, node).map((entry) => entry.join(" = "))), readable),
      unitFile("kubestrap-recover", recover, []),
      // The kubelet starts through the host program, so a new one is tried while it can still be rolled back.
      file(PROGRAM_VERSION, credential("host-program", "text"), { restarts: ["kubelet"] }),
    ],
    links: [{ path: `${BIN}/kubectl`, download: "kubectl", member: "kubectl", restarts: [] }],
  };
}
