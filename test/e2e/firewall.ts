import { run } from "../../lab/shell";
import { containerBase } from "../../lab/toolchain/debian";

/** Hosts have no firewall tools of their own. */
async function borrowed(host, ...command) {
  return run(["nsenter", `--net=/run/netns/${host.namespace}`, "chroot", await containerBase(), ...command]);
}

export const nft = (host, script) => borrowed(host, "/usr/sbin/nft", script);
export const iptables = (host, ...args) => borrowed(host, "/usr/sbin/iptables-nft", ...args);

/** Replaces the host's own rules for what comes in, or goes out. */
export function setFirewall(host, rules, hook = "input") {
  const chain = `chain ${hook} { type filter hook ${hook} priority 0; ${rules.map((rule) => `${rule};`).join(" ")} }`;
  return nft(host, `add table inet site; delete table inet site; table inet site { ${chain}; }`);
}
