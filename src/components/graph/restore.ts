import * as pulumi from "@pulumi/pulumi";
import { factsIn } from "../../protocol/host-report";
import { ControlPlaneNode } from "./control-plane";
import type { OwnCluster } from "./own-cluster";
import { type Command, dataOf } from "./remote";

/** Checks the source, fences every control plane, and then restores on one. Gives what the `join`s must wait for. */
export function restoreEtcd(
  cluster: OwnCluster,
  controlPlanes: ControlPlaneNode[],
  after: pulumi.Resource[],
): Command[] {
  if (!cluster.settings.restore) return [];
  const { id, node, source } = cluster.settings.restore;
  const origin = controlPlanes.find(({ nodeName }) => nodeName === node)!;
  const context = pulumi.output({ restoreId: id, controlPlanes: cluster.controlPlanes, keyrings: cluster.keyrings });
  const given = source.apply(({ snapshot, force }) => ({ restoreSource: snapshot, restoreForce: force }));
  const data = dataOf("inspect", origin.target, origin.facts, context, given);
  const inspect = origin.run(`${id}/inspect`, { verb: "inspect", data }, after);
  const verdict = inspect.stdout.apply((stdout) => ({ restorePending: factsIn(stdout).has("restore-pending") }));
  // These never run again, whatever becomes of the hosts that remember the id.
  const once = (member: ControlPlaneNode, verb: "fence" | "restore", earlier: pulumi.Resource[]): Command =>
    member.run(
      `${id}/${verb}`,
      { verb, once: true, data: dataOf(verb, member.target, member.facts, context, verdict) },
      earlier,
    );
  const fences = controlPlanes.map((member) => once(member, "fence", [inspect]));
  return [once(origin, "restore", fences), ...fences];
}
