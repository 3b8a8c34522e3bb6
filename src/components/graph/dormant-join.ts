// A `join` that runs nothing, and holds a host's reset: every worker's, and that of a control plane which is paused or lost.
import * as pulumi from "@pulumi/pulumi";
import { NodeState } from "../../args";
import { NODE_TYPE } from "../../protocol/resource-types";
import { irreplaceable, REMAKEABLE } from "../engine/irreplaceable";
import { shownHost } from "../preview/diff-inputs";
import { showApplied } from "../preview/show-applied";
import { type ClusterHandle, sshOf, targetOf } from "./cluster-handle";
import { type Call, dataOf, remote } from "./remote";

/** A lost node keeps one too, without the reset, since deleting the one it had would dial the host. */
export function dormantJoin(
  cluster: ClusterHandle,
  name: string,
  parent: pulumi.Resource,
  after: pulumi.Resource[],
): pulumi.CustomResource {
  const { settings, prefix } = cluster;
  const data = dataOf("reset", targetOf(cluster, name));
  const call: Call = { ssh: sshOf(cluster, name), verb: "join", dormant: true, data, retain: settings.retainHosts };
  // Its host would not be told of a successor.
  const reset = {
    undo: "reset" as const,
    hooks: irreplaceable(`${prefix}/joins`, "reset its host"),
    isShort: settings.stateOf(name) === NodeState.Active,
  };
  return remote(
    `${prefix}/${name}/join`,
    settings.shape.lost.includes(name) ? call : { ...call, ...reset },
    parent,
    after,
  );
}

export function idleControlPlanes(cluster: ClusterHandle): pulumi.CustomResource[] {
  const { settings, pki, prefix, parent } = cluster;
  const { paused, lost } = settings.shape;
  return [...paused, ...lost]
    .filter((name) => settings.isControlPlane(name))
    .map((name) => {
      const options = { parent, ...(lost.includes(name) && REMAKEABLE) };
      const node = new pulumi.ComponentResource(NODE_TYPE, `${prefix}/${name}`, {}, options);
      const host = shownHost(settings, name, pki.fingerprintKey);
      showApplied(`${prefix}/${name}/files`, { host }, node, []);
      return dormantJoin(cluster, name, node, []);
    });
}
