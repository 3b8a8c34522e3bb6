import * as pulumi from "@pulumi/pulumi";
import { factsIn } from "../../protocol/host-report";
import type { ClusterStep } from "./cluster-step";
import type { NodeSet } from "./node-set";

export interface NodeStatus {
  /** A hash of the files that are live on the host, as of the last `up` that reached it. */
  configVersion: string;
  /** Whether the Node was Ready at the end of the last `up` that changed anything. */
  ready: boolean;
}

export function statusOfNodes(
  nodes: NodeSet,
  { command: roster }: ClusterStep,
): pulumi.Output<Record<string, NodeStatus>> {
  return pulumi.all([nodes.configVersions(), roster.stdout]).apply(([versions, stdout]): Record<string, NodeStatus> => {
    const facts = factsIn(stdout);
    return Object.fromEntries(
      versions.map(([name, configVersion]) => [name, { configVersion, ready: facts.has(`ready.${name}`) }]),
    );
  });
}
