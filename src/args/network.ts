import type { Input } from "@pulumi/pulumi";
import type { KubeProxyConfiguration } from "./upstream-types";
import type { DocumentInput, PodPatchInput } from "./inputs";

export interface NetworkArgs {
  /** One range, or one of each IP family, from which each node gets a /24 or a /64. Default: `10.244.0.0/16`. A change is refused. */
  podCidrs?: Input<Input<string>[]>;
  /** Of the same families as `podCidrs`, in the same order. Default: `10.96.0.0/12`. A change is refused. */
  serviceCidrs?: Input<Input<string>[]>;
  /** Default: `cluster.local`. A change is refused. */
  dnsDomain?: Input<string>;
  /** Pods' MTU under flannel. Default: that of each node's link, less the tunnel's header. A change restarts flannel, and no pod. */
  mtu?: Input<number>;
  /** Serves Services on each node. */
  kubeProxy?: Input<KubeProxyArgs>;
  /** Connects pods across nodes. */
  flannel?: Input<FlannelArgs>;
  /** The cluster's DNS. */
  coreDns?: Input<CoreDnsArgs>;
  /** Enforces NetworkPolicies, under flannel. */
  policies?: Input<NetworkPoliciesArgs>;
}

export interface NetworkPoliciesArgs {
  /** Default: true with flannel, unless the cluster has an agent of yours. Turning it off lifts every policy, and restarts no pod. */
  enabled?: Input<boolean>;
  /** For the container `kubestrap-network-policies` and its pod. A change restarts the agent. */
  podPatch?: PodPatchInput;
}

export interface KubeProxyArgs {
  /** Default: true. Turning it off deletes its pods, and leaves its rules on each host until the next boot. */
  enabled?: Input<boolean>;
  /** Default: iptables mode, with NodePorts on each node's own address. A change restarts kube-proxy. */
  config?: DocumentInput<KubeProxyConfiguration>;
  /** For the container `kube-proxy` and its pod. A change restarts kube-proxy. */
  podPatch?: PodPatchInput;
}

export interface FlannelArgs {
  /** Turn it off to bring your own pod network. Default: true. A change needs `networkMigration`, and drains each node. */
  enabled?: Input<boolean>;
  /** Merged over our `net-conf.json`, which has VXLAN and iptables. A change restarts flannel. */
  config?: DocumentInput;
  /** For the container `kube-flannel` and its pod. A change restarts flannel. */
  podPatch?: PodPatchInput;
}

export interface CoreDnsArgs {
  /** Default: true. Turning it off deletes its pods and its Service. */
  enabled?: Input<boolean>;
  /** A whole Corefile, with the `health` and `ready` plugins. A secret one is kept in a Secret. A change restarts CoreDNS. */
  config?: Input<string>;
  /** Default: 2. */
  replicas?: Input<number>;
  /** For the container `coredns` and its pod. A change restarts CoreDNS. */
  podPatch?: PodPatchInput;
}

/** A change restarts keepalived, and nothing else. */
export interface VirtualIpArgs {
  /** A free address on a network that all control planes are attached to. */
  address: Input<string>;
  /** Default: on each host, the interface of that network. */
  interfaceName?: Input<string>;
  /** From 1 to 255, and unlike any other VRRP router's on that network. Default: the address's last byte. */
  routerId?: Input<number>;
}
