import * as pulumi from "@pulumi/pulumi";
import { type Context, objectsData, poolTeardownData, rosterData, type Target } from "../../protocol/verb-data";
import { shortHash } from "../../renderers/format/hashes";
import { assign } from "../../renderers/format/shell";
import type { ClusterObjects } from "../../renderers/objects";
import { vxlanPort } from "../../renderers/objects/flannel";
import { bootObjects, poolObjects, poolToken } from "../../renderers/objects/node-pool";
import { CONSENTS } from "../../spec/resolve/pool";
import { OWN } from "../../spec/validate-node-pool";
import type { Node } from "./node";
import type { PoolHandle } from "./pool-handle";
import { type Call, type Command, remote } from "./remote";
import { idOf, teardown } from "./teardown";

/** A NodePool's own commands, which run on the cluster's first control plane. */
export class PoolCommands {
  private readonly target: pulumi.Output<Target>;
  private readonly rendered: pulumi.Output<ClusterObjects>;
  private readonly context: pulumi.Output<Context>;

  /** `script` is what hosts that join by user data fetch. */
  constructor(
    private readonly handle: PoolHandle,
    private readonly nodes: Node[],
    script?: pulumi.Output<string>,
  ) {
    const { settings, pki, access, addressRanges } = handle;
    const { owner } = handle.pool;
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
    const own = pulumi.output({ owner, poolId: pki.clusterId, poolToken: token, skipChecks: settings.skipChecks });
    this.context = pulumi.all([own, handle.departures()]).apply((parts) => Object.assign({}, ...parts));
  }

  /** Its delete has work only if the first `up` did not get as far as the roster. */
  objects(after: pulumi.Resource[]): Command {
    const nodes = pulumi.all(this.nodes.map((node) => node.joining()));
    const targets = pulumi.all(this.nodes.map(({ target }) => target));
    const data = pulumi
      .all([this.target, this.rendered, nodes, this.context, targets])
      .apply(([target, objects, joining, context, activeNodes]) =>
        objectsData(target, objects, joining, { ...context, activeNodes }),
      );
    return this.run("objects", data, after, "pool_teardown");
  }

  /**
   * Two of them. The first to be deleted stops for pods' data, as any removal does. It is passed over when the cluster
   * goes in the same run, as all pods then do.
   */
  teardown(after: pulumi.Resource[], cluster?: pulumi.Resource): Command {
    const { prefix, parent } = this.handle;
    const call = (more: Context): Pick<Call, "ssh" | "retain" | "undo" | "data"> => ({
      ...this.onFirst("pool_teardown"),
      data: pulumi
        .all([this.target, this.context])
        .apply(([target, context]) => poolTeardownData(target, { ...context, poolToken: undefined, ...more })),
    });
    const last = teardown(`${prefix}/teardown`, call({ consents: [...CONSENTS] }), parent, after);
    return teardown(`${prefix}/vacate`, { ...call({}), deletedWith: cluster, dependsOn: [last] }, parent, [last]);
  }

  roster(ending: Command, after: pulumi.Resource[]): Command {
    const nodes = pulumi.all(this.nodes.map((node) => node.expected()));
    const data = pulumi
      .all([this.target, this.rendered, nodes, this.context, idOf(ending)])
      .apply(([target, objects, entries, context, teardownId]) =>
        rosterData(target, objects, [], entries, { ...context, teardownId }),
      );
    return this.run("roster", data, after);
  }

  private onFirst(undo?: string): Pick<Call, "ssh" | "retain" | "undo"> {
    const { settings, access } = this.handle;
    return { ssh: pulumi.secret(access.first.ssh), retain: settings.retainHosts, undo };
  }

  private run(name: string, statements: pulumi.Output<string[]>, after: pulumi.Resource[], undo?: string): Command {
    const { prefix, settings, parent } = this.handle;
    const data = pulumi
      .all([statements, settings.repair])
      .apply(([all, repair]) => [...all, assign("repair", shortHash(repair))]);
    return remote(`${prefix}/${name}`, { ...this.onFirst(undo), verb: `pool_${name}`, data }, parent, after);
  }
}
