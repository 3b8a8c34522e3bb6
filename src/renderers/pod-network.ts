// The CNI configuration under flannel. containerd fills in the node's pod ranges, which spares flannel a CNI binary of its own.
import { familyOf } from "../spec/addresses";
import type { NetworkSpec } from "../spec/resolve";

/** Where other networks install their plugins: the usual place, and Container-Optimized OS's. */
export const SHARED_CNI_BINS = ["/opt/cni/bin", "/home/kubernetes/bin"];
export const CNI_PLUGINS = ["bridge", "host-local", "loopback", "portmap"];
export const CNI_NETWORK = "kubestrap";
export const CNI_BRIDGE = "cni0";

export function hasIpv6({ podCidrs }: NetworkSpec): boolean {
  return podCidrs.some((range) => familyOf(range) === "IPv6");
}

export function cniTemplate(network: NetworkSpec): string {
  const subnets =
    network.podCidrs.length === 1 ? ["{{.PodCIDR}}"] : ["{{index .PodCIDRRanges 0}}", "{{index .PodCIDRRanges 1}}"];
  const bridge = {
    type: "bridge",
    bridge: CNI_BRIDGE,
    isDefaultGateway: true,
    hairpinMode: true,
    // Ethernet's 1500, less VXLAN's header.
    mtu: hasIpv6(network) ? 1430 : 1450,
    ipam: { type: "host-local", ranges: subnets.map((subnet) => [{ subnet }]) },
  };
  const plugins = [bridge, { type: "portmap", capabilities: { portMappings: true } }];
  return `${JSON.stringify({ cniVersion: "1.0.0", name: CNI_NETWORK, plugins }, null, 2)}\n`;
}
