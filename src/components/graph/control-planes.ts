import * as pulumi from "@pulumi/pulumi";
import type { JoiningNode, RosterEntry } from "../../protocol/cluster-work";
import { loginOf } from "../../protocol/connection";
import type { Target } from "../../protocol/records";
import { sshOf } from "./cluster-handle";
import { ControlPlaneNode } from "./control-plane";
import { joiningNode, type NodeSet } from "./node-set";
import type { OwnCluster } from "./own-cluster";

/** A cluster's active control planes, which join and change one at a time. */
export class ControlPlanes implements NodeSet {
  readonly nodes: ControlPlaneNode[];
  readonly stages: pulumi.Resource[];

  constructor(private readonly cluster: OwnCluster) {
    const { shape, keyrings } = cluster.settings;
    // A paused worker matters only to a key's activation.
    const isRotating = Object.values(keyrings).some(({ keys }) => keys.length > 1);
    const surroundings = {
      controlPlanes: cluster.controlPlanes,
      keyrings: pulumi.output(cluster.keyrings),
      paused: isRotating ? shape.paused : [],
    };
    this.nodes = shape.active.controlPlanes.map((name) => new ControlPlaneNode(cluster, name, surroundings));
    this.stages = this.nodes.map(({ staged }) => staged);
  }

  join(after: pulumi.Resource[]): pulumi.Resource[] {
    return this.inTurn((member, earlier) => member.join([...after, ...earlier]));
  }

  roll(after: pulumi.Resource[]): pulumi.Resource[] {
    return this.inTurn((member, earlier) => member.roll([...after, ...earlier]));
  }

  targets(): pulumi.Output<Target[]> {
    return pulumi.all(this.nodes.map(({ target }) => target));
  }

  joining(): pulumi.Output<JoiningNode[]> {
    return pulumi.all(
      this.nodes.map(({ target, facts }) => pulumi.all([target, facts]).apply((both) => joiningNode(...both))),
    );
  }

  expected(): pulumi.Output<RosterEntry[]> {
    const { settings } = this.cluster;
    return pulumi.output(
      this.nodes.map(({ nodeName: name, facts, target }) => ({
        ...{ name, target, nonce: facts.nonce, metadata: settings.metadata(name) },
        login: sshOf(this.cluster, name).apply(loginOf),
      })),
    );
  }

  configVersions(): pulumi.Output<[string, string][]> {
    return pulumi.all(
      this.nodes.map((node) => node.configVersion().apply((version): [string, string] => [node.nodeName, version])),
    ) as pulumi.Output<[string, string][]>;
  }

  /** Each waits for all earlier ones, as Pulumi orders deletes by direct edges alone. */
  private inTurn(step: (member: ControlPlaneNode, earlier: pulumi.Resource[]) => pulumi.Resource): pulumi.Resource[] {
    const done: pulumi.Resource[] = [];
    for (const member of this.nodes) done.push(step(member, done));
    return done;
  }
}
