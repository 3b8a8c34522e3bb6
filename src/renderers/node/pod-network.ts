// A host's part of the pod network. containerd fills in the node's pod ranges, which spares flannel a CNI binary of its own.
import { familyOf } from "../../spec/addresses";
import { BIN, BORROWED_TOOLS, CNI_TEMPLATE, FIREWALLD_POLICY } from "../../spec/host-paths";
import { valueAt } from "../../spec/parse/documents";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import type { NetworkSpec } from "../../spec/resolve/network";
import { toLines } from "../format/serialize";
import { quote } from "../format/shell";
import { file, type File } from "../service";

/** Where other networks install their plugins: the usual place, and Container-Optimized OS's. */
export const SHARED_CNI_BINS = ["/opt/cni/bin", "/home/kubernetes/bin"];
export const CNI_PLUGINS = ["bridge", "host-local", "loopback", "portmap"];
export const CNI_NETWORK = "kubestrap";
export const CNI_BRIDGE = "cni0";

/** What each of flannel's backends adds to a packet, where that is not VXLAN's. */
const HEADERS: Record<string, number> = { "host-gw": 0, ipip: 20, udp: 28, ipsec: 77, wireguard: 80 };
export const VXLAN_HEADER = 50;

export function hasIpv6({ podCidrs }: NetworkSpec): boolean {
  return podCidrs.some((range) => familyOf(range) === "IPv6");
}

export function flannelBackend({ addons }: ClusterSpec, field: string): unknown {
  return valueAt(addons.flannel?.config, "Backend", field);
}

export function tunnelHeader(cluster: ClusterSpec): number {
  return HEADERS[String(flannelBackend(cluster, "Type"))] ?? VXLAN_HEADER + (hasIpv6(cluster.network) ? 20 : 0);
}

/** Nothing, if it follows each host's link. */
export function podMtu(cluster: ClusterSpec): number | undefined {
  const link = Number(flannelBackend(cluster, "MTU"));
  return cluster.network.mtu ?? (link ? link - tunnelHeader(cluster) : undefined);
}

/** The host puts a number in place of the MTU's words. */
function cniTemplate(cluster: ClusterSpec): string {
  const { podCidrs } = cluster.network;
  const subnets =
    podCidrs.length === 1 ? ["{{.PodCIDR}}"] : ["{{index .PodCIDRRanges 0}}", "{{index .PodCIDRRanges 1}}"];
  const bridge = {
    type: "bridge",
    bridge: CNI_BRIDGE,
    isDefaultGateway: true,
    hairpinMode: true,
    mtu: podMtu(cluster) ?? `that of the host's link less ${tunnelHeader(cluster)}`,
    ipam: { type: "host-local", ranges: subnets.map((subnet) => [{ subnet }]) },
  };
  const plugins = [bridge, { type: "portmap", capabilities: { portMappings: true } }];
  return `${JSON.stringify({ cniVersion: "1.0.0", name: CNI_NETWORK, plugins }, null, 2)}\n`;
}

/** Forwards what flannel's own rules do. It opens none of the host's ports, as the trusted zone would. */
function firewalldPolicy({ podCidrs }: NetworkSpec): string {
  const rules = podCidrs.flatMap((range) =>
    ["source", "destination"].map(
      (end) => `  <rule family="${familyOf(range).toLowerCase()}"><${end} address="${range}"/><accept/></rule>`,
    ),
  );
  const zones = ["ingress", "egress"].map((side) => `  <${side}-zone name="ANY"/>`);
  return toLines(['<policy target="CONTINUE">', ...zones, ...rules, "</policy>"]);
}

/** The policy is there on every host, in case it gets firewalld later. */
export function podNetworkFiles(cluster: ClusterSpec): File[] {
  if (!cluster.addons.flannel) return [];
  return [file(CNI_TEMPLATE, cniTemplate(cluster)), file(FIREWALLD_POLICY, firewalldPolicy(cluster.network))];
}

/** For pods' hostPorts on a host that has neither iptables nor nft. */
export function borrowedNft({ addons, artifacts }: ClusterSpec): File[] {
  const script = toLines([
    "#!/bin/sh",
    "# The portmap plugin asks these for every pod, and a container for each would slow them all.",
    "case $1 in --version | --check) exit 0 ;; esac",
    "# ctr may never pass on the end of its input.",
    "input=/run/kubestrap-nft-$$",
    `trap 'rm -f "$input"' EXIT`,
    'cat >"$input"',
    `CONTAINERD_SUPPRESS_DEPRECATION_WARNINGS=true ${BIN}/ctr --namespace k8s.io run --rm --net-host --cap-add CAP_NET_ADMIN \\`,
    `  --mount "type=bind,src=$input,dst=/input,options=bind:ro" ${quote(artifacts.images.flannel)} "\${input##*/}" \\`,
    `  sh -c 'exec nft "$@" </input' nft "$@"`,
  ]);
  return addons.flannel ? [file(`${BORROWED_TOOLS}/nft`, script, { mode: 0o700 })] : [];
}
