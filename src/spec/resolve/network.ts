import { addressIn, familyOf } from "../addresses";
import type { ClusterInput } from "../parse/cluster";

export const NODE_RANGE_PREFIX = { IPv4: 24, IPv6: 64 };

export interface NetworkSpec {
  /** The cluster's main family comes first in each. */
  podCidrs: string[];
  serviceCidrs: string[];
  dnsDomain: string;
  /** Of pods, if it is not to follow each link. */
  mtu?: number;
  apiServiceAddress: string;
  dnsServiceAddress: string;
}

export function resolveNetwork({ network }: Pick<ClusterInput, "network">): NetworkSpec {
  const serviceCidrs = network?.serviceCidrs?.length ? network.serviceCidrs : ["10.96.0.0/12"];
  return {
    podCidrs: network?.podCidrs?.length ? network.podCidrs : ["10.244.0.0/16"],
    serviceCidrs,
    dnsDomain: network?.dnsDomain ?? "cluster.local",
    mtu: network?.mtu,
    apiServiceAddress: addressIn(serviceCidrs[0]!, 1),
    dnsServiceAddress: addressIn(serviceCidrs[0]!, 10),
  };
}

/** The controller-manager's flag for the size of each node's part of a pod range. */
export function maskFlagOf({ podCidrs }: NetworkSpec, range: string): string {
  return podCidrs.length === 1 ? "node-cidr-mask-size" : `node-cidr-mask-size-${familyOf(range).toLowerCase()}`;
}

/** What flannel's configuration says of the pod ranges. */
export function flannelRanges({ podCidrs }: NetworkSpec): Record<string, string | boolean | undefined> {
  const [Network, IPv6Network] = ["IPv4", "IPv6"].map((family) => podCidrs.find((range) => familyOf(range) === family));
  return { Network, IPv6Network, EnableIPv4: Boolean(Network), EnableIPv6: Boolean(IPv6Network) };
}
