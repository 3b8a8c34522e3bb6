export { Cluster } from "./components/cluster";
export { HostService } from "./components/host-service";
export { NodePool } from "./components/node-pool";
export { ClusterPki } from "./components/pki";
export type { NodeStatus } from "./components/status";
export * from "./spec/args";
export type * as upstream from "./spec/upstream/types";
