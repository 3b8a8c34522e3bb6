import { type Document, valueAt } from "../../spec/parse/documents";
import type { Flags } from "../../spec/parse/flags";

/**
 * A leader that cannot renew its lease exits, and upstream's 10 s do not outlast a restart of its API server.
 * The lease must be the longer of the two, so our deadline goes when a user chooses the lease.
 */
export function leaseUnlessSet(flags?: Flags, config?: Document): { leaseDuration?: string; renewDeadline?: string } {
  const isSet = flags?.["leader-elect-lease-duration"] ?? valueAt(config, "leaderElection", "leaseDuration");
  return isSet ? {} : { leaseDuration: "30s", renewDeadline: "25s" };
}
