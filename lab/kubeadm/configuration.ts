// What kubeadm is told on lab hosts, for the benchmark and for clusters to adopt.
import { randomBytes } from "node:crypto";
import { stringify } from "yaml";
import { REGISTRY } from "../addresses";
import { KUBE_PROXY_SETTINGS, KUBELET_SETTINGS } from "../settings";
import { BUILT } from "../toolchain/programs";

const TOKEN = "abcdef.0123456789abcdef";
export const CERTIFICATE_KEY = randomBytes(32).toString("hex");
export const POD_RANGE = "10.244.0.0/16";

/** `cluster` and `kubelet` are further fields of those documents. */
export function configuration(version: string, cluster: object, kubelet: object = {}): string {
  const apiVersion = "kubeadm.k8s.io/v1beta4";
  const documents = [
    { apiVersion, kind: "InitConfiguration", bootstrapTokens: [{ token: TOKEN }], certificateKey: CERTIFICATE_KEY },
    {
      apiVersion,
      kind: "ClusterConfiguration",
      kubernetesVersion: version,
      imageRepository: REGISTRY,
      dns: { imageRepository: `${REGISTRY}/coredns`, imageTag: `v${BUILT.coreDns}` },
      etcd: { local: { imageTag: `${BUILT.etcd}-0` } },
      networking: { podSubnet: POD_RANGE },
      ...cluster,
    },
    { apiVersion: "kubelet.config.k8s.io/v1beta1", kind: "KubeletConfiguration", ...KUBELET_SETTINGS, ...kubelet },
    { apiVersion: "kubeproxy.config.k8s.io/v1alpha1", kind: "KubeProxyConfiguration", ...KUBE_PROXY_SETTINGS },
  ];
  return documents.map((document) => stringify(document)).join("---\n");
}

export function joinCommand(endpoint: string): string {
  return `kubeadm join ${endpoint} --token ${TOKEN} --discovery-token-unsafe-skip-ca-verification --ignore-preflight-errors=all`;
}
