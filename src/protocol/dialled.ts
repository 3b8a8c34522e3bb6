import type { Login } from "./connection";
import type { Target } from "./records";
import type { Values } from "./verb-data";

/** A node that the driver runs verbs on. */
export interface Dialled {
  login: Login;
  target: Target;
  values: Values;
  /** Decides which program `stage` leaves there. */
  isControlPlane?: boolean;
}
