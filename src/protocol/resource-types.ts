// The components whose inputs exist to be read, by people in previews and by the `kubestrap` command.

/** A control plane. One with no inputs is the parent of every worker's `join`. */
export const NODE_TYPE = "kubestrap:index:Node";

/** A pool's workers. */
export const WORKERS_TYPE = "kubestrap:index:Workers";
