// The CPU and memory managers refuse to start on a state that they saved under other settings, so the host clears it when these change.
import type { NodeSpec } from "../../spec/resolve/node";
import { shortHash } from "../format/hashes";
import { toJson } from "../format/serialize";

const MANAGERS = {
  CPU_MANAGER_SETTINGS: {
    fields: ["cpuManagerPolicy", "cpuManagerPolicyOptions", "reservedSystemCPUs"],
    flags: ["cpu-manager-policy", "cpu-manager-policy-options", "reserved-cpus"],
  },
  MEMORY_MANAGER_SETTINGS: {
    fields: ["memoryManagerPolicy", "reservedMemory"],
    flags: ["memory-manager-policy", "reserved-memory"],
  },
};

export const MANAGER_SETTING_NAMES = Object.values(MANAGERS).flatMap(({ fields, flags }) => [...fields, ...flags]);

/** A hash for each manager, by the variable that holds it. */
export function managerSettings({ kubelet }: NodeSpec): Record<string, string> {
  const entries = Object.entries(MANAGERS).map(([variable, { fields, flags }]) => {
    const values = [...fields.map((field) => kubelet.config?.[field]), ...flags.map((flag) => kubelet.flags?.[flag])];
    return [variable, shortHash(toJson(values))];
  });
  return Object.fromEntries(entries);
}
