import type * as pulumi from "@pulumi/pulumi";
import { groupedBy, inLanes } from "../../driver/lanes";
import type { ClusterHandle } from "./cluster-handle";
import { Node, type Surroundings } from "./node";

export function workersSurroundings({ apiServers, workersKeyrings }: ClusterHandle): Surroundings {
  return { controlPlanes: apiServers, keyrings: workersKeyrings };
}

/** The workers that a Cluster or a NodePool dials. */
export class WorkerGroup {
  readonly nodes: Node[];
  private readonly joins = new Map<Node, pulumi.Resource>();

  constructor(
    private readonly cluster: ClusterHandle,
    names: string[],
  ) {
    this.nodes = names.map((name) => new Node(cluster, name, workersSurroundings(cluster)));
  }

  join(after: pulumi.Resource[]): pulumi.Resource[] {
    for (const worker of this.nodes) this.joins.set(worker, worker.join(after));
    return [...this.joins.values()];
  }

  /**
   * Each pool has a canary and then its lanes. A worker rolls once it has joined, and has its token from `objects`.
   * A new one has nothing to interrupt, and so takes no turn.
   */
  roll(objects: pulumi.Resource): pulumi.Resource[] {
    const { settings } = this.cluster;
    return groupedBy(this.nodes, ({ nodeName }) => settings.poolOf(nodeName)).flatMap(([pool, members]) =>
      inLanes<Node, pulumi.Resource>(
        members,
        settings.maxUnavailable(pool),
        (worker, after) => worker.roll([objects, this.joins.get(worker)!, after.then((earlier) => earlier ?? objects)]),
        (worker) => worker.isNew(),
      ),
    );
  }
}
