// One cluster, described by stack config. Users' projects name this file as their `main`, and so does the root project.
import { getStack } from "@pulumi/pulumi";
import { Cluster } from "./components/cluster";
import { argsFromStackConfig } from "./components/inputs/stack-config";

// The component's name is fixed, so that renaming the stack replaces nothing.
const cluster = new Cluster("cluster", { clusterName: getStack(), ...argsFromStackConfig() });

export const { kubeconfig, endpoint, caCertificate, ready, nodes, certificatesExpireAt, poolAccess } = cluster;
