import { type Document, merge } from "../spec/documents";
import { KUBELET_CONFIG } from "../spec/policies";
import type { ClusterSpec, NodeSpec } from "../spec/resolve";
import { CA_BUNDLE, KUBELET_DATA, KUBELET_FILES, MANIFESTS, RESOLVER } from "./paths";

export const KUBELET_HEALTH_PORT = 10248;

export function kubeletConfig({ network }: ClusterSpec, node: NodeSpec): Document {
  const defaults = {
    authentication: { anonymous: { enabled: false }, webhook: { enabled: true }, x509: { clientCAFile: CA_BUNDLE } },
    authorization: { mode: "Webhook" },
    cgroupDriver: "systemd",
    clusterDNS: [network.dnsServiceAddress],
    clusterDomain: network.dnsDomain,
    containerRuntimeEndpoint: "unix:///run/containerd/containerd.sock",
    // Upstream's defaults, spelled out because setting one signal would otherwise zero the rest.
    evictionHard: {
      "memory.available": "100Mi",
      "nodefs.available": "10%",
      "nodefs.inodesFree": "5%",
      "imagefs.available": "15%",
      "imagefs.inodesFree": "5%",
    },
    failCgroupV1: true,
    // Pods get no swap either way, and a swap file that returns at boot must not keep the node down.
    failSwapOn: false,
    healthzBindAddress: "127.0.0.1",
    healthzPort: KUBELET_HEALTH_PORT,
    resolvConf: RESOLVER,
    rotateCertificates: true,
    staticPodPath: MANIFESTS,
    tlsCertFile: `${KUBELET_FILES}/server.crt`,
    tlsPrivateKeyFile: `${KUBELET_FILES}/server.key`,
    // The default is under /usr, which may be read-only.
    volumePluginDir: `${KUBELET_DATA}/volumeplugins`,
  };
  return merge<Document>(defaults, node.kubelet.config, KUBELET_CONFIG.header);
}
