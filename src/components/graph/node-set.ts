// What the commands that run once for a cluster or a NodePool need to know of its active nodes.
import * as pulumi from "@pulumi/pulumi";
import type { JoiningNode, RosterEntry } from "../../protocol/cluster-work";
import type { Facts } from "../../protocol/host-report";
import type { Target } from "../../protocol/records";

export interface NodeSet {
  stages: pulumi.Resource[];
  targets(): pulumi.Output<Target[]>;
  /** For `objects`. */
  joining(): pulumi.Output<JoiningNode[]>;
  /** For `roster`. */
  expected(): pulumi.Output<RosterEntry[]>;
  /** Needs them to have been rolled. */
  configVersions(): pulumi.Output<[name: string, version: string][]>;
}

export function unionOf(sets: NodeSet[]): NodeSet {
  const all = <T>(part: (set: NodeSet) => pulumi.Output<T[]>): pulumi.Output<T[]> =>
    pulumi.all(sets.map(part)).apply((lists) => lists.flat()) as pulumi.Output<T[]>;
  return {
    stages: sets.flatMap(({ stages }) => stages),
    targets: () => all((set) => set.targets()),
    joining: () => all((set) => set.joining()),
    expected: () => all((set) => set.expected()),
    configVersions: () => all((set) => set.configVersions()),
  };
}

export function joiningNode({ node: name, address, instance }: Target, facts: Facts, token?: string): JoiningNode {
  const { nonce, isUnclaimed, needsCertificate, outdatedHash } = facts;
  return {
    ...{ name, address, instance, nonce, isUnclaimed },
    token: needsCertificate || outdatedHash ? token : undefined,
    mayBeNew: needsCertificate,
  };
}
