// The root project's program: one cluster, described by stack config.
import { getStack } from "@pulumi/pulumi";
import { Cluster } from "./components/cluster";
import { argsFromStackConfig } from "./components/inputs/stack-config";

// The component's name is fixed, so that renaming the stack replaces nothing.
const cluster = new Cluster("cluster", { clusterName: getStack(), ...argsFromStackConfig() });

export const { kubeconfig, endpoint, caCertificate, ready, nodes, certificatesExpireAt, poolAccess } = cluster;
