import { API_PORT } from "../../spec/addresses";
import { merge } from "../../spec/merge";
import type { ClusterSpec } from "../../spec/resolve";
import { toJson } from "../serialize";
import { fieldVariable, nodeAgent, XTABLES_LOCK } from "./node-agent";
import { type KubernetesObject, serviceAccount } from "./object";

export function flannel({ network, artifacts, addons, minor }: ClusterSpec): KubernetesObject[] {
  const { config, podPatch } = addons.flannel!;
  const settings = merge<object>({ EnableNFTables: true, Backend: { Type: "vxlan" } }, config, {
    Network: network.podCidr,
  });
  const rights = [
    { apiGroups: [""], resources: ["nodes"], verbs: ["get", "list", "watch"] },
    { apiGroups: [""], resources: ["nodes/status"], verbs: ["patch"] },
  ];
  const agent = nodeAgent(
    {
      name: "kube-flannel",
      podPatch,
      files: { "net-conf.json": toJson(settings) },
      hostPaths: { ...XTABLES_LOCK, run: { path: "/run/flannel", type: "DirectoryOrCreate" } },
      container: {
        image: artifacts.images.flannel,
        // Left to choose, flannel takes the interface of the default route.
        command: ["/opt/bin/flanneld", "--ip-masq", "--kube-subnet-mgr", "--iface=$(NODE_IP)"],
        env: [
          fieldVariable("NODE_NAME", "spec.nodeName"),
          fieldVariable("NODE_IP", "status.hostIP"),
          // The node's own way to the API works before kube-proxy does.
          { name: "KUBERNETES_SERVICE_HOST", value: "127.0.0.1" },
          { name: "KUBERNETES_SERVICE_PORT", value: String(API_PORT) },
        ],
        resources: { requests: { cpu: "100m", memory: "50Mi" } },
        securityContext: { capabilities: { add: ["NET_ADMIN", "NET_RAW"] } },
      },
    },
    minor,
  );
  return [...serviceAccount("kube-flannel", rights), ...agent];
}
