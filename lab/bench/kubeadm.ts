import { randomBytes } from "node:crypto";
import { stringify as toToml } from "smol-toml";
import { stringify as toYaml } from "yaml";
import { quote } from "../../src/renderers/shell";
import { MIRROR, REGISTRY } from "../addresses";
import type { Host } from "../host";
import type { Lab } from "../lab";
import { ARCHITECTURE } from "../paths";
import { KUBE_PROXY_SETTINGS, KUBELET_SETTINGS, RUNTIME_SETTINGS } from "../settings";
import { VERSIONS } from "../toolchain/programs";
import type { Contender, Hosts } from "./contender";

const TOKEN = "abcdef.0123456789abcdef";
const CERTIFICATE_KEY = randomBytes(32).toString("hex");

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

function configuration(version: string, first: Host): string {
  const apiVersion = "kubeadm.k8s.io/v1beta4";
  const documents = [
    { apiVersion, kind: "InitConfiguration", bootstrapTokens: [{ token: TOKEN }], certificateKey: CERTIFICATE_KEY },
    {
      apiVersion,
      kind: "ClusterConfiguration",
      kubernetesVersion: version,
      controlPlaneEndpoint: `${first.address}:6443`,
      encryptionAlgorithm: "ECDSA-P256",
      imageRepository: REGISTRY,
      dns: { imageRepository: `${REGISTRY}/coredns`, imageTag: `v${VERSIONS.coreDns}` },
      etcd: { local: { imageTag: `${VERSIONS.etcd}-0` } },
      networking: { podSubnet: "10.244.0.0/16" },
    },
    { apiVersion: "kubelet.config.k8s.io/v1beta1", kind: "KubeletConfiguration", ...KUBELET_SETTINGS },
    {
      apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
      kind: "KubeProxyConfiguration",
      mode: "nftables",
      ...KUBE_PROXY_SETTINGS,
    },
  ];
  return documents.map((document) => toYaml(document)).join("---\n");
}

/** A fixed bridge configuration on each host, so that kubeadm's time holds no network add-on. */
function filesFor(index: number, kubeadmConfig: string): Record<string, string> {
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

/** Runs the binaries and images that kubestrap left on the hosts. Control planes join in turn, and workers at once. */
export function kubeadm(lab: Lab, { controlPlanes, workers }: Hosts): Contender {
  const hosts = [...controlPlanes, ...workers];
  const [first, ...others] = controlPlanes as [Host, ...Host[]];
  const config = configuration(lab.kubernetesVersion, first);
  const onEveryHost = async (script: (files: Record<string, string>) => string[]): Promise<void> => {
    await Promise.all(
      hosts.map((host, index) => host.run("bash -e", { input: script(filesFor(index, config)).join("\n") })),
    );
  };
  const join = `kubeadm join ${first.address}:6443 --token ${TOKEN} --discovery-token-unsafe-skip-ca-verification --ignore-preflight-errors=all`;
  return {
    kubectl: "kubectl --kubeconfig /etc/kubernetes/admin.conf",

    prepare: () =>
      onEveryHost((files) => [
        "ln -sf /opt/kubestrap/downloads/*/* /usr/local/bin/",
        `curl -fsSo /usr/local/bin/kubeadm ${MIRROR}/dl.k8s.io/release/v${lab.kubernetesVersion}/bin/linux/${ARCHITECTURE}/kubeadm`,
        "chmod +x /usr/local/bin/kubeadm",
        ...Object.entries(files).map(([path, content]) => `printf %s ${quote(content)} >${path}`),
        "sysctl -qw net.ipv4.ip_forward=1",
        "systemctl daemon-reload",
        "systemctl start containerd",
        `ctr -n k8s.io images pull --local --plain-http ${REGISTRY}/etcd:${VERSIONS.etcd}-0 >/dev/null`,
      ]),

    async create() {
      await first.run("kubeadm init --config kubeadm.yaml --upload-certs --ignore-preflight-errors=all");
      const inTurn = async (): Promise<void> => {
        for (const host of others) await host.run(`${join} --control-plane --certificate-key ${CERTIFICATE_KEY}`);
      };
      await Promise.all([inTurn(), ...workers.map((host) => host.run(join))]);
    },

    remove: () =>
      onEveryHost((files) => [
        "kubeadm reset --force --skip-phases remove-etcd-member >/dev/null",
        `rm -rf ${Object.keys(files).join(" ")} /usr/local/bin/* /var/lib/etcd /var/lib/cni /var/log/pods/* /var/log/containers/*`,
      ]),
  };
}
