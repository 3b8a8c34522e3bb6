import { randomBytes } from "node:crypto";
import { stringify as toToml } from "smol-toml";
import { stringify as toYaml } from "yaml";
import { REGISTRY } from "../addresses";
import type { Host } from "../host";
import { KUBE_PROXY_SETTINGS, KUBELET_SETTINGS, RUNTIME_SETTINGS } from "../settings";
import { BUILT } from "../toolchain/programs";

export const TOKEN = "abcdef.0123456789abcdef";
export const CERTIFICATE_KEY = randomBytes(32).toString("hex");

const CONTAINERD = {
  version: 3,
  plugins: {
    "io.containerd.cri.v1.images": { pinned_images: { sandbox: `${REGISTRY}/pause:3.10.1` } },
    "io.containerd.cri.v1.runtime": {
      ...RUNTIME_SETTINGS,
      cni: { bin_dirs: ["/usr/local/bin"] },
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

export function configuration(version: string, first: Host, auditDays?: number): string {
  const apiVersion = "kubeadm.k8s.io/v1beta4";
  const documents = [
    { apiVersion, kind: "InitConfiguration", bootstrapTokens: [{ token: TOKEN }], certificateKey: CERTIFICATE_KEY },
    {
      apiVersion,
      kind: "ClusterConfiguration",
      kubernetesVersion: version,
      apiServer: { extraArgs: auditDays ? [{ name: "audit-log-maxage", value: String(auditDays) }] : [] },
      controlPlaneEndpoint: `${first.address}:6443`,
      encryptionAlgorithm: "ECDSA-P256",
      imageRepository: REGISTRY,
      dns: { imageRepository: `${REGISTRY}/coredns`, imageTag: `v${BUILT.coreDns}` },
      etcd: { local: { imageTag: `${BUILT.etcd}-0` } },
      networking: { podSubnet: "10.244.0.0/16" },
    },
    { apiVersion: "kubelet.config.k8s.io/v1beta1", kind: "KubeletConfiguration", ...KUBELET_SETTINGS },
    {
      apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
      kind: "KubeProxyConfiguration",
      mode: "iptables",
      ...KUBE_PROXY_SETTINGS,
    },
  ];
  return documents.map((document) => toYaml(document)).join("---\n");
}

/** A fixed bridge configuration on each host, so that kubeadm's time holds no network add-on. */
export function filesFor(index: number, kubeadmConfig: string): Record<string, string> {
  const bridge = {
    type: "bridge",
    isDefaultGateway: true,
    ipam: { type: "host-local", subnet: `10.244.${index}.0/24` },
  };
  return {
    "/etc/containerd/config.toml": toToml(CONTAINERD),
    "/etc/cni/net.d/10-bench.conflist": JSON.stringify({ cniVersion: "1.0.0", name: "bench", plugins: [bridge] }),
    "/etc/systemd/system/containerd.service":
      "[Service]\nType=notify\nExecStart=/usr/local/bin/containerd\nDelegate=yes\n",
    "/etc/systemd/system/kubelet.service": KUBELET_UNIT,
    "/root/kubeadm.yaml": kubeadmConfig,
  };
}
