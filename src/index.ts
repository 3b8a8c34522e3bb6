export { Cluster } from "./components/cluster";
export { HostService } from "./components/host-service";
export { NodePool } from "./components/node-pool";
export { ClusterPki } from "./components/cluster-pki";
export type { NodeStatus } from "./components/graph/node-status";
export * from "./args";
export type * as upstream from "./args/upstream-types";
