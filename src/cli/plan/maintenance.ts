// What a preview says of `host.maintenance`, and of nodes that enter that state.
import type { Reboot } from "../../args";
import { KNOWN_LATER } from "../../protocol/changes";
import type { ShownMaintenance } from "../../protocol/maintenance";
import { parseUrn } from "../urn";
import { inputsOf, type Step } from "./preview";

/** `targets` are in their order. A host that has been through that id before is passed over. */
export interface PlannedMaintenance {
  id: string;
  hasScript: boolean;
  reboot: Reboot;
  targets: string[];
}

const shownBy = (step: Step, side: "oldState" | "newState"): Partial<ShownMaintenance> => inputsOf(step, side) ?? {};

const componentOf = ({ urn }: Step): string => parseUrn(urn).name.slice(0, -"/maintenance".length);

export function maintenanceIn(step: Step): PlannedMaintenance[] {
  const [{ runs: before = [] }, { runs: after = [] }] = [shownBy(step, "oldState"), shownBy(step, "newState")];
  if (!Array.isArray(after))
    return [{ id: KNOWN_LATER, hasScript: true, reboot: "if-required", targets: [componentOf(step)] }];
  const done = new Set(before.flatMap(({ id, nodes }) => nodes.map((node) => `${id} ${node}`)));
  return after.flatMap(({ nodes, ...run }) => {
    const due = nodes.filter((node) => !done.has(`${run.id} ${node}`));
    return due.length > 0 ? { ...run, targets: due.map((node) => `${componentOf(step)}/${node}`) } : [];
  });
}

export function drainedForStateIn(step: Step): string[] {
  const [{ drained: before = [] }, { drained: after = [] }] = [shownBy(step, "oldState"), shownBy(step, "newState")];
  return after.filter((node) => !before.includes(node)).map((node) => `${componentOf(step)}/${node}`);
}
