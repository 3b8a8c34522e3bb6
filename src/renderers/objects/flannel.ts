import { familyOf } from "../../spec/addresses";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { merge } from "../../spec/resolve/merge";
import { flannelRanges, type NetworkSpec } from "../../spec/resolve/network";
import { toJson } from "../format/serialize";
import { flannelBackend, hasIpv6, VXLAN_HEADER } from "../node/pod-network";
import { POLICY_TABLE } from "./network-policies";
import { fieldVariable, LOCAL_API_VARIABLES, nodeAgent, type NodeAgent, XTABLES_LOCK } from "./node-agent";
import { type KubernetesObject, type ObjectFeeds, serviceAccount } from "./object";

export const FLANNEL_FEEDS: ObjectFeeds = {
  "network flannel config|podPatch": () => ["kube-flannel"],
  "network mtu": () => ["kube-flannel"],
};

export function vxlanPort(cluster: ClusterSpec): number | undefined {
  const isVxlan = cluster.addons.flannel && (flannelBackend(cluster, "Type") ?? "vxlan") === "vxlan";
  return isVxlan ? Number(flannelBackend(cluster, "Port")) || 8472 : undefined;
}

/** Left to choose, flannel takes the interface of the default route, and its first IPv6 address. */
function command({ podCidrs }: NetworkSpec): string[] {
  const flanneld = ["/opt/bin/flanneld", "--ip-masq", "--kube-subnet-mgr"];
  if (podCidrs.length === 1) return [...flanneld, "--iface=$(NODE_IP)"];
  const both = ['"${NODE_IP%,*}"', '"${NODE_IP#*,}"'];
  const [ipv4, ipv6] = familyOf(podCidrs[0]!) === "IPv4" ? both : both.reverse();
  return ["/bin/sh", "-c", `exec ${flanneld.join(" ")} --iface=${ipv4} --public-ipv6=${ipv6} "$@"`, "flanneld"];
}

export function flannelAgent(cluster: ClusterSpec): NodeAgent {
  const { network, artifacts, addons } = cluster;
  const { config } = addons.flannel!;
  const ranges = flannelRanges(network);
  const settings = merge<object>(
    { Backend: { Type: "vxlan" } },
    config,
    { Backend: { MTU: vxlanPort(cluster) && network.mtu && network.mtu + VXLAN_HEADER } },
    hasIpv6(network) ? ranges : { Network: ranges.Network },
  );
  return {
    name: "kube-flannel",
    addon: "flannel",
    // Its nftables mode is experimental: it loses to a firewall's policy, and never notices a flush.
    rules: config?.EnableNFTables ? "nftables" : "iptables",
    files: { "net-conf.json": toJson(settings) },
    hostPaths: { ...XTABLES_LOCK, run: { path: "/run/flannel", type: "DirectoryOrCreate" } },
    container: {
      image: artifacts.images.flannel,
      command: command(network),
      env: [
        fieldVariable("NODE_NAME", "spec.nodeName"),
        fieldVariable("NODE_IP", network.podCidrs.length === 1 ? "status.hostIP" : "status.hostIPs"),
        ...LOCAL_API_VARIABLES,
      ],
      resources: { requests: { cpu: "100m", memory: "50Mi" } },
      securityContext: { capabilities: { add: ["NET_ADMIN", "NET_RAW"] } },
    },
  };
}

export function flannel(cluster: ClusterSpec): KubernetesObject[] {
  const rights = [
    { apiGroups: [""], resources: ["nodes"], verbs: ["get", "list", "watch"] },
    { apiGroups: [""], resources: ["nodes/status"], verbs: ["patch"] },
  ];
  return [...serviceAccount("kube-flannel", rights), ...nodeAgent(cluster, flannelAgent(cluster))];
}

const FLANNEL_TABLES = ["ip flannel-ipv4", "ip6 flannel-ipv6"];

/** flannel has no cleanup of its own. */
const FLANNEL_CHAINS = `for program in iptables ip6tables; do
  remove() { $program -w -t $1 -D $2 -m comment --comment "flanneld $4" -j $3; $program -w -t $1 -F $3; $program -w -t $1 -X $3; }
  remove nat POSTROUTING FLANNEL-POSTRTG masq
  remove filter FORWARD FLANNEL-FWD forward
done`;

/** Commands that remove its firewall rules, each after its image. */
export function flannelCleanups({ artifacts: { images } }: ClusterSpec): string[][] {
  // Deleting a table that is not there would fail them both.
  const deletion = (table: string): string => `add table ${table}; delete table ${table};`;
  return [
    [images.flannel, "nft", ...FLANNEL_TABLES.map(deletion)],
    // Also with the agent off, as it leaves its rules behind.
    [images.flannel, "nft", deletion(POLICY_TABLE)],
    [images.flannel, "sh", "-c", FLANNEL_CHAINS],
  ];
}
