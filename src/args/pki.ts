import type { Input } from "@pulumi/pulumi";
import type { NodeState, Role } from "./cluster";

export interface PkiArgs {
  /** Each step restarts the kubelets and a part of the control plane. Adding or removing a key restarts the add-ons too. */
  kubernetesCa?: KeyringArgs;
  /** Adding or removing a key restarts etcd and the API servers. */
  etcdCa?: KeyringArgs;
  /** Adding or removing a key restarts the control plane, but for etcd. */
  frontProxyCa?: KeyringArgs;
  /** Each step restarts the API servers. Activating a key restarts the kubelets too, which gives pods new tokens. */
  serviceAccount?: KeyringArgs;
  /** How long the components' certificates last. Default: 365. A change reissues them, and restarts the kubelets. */
  validityDays?: Input<number>;
  /** Any `up` this close to their end renews them. Default: 120, or a third of their life if that is less. */
  renewBeforeDays?: Input<number>;
}

/**
 * Default: one key that kubestrap makes, named `initial`. To rotate, add a key, activate it and remove the old one, with
 * a `pulumi up` for each. Any other change is refused.
 */
export interface KeyringArgs {
  /** All that are accepted, by names that are plain values. */
  keys: Record<string, KeyArgs>;
  /** The one that signs or encrypts. A plain value. */
  active: string;
}

/** Left empty, kubestrap makes the key. */
export interface KeyArgs {
  /** An RSA or ECDSA private key as PEM or, for encryption, 32 bytes in base64. Always stored as a secret. */
  key?: Input<string>;
  /** A CA's own certificate, as PEM. It may be reissued for the same key and subject at any time. */
  certificate?: Input<string>;
  /** The certificates above an intermediate CA, up to the root. They are served, and never trusted for clients. */
  chain?: Input<string>;
  /** For encryption, in place of `key`: the socket of a KMS v2 plugin on each control plane, as a plain value. A change restarts the API servers. */
  kmsSocket?: string;
}

/** The arguments of a cluster that end up in its certificates. Each means what it does in `ClusterArgs`. */
export interface ClusterPkiArgs {
  /** The nodes to issue certificates for, by name. */
  nodes: Record<string, PkiNodeArgs>;
  /** The name in the kubeconfig. Default: the component's name. */
  clusterName?: Input<string>;
  /** Where clients outside the cluster reach the API. Default: the first active control plane. */
  endpoint?: Input<string>;
  /** As `apiServer.extraSans`. */
  extraSans?: Input<Input<string>[]>;
  /** For the API's own Service. */
  network?: Input<PkiNetworkArgs>;
  /** As for a cluster. */
  pki?: PkiArgs;
  /** As for a cluster. */
  encryption?: PkiEncryptionArgs;
}

export interface PkiEncryptionArgs {
  /** As for a cluster. */
  keyring?: KeyringArgs;
}

export interface PkiNodeArgs {
  /** A plain value. */
  role: Role;
  /** Goes into the node's certificates. */
  address: Input<string>;
  /** Goes into its kubelet's certificate too. Default: none. */
  secondaryAddress?: Input<string>;
  /** A lost node gets nothing. Default: `active`. */
  state?: NodeState;
}

export interface PkiNetworkArgs {
  /** As for a cluster. */
  serviceCidrs?: Input<Input<string>[]>;
  /** As for a cluster. */
  dnsDomain?: Input<string>;
}
