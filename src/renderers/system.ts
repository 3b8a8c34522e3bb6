import { Role } from "../spec/args";
import type { NodeSpec } from "../spec/resolve";
import { directory, file, type Service } from "./file";
import { ACCOUNTS, BIN, KUBERNETES, POD_UIDS, STATE } from "./paths";
import { toLines } from "./serialize";
import { unitFile } from "./systemd";

export const KERNEL_MODULES = ["br_netfilter", "nf_tables", "overlay", "vxlan"];

export const SYSCTLS = {
  "net.bridge.bridge-nf-call-iptables": "1",
  "net.ipv4.ip_forward": "1",
};

/** What every other service on the host builds on. */
export function system({ role }: NodeSpec): Service {
  const { "kube-api-proxy": proxy, ...controlPlane } = POD_UIDS;
  const accounts = role === Role.ControlPlane ? { etcd: "-", ...controlPlane } : { "kube-api-proxy": proxy };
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
      file("/etc/modules-load.d/kubestrap.conf", toLines(KERNEL_MODULES), readable),
      // Sorts after 99-sysctl.conf, where hardened images turn forwarding off.
      file(
        "/etc/sysctl.d/zz-kubestrap.conf",
        toLines(Object.entries(SYSCTLS).map((entry) => entry.join(" = "))),
        readable,
      ),
      unitFile("kubestrap-recover", recover, []),
    ],
    links: [{ path: `${BIN}/kubectl`, download: "kubectl", member: "kubectl", restarts: [] }],
  };
}
