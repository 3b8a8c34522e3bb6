import { Reboot } from "../../args";
import type { ClusterInput } from "../parse/cluster";
import type { MaintenanceInput } from "../parse/maintenance";
import { merge } from "./merge";
import { poolOf } from "./pool";

export interface MaintenanceSpec {
  id: string;
  script?: string;
  reboot: Reboot;
  timeout: number;
}

/** Nothing, if the node has none. */
export function resolveMaintenance(input: ClusterInput, name: string): MaintenanceSpec | undefined {
  const layers = [input, input.pools?.[poolOf(input, name)], input.nodes![name]];
  const {
    id,
    script,
    reboot = Reboot.Never,
    timeoutSeconds = 1800,
  } = merge<MaintenanceInput>(...layers.map((layer) => layer?.host?.maintenance));
  return id === undefined ? undefined : { id, script, reboot, timeout: timeoutSeconds };
}
