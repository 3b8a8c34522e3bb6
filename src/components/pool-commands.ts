import * as pulumi from "@pulumi/pulumi";
import { type Context, objectsData, rosterData, type Target } from "../renderers/commands";
import type { ClusterObjects } from "../renderers/objects";
import { vxlanPort } from "../renderers/objects/flannel";
import { bootObjects, poolObjects, poolToken } from "../renderers/objects/node-pool";
import { shortHash } from "../renderers/serialize";
import { assign } from "../renderers/shell";
import { OWN } from "../spec/node-pool";
import type { Node } from "./node";
import type { PoolScope } from "./pool-scope";
import { type Command, remote } from "./remote";

/** A NodePool's `objects` and `roster`, which run on the cluster's first control plane. */
export class PoolCommands {
  private readonly target: pulumi.Output<Target>;
  private readonly rendered: pulumi.Output<ClusterObjects>;
  private readonly context: pulumi.Output<Context>;

  /** `script` is what hosts that join by user data fetch. */
  constructor(
    private readonly scope: PoolScope,
    private readonly nodes: Node[],
    script?: pulumi.Output<string>,
  ) {
    const { settings, pki, access, addressRanges } = scope;
    const { owner } = scope.pool;
    const rollout = settings.rollout(owner);
    this.target = pulumi.all([access, rollout.timeout]).apply(
      ([
        {
          clusterId,
          first: { node, address, identity, instance },
        },
        timeout,
      ]) => ({ cluster: clusterId, node, address, identity, instance, timeout }),
    );
    this.rendered = pulumi
      .all([settings.cluster, settings.pools, pki.clusterId, addressRanges, script])
      .apply(([cluster, [pool], id, ranges, text]) => ({
        early: [...poolObjects(cluster, pool!, id, ranges), ...(text ? bootObjects(owner, text) : [])],
        late: [],
        hasPodNetwork: Boolean(cluster.addons.flannel),
        hasServiceProxy: false,
        tunnelPort: vxlanPort(cluster),
      }));
    const token =
      script &&
      pulumi
        .all([pki.credentials[OWN.name]!["bootstrap-token"]!, pki.certificatesExpireAt])
        .apply((values) => poolToken(owner, ...values));
    this.context = pulumi.output({
      owner,
      poolId: pki.clusterId,
      poolToken: token,
      paused: settings.shape.paused,
      skipChecks: settings.skipChecks,
      drainTimeout: rollout.drainTimeout,
    });
  }

  objects(after: pulumi.Resource[]): Command {
    const nodes = pulumi.all(this.nodes.map((node) => node.joining()));
    const data = pulumi
      .all([this.target, this.rendered, nodes, this.context])
      .apply((values) => objectsData(...values));
    return this.run("objects", data, after);
  }

  roster(after: pulumi.Resource[]): Command {
    const nodes = pulumi.all(this.nodes.map((node) => node.expected()));
    const data = pulumi
      .all([this.target, this.rendered, nodes, this.context])
      .apply(([target, objects, entries, context]) => rosterData(target, objects, [], entries, context));
    return this.run("roster", data, after);
  }

  /** Each tears the pool down, as a first `up` may have failed between them. */
  private run(name: string, statements: pulumi.Output<string[]>, after: pulumi.Resource[]): Command {
    const { prefix, settings, access, parent } = this.scope;
    const data = pulumi
      .all([statements, settings.repair])
      .apply(([all, repair]) => [...all, assign("repair", shortHash(repair))]);
    const call = {
      ssh: pulumi.secret(access.first.ssh),
      verb: `pool_${name}`,
      undo: "pool_teardown",
      retain: settings.retainHosts,
      data,
    };
    return remote(`${prefix}/${name}`, call, parent, after);
  }
}
