import * as pulumi from "@pulumi/pulumi";
import { factsIn } from "../../protocol/host-report";
import type { Node } from "./node";
import type { Command } from "./remote";

export interface NodeStatus {
  /** A hash of the files that are live on the host, as of the last `up` that reached it. */
  configVersion: string;
  /** Whether the Node was Ready at the end of the last `up` that changed anything. */
  ready: boolean;
}

export function statusOfNodes(nodes: Node[], roster: Command): pulumi.Output<Record<string, NodeStatus>> {
  const versions = pulumi.all(nodes.map((node) => node.configVersion()));
  return pulumi.all([versions, roster.stdout]).apply(([configVersions, stdout]): Record<string, NodeStatus> => {
    const facts = factsIn(stdout);
    const entries = nodes.map(({ nodeName }, index) => [
      nodeName,
      { configVersion: configVersions[index], ready: facts.has(`ready.${nodeName}`) },
    ]);
    return Object.fromEntries(entries);
  });
}
