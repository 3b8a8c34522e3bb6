// What a `roster` is given of maintenance, and what a preview shows of that.
import type { Reboot } from "../args";
import type { MaintenanceSpec } from "../spec/resolve/maintenance";
import type { RolloutSpec } from "../spec/resolve/pool";

export interface HostMaintenance extends MaintenanceSpec {
  name: string;
  isControlPlane: boolean;
  rollout: RolloutSpec;
}

export interface MaintenanceWork {
  /** In their order. */
  hosts: HostMaintenance[];
  /** The nodes whose state is `maintenance`. */
  drained: string[];
}

export interface ShownMaintenance {
  /** Each run has the next hosts that are alike. */
  runs: { id: string; hasScript: boolean; reboot: Reboot; nodes: string[] }[];
  drained: string[];
}
