// The handle of a cluster that a NodePool reaches through its `poolAccess`.
import * as pulumi from "@pulumi/pulumi";
import { NodeState } from "../../args";
import { loginOf } from "../../protocol/connection";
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
  const { owner } = settings.input.immediate.nodePool!;
  const clock = asWorkersCertificate(prefix, settings.shape.workers[0] ?? "");
  const [pki, workerCredentials] = poolCredentials(prefix, settings, access, parent, clock);
  return {
    ...{ parent, prefix, settings, access, pki, workerCredentials },
    dialling: diallingOf(settings, pki.clusterId, parent),
    owner,
    addressRanges: settings.input.derive(["nodePool addressRanges"], ({ nodePool }) => nodePool!.addressRanges ?? []),
    apiServers: access.controlPlanes.apply((all) => all.map((each) => ({ ...each, state: NodeState.Active }))),
    firstControlPlane: () =>
      pulumi.all([access, settings.rollout(owner)]).apply(([{ clusterId, first }, { timeout }]) => {
        const { node, address, identity, instance, ssh } = first;
        return {
          login: loginOf(ssh),
          target: { cluster: clusterId, node, address, identity, instance, timeout },
          values: {},
        };
      }),
    workersKeyrings: access.keyrings,
  };
}
