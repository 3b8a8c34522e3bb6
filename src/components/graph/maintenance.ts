// `host.maintenance`, and the nodes in that state. `roster` sees to both.
import * as pulumi from "@pulumi/pulumi";
import { changesIn } from "../../protocol/changes";
import type { HostMaintenance, MaintenanceWork, ShownMaintenance } from "../../protocol/maintenance";
import { MAINTENANCE_TYPE } from "../../protocol/resource-types";
import { inLayers, pick } from "../../spec/argument-patterns";
import type { ClusterInput } from "../../spec/parse/cluster";
import { resolveMaintenance } from "../../spec/resolve/maintenance";
import { poolOf, resolveRollout } from "../../spec/resolve/pool";
import type { ResolvedSpec } from "../inputs/resolved-spec";
import { shownComponent } from "../preview/printed-diff";
import type { ClusterHandle } from "./cluster-handle";

const PATTERNS = inLayers(["host maintenance"], "*", "*");

function mayHaveAny({ input, shape }: ResolvedSpec): boolean {
  if (input.immediate.nodePool?.isSelfJoining) return false;
  const { pools = {}, nodes = {}, ...own } = pick(input.immediate, PATTERNS);
  const layers = [own, ...Object.values(pools), ...Object.values(nodes)];
  return (
    shape.inMaintenance.length + input.lateAmong(PATTERNS).length > 0 || layers.some(({ host }) => host?.maintenance)
  );
}

export function maintenanceOf(settings: ResolvedSpec): pulumi.Output<MaintenanceWork> | undefined {
  if (!mayHaveAny(settings)) return undefined;
  const { active, inMaintenance } = settings.shape;
  const hostOf = (input: ClusterInput, name: string): HostMaintenance[] => {
    const own = resolveMaintenance(input, name);
    const isControlPlane = settings.isControlPlane(name);
    return own ? [{ ...own, name, isControlPlane, rollout: resolveRollout(input, poolOf(input, name)) }] : [];
  };
  return settings.once("maintenance", () =>
    settings.input.derive([...PATTERNS, "rollout", "pools * rollout", "nodes * pool"], (input) => ({
      hosts: [...active.controlPlanes, ...active.workers].flatMap((name) => hostOf(input, name)),
      drained: inMaintenance,
    })),
  );
}

function runsOf({ hosts }: MaintenanceWork): ShownMaintenance["runs"] {
  const runs: ShownMaintenance["runs"] = [];
  for (const { id, script, reboot, name } of hosts) {
    const [last, hasScript] = [runs.at(-1), Boolean(script)];
    if (last?.id === id && last.reboot === reboot && last.hasScript === hasScript) last.nodes.push(name);
    else runs.push({ id, hasScript, reboot, nodes: [name] });
  }
  return runs;
}

/** State takes it once `roster` has succeeded. */
export function showMaintenance({ prefix, parent, settings }: ClusterHandle, roster: pulumi.Resource): void {
  const work = maintenanceOf(settings);
  if (!work) return;
  const inputs = { runs: pulumi.unsecret(work.apply(runsOf)), drained: settings.shape.inMaintenance };
  const options = { parent, dependsOn: [roster] };
  shownComponent(MAINTENANCE_TYPE, `${prefix}/maintenance`, inputs, changesIn, options);
}
