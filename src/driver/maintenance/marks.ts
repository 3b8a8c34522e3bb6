// What Nodes' annotations say of maintenance. They spare a login, and each host's own record decides.
import type { RosterWork } from "../../protocol/cluster-work";
import type { LiveNode } from "../kubernetes";
import { noteOn } from "../node-notes";

/** The id that it has been through, or one that is under way. */
export const MAINTENANCE = "maintenance";

/** It has been drained for its state. */
export const DRAINED = "drained";

export const underWay = (id: string): string => `${id}, under way`;

/** A host on which its maintenance has failed may be half patched. */
export function isHalfMaintained(node: LiveNode, { maintenance }: Pick<RosterWork, "maintenance">): boolean {
  const own = maintenance?.hosts.find(({ name }) => name === node.metadata.name);
  return own !== undefined && noteOn(node, MAINTENANCE) === underWay(own.id);
}
