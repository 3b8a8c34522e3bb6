import { list, oneOf, type Parser, refine, trimmed } from "./combinators";

/** Those that test the cluster around a change. */
const OF_THE_GATE = [
  ...(["node-pressure", "running-pods", "new-pod", "logs", "exec", "dns", "services"] as const),
  ...(["writes", "scheduling", "etcd-alarms", "add-ons", "workloads", "admission", "new-nodes", "rehearsal"] as const),
];

export type GateCheck = (typeof OF_THE_GATE)[number] | "ready" | "rollout.readyWorkloads" | "rollout.checkScript";

/** The others keep data and quorum safe. */
export const SKIPPABLE_CHECKS = [
  ...["address", "cgroups", "clock", "cloud-init", "containerd", "disk", "firewall", "forwarding", "host-ports"],
  ...[
    "kernel",
    "kms",
    "leftovers",
    "mounts",
    "mtu",
    "overrides",
    "ports",
    "resolver",
    "routes",
    "schedule",
    "sysctls",
    "tools",
    "users-files",
    "virtual-ip",
  ],
  ...OF_THE_GATE,
];

const name = refine(trimmed, (value) => value.toLowerCase().replaceAll("_", "-"));

export const skipChecks: Parser<string[]> = list(refine(name, oneOf(SKIPPABLE_CHECKS)));
