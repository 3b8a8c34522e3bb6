import type { Input } from "@pulumi/pulumi";
import type { ArtifactsArgs, BinaryArgs } from "./artifacts";
import type { ApiServerArgs, ComponentArgs, EncryptionArgs, EtcdArgs, SchedulerArgs } from "./control-plane";
import type { ContainerdArgs, HostArgs, KubeletArgs, SshArgs } from "./host";
import type { AmountInput } from "./inputs";
import type { MetricsArgs, MetricsServerArgs } from "./metrics";
import type { NetworkArgs, VirtualIpArgs } from "./network";
import type { PkiArgs } from "./pki";

export const Role = { ControlPlane: "control-plane", Worker: "worker" } as const;
export type Role = (typeof Role)[keyof typeof Role];

export const NodeState = {
  Active: "active",
  /** Its host is off for now. It stays in the cluster, and nothing logs in to it except `destroy` or its removal. */
  Paused: "paused",
  /** For work by hand. It is drained and stays cordoned, and is otherwise as if paused. */
  Maintenance: "maintenance",
  /** Its host is gone for good. It is taken out of the cluster, and nothing logs in to it again. */
  Lost: "lost",
} as const;
export type NodeState = (typeof NodeState)[keyof typeof NodeState];

export const TaintEffect = {
  NoSchedule: "NoSchedule",
  PreferNoSchedule: "PreferNoSchedule",
  NoExecute: "NoExecute",
} as const;
export type TaintEffect = (typeof TaintEffect)[keyof typeof TaintEffect];

export const Drain = {
  /** For another minor of the kubelet or containerd, or other settings of the CPU or memory manager. */
  Auto: "auto",
  /** Whenever the kubelet or containerd restarts. */
  Always: "always",
  Never: "never",
} as const;
export type Drain = (typeof Drain)[keyof typeof Drain];

export const Adoption = {
  /** Takes the hosts from kubeadm, one at a time. They can go back, and `destroy` gives them back too. */
  Trial: "trial",
  /** Encrypts Secrets, takes over kube-proxy and CoreDNS, and deletes kubeadm's keys. There is no way back. */
  Commit: "commit",
  /** Returns the hosts to kubeadm, one at a time. */
  GiveBack: "give-back",
} as const;
export type Adoption = (typeof Adoption)[keyof typeof Adoption];

export const NetworkMigration = {
  /** Your network takes each pod's address from its Node's `podCIDRs`, so all pods reach each other throughout. */
  Connected: "connected",
  /** You accept that pods on moved and unmoved nodes may not reach each other, until all have moved. */
  Disconnected: "disconnected",
} as const;
export type NetworkMigration = (typeof NetworkMigration)[keyof typeof NetworkMigration];

/** A node overrides its pool, and a pool the cluster. Maps merge, lists replace, and `null` in a document removes a key. */
export interface ClusterArgs {
  /** Such as `1.37.3`. Another patch restarts the control plane and the kubelets, host by host. The next minor drains them too. */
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
   * use it. Default: `virtualIp` or else the first active control plane by name, on 6443. A change reissues certificates,
   * and restarts nothing.
   */
  endpoint?: Input<string>;
  /** An address that one control plane with a ready API holds at a time. They need keepalived. Default: none. */
  virtualIp?: Input<VirtualIpArgs>;
  /** Whether ordinary pods may run on control planes. Default: false. A change edits their taints. */
  scheduleOnControlPlanes?: Input<boolean>;
  /**
   * Leaves each new Node tainted until your cloud's controller manager has seen it. Default: false. A change restarts
   * the kubelets and the controller-managers.
   */
  externalCloudProvider?: Input<boolean>;
  /** Files, programs, kernel settings and the way out, for every host. */
  host?: Input<HostArgs>;
  /** For every node's kubelet. */
  kubelet?: Input<KubeletArgs>;
  /** For every node's container runtime. */
  containerd?: Input<ContainerdArgs>;
  /** For the API servers. */
  apiServer?: Input<ApiServerArgs>;
  /** For the controller-managers. */
  controllerManager?: Input<ComponentArgs>;
  /** For the schedulers. */
  scheduler?: Input<SchedulerArgs>;
  /** Its flags, backups and restores. */
  etcd?: Input<EtcdArgs>;
  /** What is encrypted in etcd, and with which keys. */
  encryption?: Input<EncryptionArgs>;
  /** The CAs, the service-account key, and how long certificates last. */
  pki?: PkiArgs;
  /** Address ranges, and the add-ons. */
  network?: Input<NetworkArgs>;
  /** Lets `network.flannel.enabled` change, which drains each node in turn. A plain value. Default: none, and that is refused. A change restarts nothing. */
  networkMigration?: NetworkMigration;
  /** For a cluster that kubeadm made, in the program that `kubestrap import` writes. A plain value. Default: none. Each step restarts API servers; removing it after the commit restarts nothing. */
  adoption?: Adoption;
  /** For `kubectl top` and autoscalers. */
  metricsServer?: Input<MetricsServerArgs>;
  /** Lets Prometheus scrape etcd, the scheduler, the controller-manager, kube-proxy, backups and certificates. */
  metrics?: Input<MetricsArgs>;
  /** YAML texts, by any name, to apply to the cluster. Default: none. An object that is taken out of them is deleted, if kubestrap made it and it holds no data. */
  manifests?: Input<Record<string, Input<string>>>;
  /** Objects that are deleted with their data when they leave `manifests`, as `Kind/name` or `Kind/namespace/name`. Default: none. A change restarts nothing. */
  deleteWithData?: Input<Input<string>[]>;
  /** Where programs and images come from. */
  artifacts?: Input<ArtifactsArgs>;
  /** How a change goes out. */
  rollout?: Input<RolloutArgs>;
  /** Any text. A new value checks every host again, puts its files right and bootstraps any kubelet that needs it. */
  repair?: Input<string>;
  /** From the next `up` on, no host is reset by its removal or by `destroy`. A plain value. Default: false. A change logs in to no host. */
  retainHosts?: boolean;
  /** Checks of hosts and of the cluster to leave out, by the names that their errors give. Default: none. A change restarts nothing. */
  skipChecks?: Input<Input<string>[]>;
}

