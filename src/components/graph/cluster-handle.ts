// What nodes need of their cluster, whether it is in their own component or was reached through `poolAccess`.
import * as pulumi from "@pulumi/pulumi";
import { loginOf } from "../../protocol/connection";
import type { Dialled } from "../../protocol/dialled";
import type { ControlPlane, KeyringRecords, Target } from "../../protocol/records";
import type { Values } from "../../protocol/verb-data";
import { OWNER } from "../../renderers/objects/object";
import type { ResolvedSsh } from "../../spec/parse/ssh";
import { identityOf } from "../../spec/resolve/node";
import { detached } from "../engine/outputs";
import { ResolvedSpec } from "../inputs/resolved-spec";
import type { Credentials, WorkerCredentials } from "../pki/credentials";
import type { Dialling } from "./dialling";

export interface ClusterHandle {
  /** The component that has the nodes, and its name, with which its children's names begin. */
  parent: pulumi.Resource;
  prefix: string;
  settings: ResolvedSpec;
  pki: Credentials;
  workerCredentials: WorkerCredentials;
  dialling: Dialling;
  /** No more than a worker's proxy knows of the control planes, so that a change of the rest leaves workers alone. */
  apiServers: pulumi.Output<ControlPlane[]>;
  /** The one through which the cluster is tested. */
  firstControlPlane(): pulumi.Output<Dialled>;
  /** Those whose steps a worker must take in order. */
  workersKeyrings: pulumi.Output<KeyringRecords>;
}

/** How the URNs of its component's children begin. */
export async function urnStartOf({ parent, prefix }: ClusterHandle): Promise<string> {
  return (await detached(parent.urn, "")).slice(0, -`::${prefix}`.length);
}

/** With its host key. */
export function sshOf({ dialling }: ClusterHandle, name: string): pulumi.Output<ResolvedSsh> {
  return dialling.hosts.get(name)!.ssh;
}

export function targetOf({ settings, pki }: ClusterHandle, name: string): pulumi.Output<Target> {
  return settings.once(`target ${name}`, () =>
    pulumi
      .all([pki.clusterId, settings.identity(name), settings.instance(name), settings.rollout(settings.poolOf(name))])
      .apply(([cluster, node, instance, { timeout }]) => ({
        cluster,
        node: name,
        address: node.address,
        identity: identityOf(node),
        instance,
        timeout,
      })),
  );
}

export function dialledOf(cluster: ClusterHandle, name: string): pulumi.Output<Dialled> {
  return pulumi
    .all([sshOf(cluster, name), targetOf(cluster, name)])
    .apply(([ssh, target]) => ({ login: loginOf(ssh), target, values: {} }));
}

/** For a command that removes Nodes. */
export function removalValues({ settings }: ClusterHandle): pulumi.Output<Values> {
  const { paused, lost } = settings.shape;
  const { nodePool, pools = {} } = settings.input.immediate;
  const { consents, drainTimeout } = settings.rollout(nodePool?.owner);
  const others = Object.keys(pools).filter((pool) => pool !== nodePool?.owner);
  const poolConsents = others
    .sort()
    .map((pool) => settings.rollout(pool).consents.apply((own): [string, string[]] => [pool, own]));
  return pulumi.output({
    owner: nodePool?.owner ?? OWNER.value,
    paused,
    lost,
    consents,
    poolConsents,
    drainTimeout,
  }) as pulumi.Output<Values>;
}
