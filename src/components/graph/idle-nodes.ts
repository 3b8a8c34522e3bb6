// Nodes that are paused or lost. Each keeps its `join`, since deleting that would dial the host.
import * as pulumi from "@pulumi/pulumi";
import { NodeState } from "../../args";
import { irreplaceable, REMAKEABLE } from "../engine/irreplaceable";
import { shownHost } from "../preview/diff-inputs";
import { type ClusterHandle, targetOf } from "./cluster-handle";
import { NODE_TYPE } from "./node";
import { type Call, dataOf, remote } from "./remote";

function idleJoin(cluster: ClusterHandle, name: string): pulumi.CustomResource {
  const { settings, pki } = cluster;
  const isLost = settings.shape.lost.includes(name);
  const prefix = `${cluster.prefix}/${name}`;
  const host = shownHost(settings, name, isLost ? NodeState.Lost : NodeState.Paused, pki.fingerprintKey);
  // Its files then show what changed meanwhile once it is active again.
  const options = {
    parent: cluster.parent,
    ignoreChanges: ["files", "binaries", "metadata"],
    ...(isLost && REMAKEABLE),
  };
  const parent = new pulumi.ComponentResource(NODE_TYPE, prefix, { host }, options);
  const data = dataOf("reset", targetOf(cluster, name));
  // Its host is not told of a successor.
  const hooks = irreplaceable(`${prefix}/join`, "reset its host");
  const call: Call = { ssh: settings.ssh(name), verb: "join", dormant: true, data, retain: settings.retainHosts };
  return remote(`${prefix}/join`, isLost ? call : { ...call, undo: "reset", hooks }, parent, []);
}

export function idleJoins(cluster: ClusterHandle): pulumi.CustomResource[] {
  const { paused, lost } = cluster.settings.shape;
  return [...paused, ...lost].map((name) => idleJoin(cluster, name));
}
