import { Reboot } from "../../args";
import { matching, object, oneOf, type Parsed } from "./combinators";
import { timeoutSeconds } from "./rollout";
import { script } from "./script";

export const maintenanceSchema = object({
  id: matching(/^\w[\w.-]{0,62}$/, "up to 63 letters, digits, dots and dashes, such as 2027-01-31"),
  script,
  reboot: oneOf(Object.values(Reboot)),
  timeoutSeconds,
});

export type MaintenanceInput = Parsed<typeof maintenanceSchema>;
