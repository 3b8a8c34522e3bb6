import type { Document } from "../../spec/parse/documents";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { KUBE_PROXY_CONFIG, KUBE_PROXY_HEALTH_PORT } from "../../spec/upstream/document-policies";
import { completed } from "../format/config-document";
import { localKubeconfig } from "../format/kubeconfig";
import { toYaml } from "../format/serialize";
import { fieldVariable, nodeAgent, type NodeAgent, POD_CREDENTIALS, XTABLES_LOCK } from "./node-agent";
import { type KubernetesObject, type ObjectFeeds, serviceAccount } from "./object";

export const KUBE_PROXY_FEEDS: ObjectFeeds = { "network kubeProxy config|podPatch": () => ["kube-proxy"] };

/** Left to itself, iptables mode opens NodePorts on all of a host's addresses. */
const DEFAULTS = { nodePortAddresses: ["primary"], iptables: { localhostNodePorts: false } };

/** `last` overrides all other settings. */
export function kubeProxyAgent(cluster: ClusterSpec, last: Document = {}): NodeAgent {
  const { network, artifacts, addons, minor } = cluster;
  const { config } = addons.kubeProxy!;
  const ours = {
    clusterCIDR: network.podCidrs.join(),
    clientConnection: { kubeconfig: "/etc/kube-proxy/kubeconfig" },
  };
  const defaults = config?.mode ? {} : DEFAULTS;
  // In nftables mode, older releases crash on a host whose own nft is newer.
  const mode = String(config?.mode || "iptables");
  return {
    name: "kube-proxy",
    addon: "kubeProxy",
    rules: mode,
    files: {
      "config.yaml": toYaml({ ...completed(KUBE_PROXY_CONFIG, minor, defaults, config, ours, { mode }), ...last }),
      kubeconfig: localKubeconfig(`${POD_CREDENTIALS}/ca.crt`, { tokenFile: `${POD_CREDENTIALS}/token` }),
    },
    hostPaths: { ...XTABLES_LOCK, modules: { path: "/lib/modules", readOnly: true } },
    container: {
      image: artifacts.images.kubeProxy,
      command: [
        "/usr/local/bin/kube-proxy",
        "--config=/etc/kube-proxy/config.yaml",
        "--hostname-override=$(NODE_NAME)",
      ],
      env: [fieldVariable("NODE_NAME", "spec.nodeName")],
      securityContext: { privileged: true },
      // Stops an update at its first node if the new settings do not work.
      startupProbe: {
        httpGet: { host: "127.0.0.1", port: KUBE_PROXY_HEALTH_PORT, path: "/livez" },
        periodSeconds: 1,
        failureThreshold: 120,
      },
    },
  };
}

export function kubeProxy(cluster: ClusterSpec): KubernetesObject[] {
  return [...serviceAccount("kube-proxy", "system:node-proxier"), ...nodeAgent(cluster, kubeProxyAgent(cluster))];
}