/** What a pool and a node can both set. */
export interface PerNodeArgs {
  /** Merged over the cluster's. */
  ssh?: Input<SshArgs>;
  /** Labels for the Node. Default: none. A change restarts nothing, and leaves others' labels alone. */
  labels?: Input<Record<string, Input<string>>>;
  /** Annotations for the Node. Default: none. A change restarts nothing, and leaves others' annotations alone. */
  annotations?: Input<Record<string, Input<string>>>;
  /** Taints for the Node, from its registration on. Default: none. A change restarts nothing. */
  taints?: Input<Input<TaintArgs>[]>;
  /** Merged over the cluster's. */
  host?: Input<HostArgs>;
  /** Merged over the cluster's. */
  kubelet?: Input<KubeletArgs>;
  /** Merged over the cluster's. */
  containerd?: Input<ContainerdArgs>;
}

export interface PoolArgs extends PerNodeArgs {
  /** Holds these workers up to three minors behind. Default: the cluster's. A change restarts the kubelet; another minor drains. */
  kubernetesVersion?: Input<string>;
  /** Where the kubelet comes from. Default: `artifacts.binaries.kubelet` or, for a version of the pool's own, upstream. */
  kubeletBinary?: Input<BinaryArgs>;
  /** Merged over the cluster's. */
  rollout?: Input<RolloutArgs>;
}

export interface NodeArgs extends PerNodeArgs {
  /** A plain value. A change is refused. */
  role: Role;
  /** The host's address by which other nodes reach it, of the family of the first pod range. A change means another host. */
  address: Input<string>;
  /** Any text that is new when the host is, such as a VM's id. Default: none. A change means another host; setting it first does not. */
  instanceId?: Input<string>;
  /** A plain value. Default: `active`. */
  state?: NodeState;
  /** The host's address of the other family, which a dual-stack cluster needs. Default: none. A change restarts the kubelet. */
  secondaryAddress?: Input<string>;
  /** The Node's `spec.providerID`. Default: none. Once it is set, a change is refused unless the host changes too. */
  providerId?: Input<string>;
  /** A key of `pools`, as a plain value. Default: `default`, which need not be there. A change restarts whatever the pools set differently. */
  pool?: string;
}

export interface TaintArgs {
  /** Such as `nvidia.com/gpu`. */
  key: Input<string>;
  /** Default: none. */
  value?: Input<string>;
  /** What it does to pods that do not tolerate it. */
  effect: Input<TaintEffect>;
}

export interface RolloutArgs {
  /** The longest that any one wait on a host may take. Default: 240. A change restarts nothing. */
  timeoutSeconds?: Input<number>;
  /** How many of a pool's workers may change at once, after the first: a number, or a share such as `"25%"`. Default: 10%, and at least one. */
  maxUnavailable?: AmountInput;
  /** When a change drains its node. Default: `auto`. A node that is removed is always drained. */
  drain?: Input<Drain>;
  /** How long a drain may wait for pods to leave. Default: 600. */
  drainTimeoutSeconds?: Input<number>;
  /** Lets a drain or a removal delete pods that no controller will make again. Default: false, and it stops for them. A change restarts nothing. */
  deleteUnmanagedPods?: Input<boolean>;
  /** Lets a drain or a removal delete the files in pods' `emptyDir` volumes. Default: false, and it stops for them. A change restarts nothing. */
  deleteEmptyDirData?: Input<boolean>;
  /** How long the first node of a pool, and the first control plane, is watched before its change is kept. Default: 30 if the kubelet or containerd restarts, and otherwise 0. A change restarts nothing. */
  soakSeconds?: Input<number>;
  /** Deployments, DaemonSets and StatefulSets that must be wholly ready before and after each node's change, as `Kind/namespace/name`. Default: none. A change restarts nothing. */
  readyWorkloads?: Input<Input<string>[]>;
  /** A bash script that is repeated before and after each node's change until it exits with 0. It runs as root on a control plane, with `kubectl` and `$NODE`. Default: none. A change restarts nothing. */
  checkScript?: Input<string>;
  /** How long `readyWorkloads` and `checkScript` may take to pass. Default: 600. A change restarts nothing. */
  checkTimeoutSeconds?: Input<number>;
}
