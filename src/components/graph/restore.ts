import * as pulumi from "@pulumi/pulumi";
import { factsIn } from "../../protocol/host-report";
import { restoreData } from "../../protocol/verb-data";
import type { ClusterHandle } from "./cluster-handle";
import type { Node } from "./node";
import type { Command } from "./remote";

/** Checks the source, fences every control plane, and then restores on one. Gives what the `join`s must wait for. */
export function restoreEtcd(handle: ClusterHandle, controlPlanes: Node[], after: pulumi.Resource[]): Command[] {
  if (!handle.settings.restore) return [];
  const { id, node, source } = handle.settings.restore;
  const origin = controlPlanes.find(({ nodeName }) => nodeName === node)!;
  const context = pulumi.output({ restoreId: id, controlPlanes: handle.controlPlanes(), keyrings: handle.keyrings() });
  const dataFor = ({ target, facts }: Node, restoring: pulumi.Input<object>): pulumi.Output<string[]> =>
    pulumi.all([target, facts.nonce, restoring, context]).apply((values) => restoreData(...values));

  const inspect = origin.run(`${id}/inspect`, { verb: "inspect", data: dataFor(origin, source) }, after);
  const verdict = inspect.stdout.apply((stdout) => ({ isPending: factsIn(stdout).has("restore-pending") }));
  // These never run again, whatever becomes of the hosts that remember the id.
  const once = (member: Node, verb: string, earlier: pulumi.Resource[]): Command =>
    member.run(`${id}/${verb}`, { verb, once: true, data: dataFor(member, verdict) }, earlier);
  const fences = controlPlanes.map((member) => once(member, "fence", [inspect]));
  return [once(origin, "restore", fences), ...fences];
}
