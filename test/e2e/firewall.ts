import { run } from "../../lab/shell";
import { containerBase } from "../../lab/toolchain/debian";

/** Hosts have no nft of their own. */
export async function nft(host, script) {
  const inside = ["nsenter", `--net=/run/netns/${host.namespace}`, "chroot", await containerBase()];
  return run([...inside, "/usr/sbin/nft", script]);
}

/** Replaces the host's own rules for what comes in, or goes out. */
export function setFirewall(host, rules, hook = "input") {
  const chain = `chain ${hook} { type filter hook ${hook} priority 0; ${rules.map((rule) => `${rule};`).join(" ")} }`;
  return nft(host, `add table inet site; delete table inet site; table inet site { ${chain}; }`);
}
