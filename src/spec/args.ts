import type { Input } from "@pulumi/pulumi";

// These types stay within what Pulumi can infer for other languages, hence `any` for documents and flag values.
/* eslint-disable @typescript-eslint/no-explicit-any */

export const Role = { ControlPlane: "control-plane", Worker: "worker" } as const;
export type Role = (typeof Role)[keyof typeof Role];

export const TaintEffect = {
  NoSchedule: "NoSchedule",
  PreferNoSchedule: "PreferNoSchedule",
  NoExecute: "NoExecute",
} as const;
export type TaintEffect = (typeof TaintEffect)[keyof typeof TaintEffect];

/** A node overrides its pool, and a pool the cluster. Maps merge, lists replace, and `null` in a document removes a key. */
export interface ClusterArgs {
  /** Such as `1.34.3`. Another patch restarts the control plane and the kubelets, host by host. Another minor is refused. */
  kubernetesVersion: Input<string>;
  /** The hosts, by node name. At least one is a control plane. Removing one drains it and resets its host. */
  nodes: Record<string, NodeArgs>;
  /** How to log in. Default: as root, with the SSH agent. A change restarts nothing. */
  ssh?: Input<SshArgs>;
  /** Settings that groups of nodes share, by pool name. */
  pools?: Record<string, PoolArgs>;
  /** The name in the kubeconfig. Default: the component's name. A change restarts nothing. */
  clusterName?: Input<string>;
  /**
   * Where clients outside the cluster reach the API, as `host` or `host:port`, such as your load balancer. Nodes do not
   * use it. Default: the first control plane by name, on 6443. A change reissues certificates, and restarts nothing.
   */
  endpoint?: Input<string>;
  /** Whether ordinary pods may run on control planes. Default: false. A change edits their taints. */
  scheduleOnControlPlanes?: Input<boolean>;
  kubelet?: Input<KubeletArgs>;
  containerd?: Input<ContainerdArgs>;
  apiServer?: Input<ApiServerArgs>;
  scheduler?: Input<SchedulerArgs>;
  network?: Input<NetworkArgs>;
  artifacts?: Input<ArtifactsArgs>;
  rollout?: Input<RolloutArgs>;
  /** Any text. A new value checks every host again, puts its files right and issues any token that a node lacks. */
  repair?: Input<string>;
}

export interface PoolArgs {
  ssh?: Input<SshArgs>;
  /** Labels for the Node. Default: none. A change restarts nothing, and leaves others' labels alone. */
  labels?: Input<Record<string, Input<string>>>;
  /** Annotations for the Node. Default: none. A change restarts nothing, and leaves others' annotations alone. */
  annotations?: Input<Record<string, Input<string>>>;
  /** Taints for the Node, from its registration on. Default: none. A change restarts nothing. */
  taints?: Input<Input<TaintArgs>[]>;
  kubelet?: Input<KubeletArgs>;
  containerd?: Input<ContainerdArgs>;
}

export interface NodeArgs extends PoolArgs {
  /** A plain value. A change is refused. */
  role: Role;
  /** The IPv4 address, on one of the host's interfaces, by which other nodes reach it. A change means another host. */
  address: Input<string>;
  /** A key of `pools`, as a plain value. Default: none. A change restarts whatever the pools set differently. */
  pool?: string;
}

export interface TaintArgs {
  key: Input<string>;
  value?: Input<string>;
  effect: Input<TaintEffect>;
}

export interface SshArgs {
  /** The name or address to dial. Only a node may set it. Default: the node's `address`. */
  host?: Input<string>;
  /** Default: 22. */
  port?: Input<number>;
  /** root, or a user with passwordless sudo. Default: root. */
  user?: Input<string>;
  /** The key itself, and not its path. Default: the agent's keys. */
  privateKey?: Input<string>;
  /** Decrypts `privateKey`. Default: none. */
  passphrase?: Input<string>;
  /** For password logins. Default: none. */
  password?: Input<string>;
  /** The host's public key, as in `/etc/ssh/ssh_host_ed25519_key.pub`. Default: the host is not verified. */
  hostKey?: Input<string>;
}

