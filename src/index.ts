export { Cluster } from "./components/cluster";
export { ClusterPki } from "./components/pki";
export * from "./spec/args";
