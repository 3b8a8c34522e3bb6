import * as pulumi from "@pulumi/pulumi";
import { NODE_TYPE } from "../../protocol/resource-types";
import type { ClusterHandle } from "./cluster-handle";
import { dormantJoin } from "./dormant-join";
import { type NodeSet, unionOf } from "./node-set";
import { barrier } from "./remote";
import { WorkerPool } from "./worker-pool";

/** The workers that a Cluster or a NodePool dials. */
export class WorkerGroup {
  readonly nodes: NodeSet;
  private readonly names: string[];
  private readonly pools: WorkerPool[];

  constructor(private readonly cluster: ClusterHandle) {
    const { settings } = cluster;
    const { workers, lost } = settings.shape;
    const all = [...workers, ...lost.filter((name) => !settings.isControlPlane(name))];
    this.names = settings.input.immediate.nodePool?.isSelfJoining ? [] : all;
    const pools = [...new Set(this.names.map((name) => settings.poolOf(name)))].sort();
    this.pools = pools.map(
      (pool) =>
        new WorkerPool(
          cluster,
          pool,
          this.names.filter((name) => settings.poolOf(name) === pool),
        ),
    );
    this.nodes = unionOf(this.pools);
  }

  /** Puts each worker's reset on record, before `roll` claims its host. Gives what stands for them all. */
  join(after: pulumi.Resource[]): pulumi.Resource {
    const { prefix, parent } = this.cluster;
    // A URN has its parents' types. Under another name than the component's, an alias of that would not reach the joins.
    const holder = new pulumi.ComponentResource(NODE_TYPE, prefix, {}, { parent });
    const joins = this.names.map((name) => dormantJoin(this.cluster, name, holder, after));
    return barrier(`${prefix}/joined`, parent, joins);
  }

  /** A new worker can register once `objects` has made its token. */
  roll(after: pulumi.Resource[]): pulumi.Resource[] {
    return this.pools.flatMap((pool) => pool.roll(after));
  }
}
