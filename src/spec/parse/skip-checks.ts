import { list, oneOf, type Parser, refine, trimmed } from "./combinators";

/** The others keep data and quorum safe. */
export const SKIPPABLE_CHECKS = [
  ...["address", "cgroups", "clock", "cloud-init", "containerd", "disk", "firewall", "forwarding", "host-ports"],
  ...[
    "kernel",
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
];

const name = refine(trimmed, (value) => value.toLowerCase().replaceAll("_", "-"));

export const skipChecks: Parser<string[]> = list(refine(name, oneOf(SKIPPABLE_CHECKS)));
