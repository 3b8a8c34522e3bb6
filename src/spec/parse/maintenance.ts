import { Reboot } from "../../args";
import { object, oneOf, type Parsed } from "./combinators";
import { runId } from "./restore";
import { timeoutSeconds } from "./rollout";
import { script } from "./script";

export const maintenanceSchema = object({
  id: runId,
  script,
  reboot: oneOf(Object.values(Reboot)),
  timeoutSeconds,
});

export type MaintenanceInput = Parsed<typeof maintenanceSchema>;
