// What kubeadm's packages and their user would put on a host.
import { stringify as toToml } from "smol-toml";
import { REGISTRY } from "../addresses";
import { flannelNetwork, flannelObjects } from "../kubeadm/flannel";
import { RUNTIME_SETTINGS } from "../settings";

const NETWORK_TEMPLATE = "/root/flannel.conflist";

const CONTAINERD = {
  version: 3,
  plugins: {
    "io.containerd.cri.v1.images": { pinned_images: { sandbox: `${REGISTRY}/pause:3.10.1` } },
    "io.containerd.cri.v1.runtime": {
      ...RUNTIME_SETTINGS,
      cni: { bin_dirs: ["/usr/local/bin"], conf_template: NETWORK_TEMPLATE },
      containerd: { runtimes: { runc: { runtime_type: "io.containerd.runc.v2", options: { SystemdCgroup: true } } } },
    },
  },
};

const KUBELET_UNIT = `[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS \\
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf
Restart=always
RestartSec=2
`;

export function filesFor(kubeadmConfig: string): Record<string, string> {
  return {
    "/etc/containerd/config.toml": toToml(CONTAINERD),
    "/etc/systemd/system/containerd.service":
      "[Service]\nType=notify\nExecStart=/usr/local/bin/containerd\nDelegate=yes\n",
    "/etc/systemd/system/kubelet.service": KUBELET_UNIT,
    "/root/flannel.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: flannelObjects() }),
    "/root/kubeadm.yaml": kubeadmConfig,
    [NETWORK_TEMPLATE]: flannelNetwork("{{.PodCIDR}}"),
  };
}
