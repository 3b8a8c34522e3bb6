import type { Input } from "@pulumi/pulumi";
import type { NodeState, PerNodeArgs, PoolArgs } from "./cluster";

/** The pool takes the cluster's version, `host`, `kubelet`, `containerd`, `artifacts` and `rollout`, and not its `ssh`. */
export interface NodePoolArgs extends PoolArgs {
  /** The cluster's `poolAccess` output. The pool follows a change of the cluster at its own next `up`. */
  cluster: Input<string>;
  /** Tells it from the cluster's other pools. A plain value. Default: the component's name. A change is refused while it has `nodes`. */
  name?: string;
  /** The workers, by node name. Removing one drains it and resets its host. Give this or `addressRanges`. */
  nodes?: Record<string, PoolNodeArgs>;
  /** Makes it a pool of hosts that join by `userData`. Each takes its address from these ranges, and gets certificates for no other. */
  addressRanges?: Input<Input<string>[]>;
  /** How long the token in `userData` lasts. Any `up` in the second half of that time makes a new one. Default: 90. */
  tokenValidityDays?: Input<number>;
  /** As for a cluster. */
  repair?: Input<string>;
  /** As for a cluster. */
  retainHosts?: boolean;
  /** As for a cluster. */
  skipChecks?: Input<Input<string>[]>;
}

export interface PoolNodeArgs extends PerNodeArgs {
  /** As for a cluster's node. */
  address: Input<string>;
  /** As for a cluster's node. */
  instanceId?: Input<string>;
  /** As for a cluster's node. */
  state?: NodeState;
  /** As for a cluster's node. */
  secondaryAddress?: Input<string>;
  /** As for a cluster's node. */
  providerId?: Input<string>;
}
