// The components that the `kubestrap` command finds in previews.

/** A control plane. The one that is named as its cluster is the parent of every worker's `join`. */
export const NODE_TYPE = "kubestrap:index:Node";

/** A pool's workers. */
export const WORKERS_TYPE = "kubestrap:index:Workers";

/** A cluster's add-ons and manifests. */
export const OBJECTS_TYPE = "kubestrap:index:ClusterObjects";

/** A HostService's. */
export const UNIT_TYPE = "kubestrap:index:Unit";

/** A child of one of those, whose inputs are its files or objects. Its name is its parent's, and one word more. */
export const APPLIED_TYPE = "kubestrap:index:Applied";

/** Its inputs say which nodes have which `host.maintenance`, and which are in that state. It is named likewise. */
export const MAINTENANCE_TYPE = "kubestrap:index:Maintenance";

/** Its inputs are the arguments that no file or object shows. It is named likewise. */
export const ARGUMENTS_TYPE = "kubestrap:index:Arguments";

/** In previews, one node of this name stands for all hosts that boot from a pool's user data. */
export const USER_DATA_NODE = "user-data";
