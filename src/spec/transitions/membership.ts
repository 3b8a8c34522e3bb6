// Which changes of control planes etcd can take in one run.
import type { Verdict } from "./verdict";

/** Each is absent while it is unknown. An empty instance was not given. */
export interface Incarnation {
  address?: string;
  instance?: string;
}

export interface Membership {
  controlPlanes: Record<string, Incarnation>;
  restore?: string;
}

/** A VM's id stays known while the VM stays, even if its address does not. */
export function isAnotherHost(live: Incarnation, wanted: Incarnation): boolean {
  if (live.instance && wanted.instance !== "" && wanted.instance !== live.instance) return true;
  return wanted.address === undefined ? !wanted.instance : wanted.address !== live.address;
}

function refusal(outgoing: string[], count: number): string {
  return (
    `${outgoing.join(", ")}: ${outgoing.length} of ${count} control planes would be replaced or lost at once, and etcd needs a majority to stay. ` +
    "Change fewer in each pulumi up, or add the new hosts under new names first. If they are gone for good, set etcd.restore."
  );
}

/** What becomes of a voter. */
export type Fate = "stays" | "removed" | "lost" | "replaced";

/** A majority may be removed, as that happens last and member by member. Then nothing else may change. */
export function judgeVoters(voters: [name: string, fate: Fate][], wanted: string[], isGuess = false): Verdict {
  const outgoing = voters.filter(([, fate]) => fate !== "stays");
  const onlyRemoves =
    wanted.every((name) => voters.some(([voter]) => voter === name)) &&
    outgoing.every(([, fate]) => fate === "removed");
  if (onlyRemoves || outgoing.length * 2 <= voters.length) return { refusals: [], warnings: [] };
  const hints = [
    ...(isGuess ? ["An address that is unknown counts as new, unless the node's instanceId is known."] : []),
    ...(outgoing.some(([, fate]) => fate === "lost")
      ? ["To destroy the cluster, pause the other control planes."]
      : []),
  ];
  const names = outgoing.map(([name]) => name);
  return { refusals: [[refusal(names, voters.length), ...hints].join(" ")], warnings: [] };
}

/** For a preview, which has the last run's record in place of etcd's. */
export function judgeMembership(live: Membership, wanted: Membership, lost: string[]): Verdict {
  if (wanted.restore !== undefined && wanted.restore !== live.restore) {
    const warning = `Unless the restore ${wanted.restore} has run before, this stops every control plane and replaces the cluster's data.`;
    return { refusals: [], warnings: [warning] };
  }
  const after = Object.keys(wanted.controlPlanes);
  const voters = Object.entries(live.controlPlanes).map(([name, host]): [string, Fate] => {
    if (!after.includes(name)) return [name, lost.includes(name) ? "lost" : "removed"];
    return [name, isAnotherHost(host, wanted.controlPlanes[name]!) ? "replaced" : "stays"];
  });
  const isGuess = voters.some(
    ([name, fate]) => fate === "replaced" && wanted.controlPlanes[name]!.address === undefined,
  );
  return judgeVoters(voters, after, isGuess);
}
