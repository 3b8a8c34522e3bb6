import * as pulumi from "@pulumi/pulumi";
import { inTurn } from "../../driver/lanes";
import { Node } from "./node";
import type { OwnCluster } from "./own-cluster";

/** A cluster's active control planes, which join and change one at a time. */
export class ControlPlanes {
  readonly nodes: Node[];

  constructor(cluster: OwnCluster) {
    const { shape, keyrings } = cluster.settings;
    // A paused worker matters only to a key's activation.
    const isRotating = Object.values(keyrings).some(({ keys }) => keys.length > 1);
    const surroundings = {
      controlPlanes: cluster.controlPlanes,
      keyrings: pulumi.output(cluster.keyrings),
      paused: isRotating ? shape.paused : [],
    };
    this.nodes = shape.active.controlPlanes.map((name) => new Node(cluster, name, surroundings));
  }

  join(after: pulumi.Resource[]): pulumi.Resource[] {
    return inTurn(this.nodes, after, (member, earlier) => member.join(earlier));
  }

  roll(after: pulumi.Resource[]): pulumi.Resource[] {
    return inTurn(this.nodes, after, (member, earlier) => member.roll(earlier));
  }
}
