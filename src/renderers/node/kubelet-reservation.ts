// What the system keeps of a host's CPU and memory. The host works that out at each start of its kubelet.
import type { NodeSpec } from "../../spec/resolve/node";

// The memory manager's figures must add up to all that is reserved.
const FIELDS = ["systemReserved", "kubeReserved", "reservedSystemCPUs", "reservedMemory"];
const FLAGS = ["system-reserved", "kube-reserved", "reserved-cpus", "reserved-memory"];

export const RESERVATION_SETTING_NAMES = [...FIELDS, ...FLAGS];

/** Nothing, if the user reserves in any way of their own. */
export function reservationSetting({ kubelet: { config = {}, flags = {} } }: NodeSpec): Record<string, string> {
  const isUsers = FIELDS.some((field) => field in config) || FLAGS.some((flag) => flag in flags);
  return isUsers ? {} : { SYSTEM_RESERVED: "by-size" };
}