export interface KubeletArgs {
  /** A KubeletConfiguration, as an object or YAML text, merged over ours. A change restarts the kubelet, and no pod. */
  config?: Input<any>;
  /** Flags by name. A list repeats the flag. Default: none. A change restarts the kubelet, and no pod. */
  flags?: Input<Record<string, any>>;
}

export interface ContainerdArgs {
  /** containerd's version 3 configuration, as an object, merged over ours. A change restarts containerd, and no pod. */
  config?: Input<any>;
  /** Settings for image registries, by `host` or `host:port`. Default: none. A change restarts nothing. */
  registries?: Input<Record<string, Input<RegistryArgs>>>;
}

export interface RegistryArgs {
  /** Accept any certificate, or plain HTTP. Default: false. */
  insecure?: Input<boolean>;
}

export interface ApiServerArgs {
  /** An audit Policy, as an object or YAML text. Default: every request's metadata. A change restarts the API servers. */
  auditPolicy?: Input<any>;
}

export interface SchedulerArgs {
  /** A KubeSchedulerConfiguration, as an object or YAML text. Default: upstream's. A change restarts the schedulers. */
  config?: Input<any>;
}

export interface NetworkArgs {
  /** One IPv4 range, from which each node gets a /24. Default: `10.244.0.0/16`. A change is refused. */
  podCidrs?: Input<Input<string>[]>;
  /** One IPv4 range. Default: `10.96.0.0/12`. A change is refused. */
  serviceCidrs?: Input<Input<string>[]>;
  /** Default: `cluster.local`. A change is refused. */
  dnsDomain?: Input<string>;
  kubeProxy?: Input<KubeProxyArgs>;
}

export interface KubeProxyArgs {
  /** A KubeProxyConfiguration, as an object or YAML text. Default: nftables mode. A change restarts kube-proxy. */
  config?: Input<any>;
}

export interface ArtifactsArgs {
  /** A base URL for all downloads: `https://host/path` is fetched from `<mirror>/host/path`. A change restarts nothing. */
  mirror?: Input<string>;
  /** Takes the place of the registry in each image's name, as `host[:port][/path]`. A change restarts their pods. */
  imageRegistry?: Input<string>;
  /**
   * Whole image references, for `kubeApiserver`, `kubeControllerManager`, `kubeScheduler`, `kubeProxy`, `coreDns`,
   * `flannel`, `haproxy` and `pause`. A change restarts what runs the image.
   */
  images?: Input<Record<string, Input<string>>>;
  /** For `kubelet`, `kubectl`, `etcd`, `containerd`, `runc` and `cniPlugins`. Another file restarts its service. */
  binaries?: Input<Record<string, Input<BinaryArgs>>>;
}

export interface BinaryArgs {
  /** Not for `kubelet` and `kubectl`, which follow `kubernetesVersion`. Default: see docs/artifacts.md. */
  version?: Input<string>;
  /** A file laid out like upstream's. `{arch}` stands for amd64 or arm64. Needs `sha256`. Default: upstream's. */
  url?: Input<string>;
  /** The file's digest, by `amd64` and `arm64`. Default: the pinned one, else that in upstream's checksum file. */
  sha256?: Input<Record<string, Input<string>>>;
}

export interface RolloutArgs {
  /** The longest that any one wait on a host may take. Default: 240. A change restarts nothing. */
  timeoutSeconds?: Input<number>;
}

/** The arguments of a cluster that end up in its certificates. Each means what it does in `ClusterArgs`. */
export interface ClusterPkiArgs {
  nodes: Record<string, PkiNodeArgs>;
  clusterName?: Input<string>;
  endpoint?: Input<string>;
  network?: Input<PkiNetworkArgs>;
}

export interface PkiNodeArgs {
  role: Role;
  address: Input<string>;
}

export interface PkiNetworkArgs {
  serviceCidrs?: Input<Input<string>[]>;
  dnsDomain?: Input<string>;
}
