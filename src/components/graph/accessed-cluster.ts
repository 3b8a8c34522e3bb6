// The handle of a cluster that a NodePool reaches through its `poolAccess`.
import type * as pulumi from "@pulumi/pulumi";
import { NodeState } from "../../args";
import type { PoolAccess } from "../../spec/parse/pool-access";
import { ResolvedSpec } from "../inputs/resolved-spec";
import { poolCredentials } from "../pki/pool-credentials";
import type { ClusterHandle } from "./cluster-handle";
import { diallingOf } from "./dialling";
import { asWorkersCertificate } from "./format-1";

export interface AccessedCluster extends ClusterHandle {
  access: pulumi.Output<PoolAccess>;
  /** The pool's name in the cluster. */
  owner: string;
  addressRanges: pulumi.Output<string[]>;
}

export function accessedCluster(
  prefix: string,
  settings: ResolvedSpec,
  access: pulumi.Output<PoolAccess>,
  parent: pulumi.Resource,
): AccessedCluster {
  const clock = asWorkersCertificate(prefix, settings.shape.workers[0] ?? "");
  const [pki, workerCredentials] = poolCredentials(prefix, settings, access, parent, clock);
  return {
    ...{ parent, prefix, settings, access, pki, workerCredentials },
    dialling: diallingOf(settings, pki.clusterId),
    owner: settings.input.immediate.nodePool!.owner,
    addressRanges: settings.input.derive(["nodePool addressRanges"], ({ nodePool }) => nodePool!.addressRanges ?? []),
    apiServers: access.controlPlanes.apply((all) => all.map((each) => ({ ...each, state: NodeState.Active }))),
    workersKeyrings: access.keyrings,
  };
}
