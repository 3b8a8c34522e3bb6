import * as pulumi from "@pulumi/pulumi";
import { type ObjectsWork, objectsWork, type RosterWork, rosterWork, triggeredBy } from "../../protocol/cluster-work";
import type { Target } from "../../protocol/records";
import type { Values } from "../../protocol/verb-data";
import { type ClusterObjects, hasOwnServices, OBJECTS_RENDERING } from "../../renderers/objects";
import { vxlanPort } from "../../renderers/objects/flannel";
import { bootObjects, poolObjects, poolToken } from "../../renderers/objects/node-pool";
import type { KubernetesObject } from "../../renderers/objects/object";
import { resolveCluster } from "../../spec/resolve/cluster";
import { CONSENTS, resolvePools } from "../../spec/resolve/pool";
import { OWN } from "../../spec/validate-node-pool";
import { showArguments, shownArguments } from "../preview/show-arguments";
import type { AccessedCluster } from "./accessed-cluster";
import { removalValues } from "./cluster-handle";
import { clusterCommand, type ClusterStep } from "./cluster-step";
import { formerCommand } from "./format-1";
import { maintenanceOf, showMaintenance } from "./maintenance";
import type { NodeSet } from "./node-set";
import { type Call, type Command, dataOf, remote } from "./remote";
import { idOf, teardown } from "./teardown";
import type { Template } from "./user-data";

/** A NodePool's own commands, which run on the cluster's first control plane. */
export class PoolCommands {
  private readonly target: pulumi.Output<Target>;
  private readonly rendered: pulumi.Output<ClusterObjects>;
  /** What each verb takes its part of. */
  private readonly values: pulumi.Output<Values>;
  private readonly token: pulumi.Input<KubernetesObject[]>;

  /** A pool has a `template` if its hosts join by user data. */
  constructor(
    private readonly cluster: AccessedCluster,
    private readonly nodes: NodeSet,
    private readonly template?: Template,
  ) {
    const script = template?.script;
    const { settings, pki, owner, addressRanges } = cluster;
    this.target = cluster.firstControlPlane().target;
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
        hasOwnServices: hasOwnServices(whole),
        tunnelPort: vxlanPort(whole),
      }));
    this.token = script
      ? pulumi
          .all([pki.credentials[OWN.name]!["bootstrap-token"]!, pki.certificatesExpireAt])
          .apply((values) => [poolToken(owner, ...values)])
      : [];
    const own = { poolId: pki.clusterId, joinsItself: script && "yes", skippedChecks: settings.skipChecks };
    this.values = pulumi.all([own, removalValues(cluster)]).apply((parts) => Object.assign({}, ...parts));
  }

  /** The first runs nothing. Its delete has work only if the first `up` did not get as far as the roster. */
  objects(after: pulumi.Resource[]): [undo: Command, objects: pulumi.Resource] {
    const { prefix, parent, settings } = this.cluster;
    const data = dataOf("pool_teardown", this.target, this.values);
    const call = { ...this.onFirst(), verb: "pool_teardown" as const, dormant: true, data };
    const undo = remote(`${prefix}/objects`, call, parent, after);
    const work = pulumi
      .all([settings.repair, this.template?.following, this.rendered, this.nodes.joining(), this.token])
      .apply(([repair, following, ...parts]) => ({ ...triggeredBy(objectsWork(...parts), repair), following }));
    const values = pulumi
      .all([this.values, this.nodes.targets(), this.template?.secretWords])
      .apply(([own, activeNodes, secretWords]) => ({ ...own, activeNodes, secretWords }));
    const command = this.drive("objects", work, [undo], values, this.template);
    this.template?.show(command);
    return [undo, command];
  }

  /**
   * Two of them. The first to be deleted stops for pods' data, as any removal does. It is passed over when the cluster
   * goes in the same run, as all pods then do.
   */
  teardown(after: pulumi.Resource[], cluster?: pulumi.Resource): Command {
    const { prefix, parent } = this.cluster;
    const call = (more: Values): Pick<Call, "ssh" | "retain" | "undo" | "data"> => ({
      ...this.onFirst(),
      data: dataOf("pool_teardown", this.target, this.values, { isTeardown: "yes", ...more }),
    });
    const last = teardown(`${prefix}/teardown`, call({ consents: [...CONSENTS] }), parent, after);
    return teardown(`${prefix}/vacate`, { ...call({}), deletedWith: cluster, dependsOn: [last] }, parent, [last]);
  }

  roster(ending: Command, after: pulumi.Resource[]): ClusterStep {
    const { prefix, parent, settings, pki } = this.cluster;
    const work = pulumi
      .all([settings.repair, idOf(ending), this.rendered, this.nodes.expected(), maintenanceOf(settings)])
      .apply(([repair, teardownId, objects, ...rest]) =>
        triggeredBy(rosterWork(objects, [], ...rest), repair, teardownId),
      );
    const command = this.drive("roster", work, after);
    showMaintenance(this.cluster, command);
    showArguments(prefix, shownArguments(settings.input.showable, pki.fingerprintKey), parent, command);
    return { command, done: formerCommand(`${prefix}/roster`, command, parent) };
  }

  private onFirst(): Pick<Call, "ssh" | "retain" | "undo"> {
    const { settings, access } = this.cluster;
    return { ssh: pulumi.secret(access.first.ssh), retain: settings.retainHosts, undo: "pool_teardown" };
  }

  private drive(
    verb: "objects" | "roster",
    work: pulumi.Output<ObjectsWork | RosterWork>,
    after: pulumi.Resource[],
    values = this.values,
    { hooks, receipt }: Partial<Template> = {},
  ): ClusterStep["command"] {
    const { prefix, parent, access, dialling } = this.cluster;
    const run = {
      launcher: dialling.launcher,
      work,
      ssh: access.first.ssh,
      target: this.target,
      values,
      hooks,
      receipt,
    };
    return clusterCommand(`${prefix}/${verb}`, run, parent, after);
  }
}
