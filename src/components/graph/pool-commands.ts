import * as pulumi from "@pulumi/pulumi";
import { objectsValues, rosterValues, triggeredBy } from "../../protocol/cluster-work";
import type { Target } from "../../protocol/records";
import type { Values } from "../../protocol/verb-data";
import type { VerbName } from "../../protocol/verbs";
import { type ClusterObjects, OBJECTS_RENDERING } from "../../renderers/objects";
import { vxlanPort } from "../../renderers/objects/flannel";
import { bootObjects, poolObjects, poolToken } from "../../renderers/objects/node-pool";
import { resolveCluster } from "../../spec/resolve/cluster";
import { CONSENTS, resolvePools } from "../../spec/resolve/pool";
import { OWN } from "../../spec/validate-node-pool";
import type { AccessedCluster } from "./accessed-cluster";
import { removalValues } from "./cluster-handle";
import type { NodeSet } from "./node-set";
import { type Call, type Command, dataOf, packedDataOf, remote } from "./remote";
import { idOf, teardown } from "./teardown";

/** A NodePool's own commands, which run on the cluster's first control plane. */
export class PoolCommands {
  private readonly target: pulumi.Output<Target>;
  private readonly rendered: pulumi.Output<ClusterObjects>;
  /** What each of them takes its part of. */
  private readonly common: pulumi.Output<Values>[];
  private readonly token: pulumi.Input<Values>;

  /** `script` is what hosts that join by user data fetch. */
  constructor(
    private readonly cluster: AccessedCluster,
    private readonly nodes: NodeSet,
    script?: pulumi.Output<string>,
  ) {
    const { settings, pki, access, owner, addressRanges } = cluster;
    const { node, address, identity, instance } = access.first;
    this.target = pulumi.output({
      cluster: access.clusterId,
      node,
      address,
      identity,
      instance,
      timeout: settings.rollout(owner).timeout,
    });
    const specs = settings.input.derive(OBJECTS_RENDERING.reads, (input) => ({
      whole: resolveCluster(input),
      pool: resolvePools(input)[0]!,
    }));
    this.rendered = pulumi
      .all([specs, pki.clusterId, addressRanges, script])
      .apply(([{ whole, pool }, id, ranges, text]) => ({
        early: [...poolObjects(whole, pool, id, ranges), ...(text ? bootObjects(owner, text) : [])],
        late: [],
        hasPodNetwork: Boolean(whole.addons.flannel),
        hasServiceProxy: false,
        tunnelPort: vxlanPort(whole),
      }));
    this.token = script
      ? pulumi
          .all([pki.credentials[OWN.name]!["bootstrap-token"]!, pki.certificatesExpireAt])
          .apply((values) => ({ poolToken: poolToken(owner, ...values) }))
      : {};
    const own = pulumi.output({
      poolId: pki.clusterId,
      hasTeardown: "yes" as const,
      skippedChecks: settings.skipChecks,
    });
    this.common = [own, removalValues(cluster)];
  }

  /** Its delete has work only if the first `up` did not get as far as the roster. */
  objects(after: pulumi.Resource[]): Command {
    const { owner, settings } = this.cluster;
    const nodes = this.nodes.joining();
    const values = pulumi
      .all([settings.repair, this.nodes.targets(), this.rendered, nodes])
      .apply(([repair, activeNodes, ...parts]) => ({
        ...triggeredBy(objectsValues(owner, ...parts), repair),
        activeNodes,
      }));
    return this.run("objects", values, after, "pool_teardown");
  }

  /**
   * Two of them. The first to be deleted stops for pods' data, as any removal does. It is passed over when the cluster
   * goes in the same run, as all pods then do.
   */
  teardown(after: pulumi.Resource[], cluster?: pulumi.Resource): Command {
    const { prefix, parent } = this.cluster;
    const call = (more: Values): Pick<Call, "ssh" | "retain" | "undo" | "data"> => ({
      ...this.onFirst("pool_teardown"),
      data: dataOf("pool_teardown", this.target, ...this.common, { isTeardown: "yes", ...more }),
    });
    const last = teardown(`${prefix}/teardown`, call({ consents: [...CONSENTS] }), parent, after);
    return teardown(`${prefix}/vacate`, { ...call({}), deletedWith: cluster, dependsOn: [last] }, parent, [last]);
  }

  roster(ending: Command, after: pulumi.Resource[]): Command {
    const { owner, settings } = this.cluster;
    const values = pulumi
      .all([settings.repair, idOf(ending), this.rendered, this.nodes.expected()])
      .apply(([repair, teardownId, objects, nodes]) =>
        triggeredBy(rosterValues(owner, objects, [], nodes), repair, teardownId),
      );
    return this.run("roster", values, after);
  }

  private onFirst(undo?: VerbName): Pick<Call, "ssh" | "retain" | "undo"> {
    const { settings, access } = this.cluster;
    return { ssh: pulumi.secret(access.first.ssh), retain: settings.retainHosts, undo };
  }

  private run(
    name: "objects" | "roster",
    values: pulumi.Output<Values>,
    after: pulumi.Resource[],
    undo?: VerbName,
  ): Command {
    const { prefix, parent } = this.cluster;
    const verb = `pool_${name}` as const;
    const data = packedDataOf(verb, this.target, ...this.common, this.token, values);
    return remote(`${prefix}/${name}`, { ...this.onFirst(undo), verb, data }, parent, after);
  }
}
