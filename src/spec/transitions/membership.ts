// Which changes of control planes etcd can take in one run. `check_members` on the hosts has the last word.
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

/** A majority may be removed, as that happens last and member by member. Then nothing else may change. */
export function judgeMembership(live: Membership, wanted: Membership, lost: string[]): Verdict {
  if (wanted.restore !== undefined && wanted.restore !== live.restore) {
    const warning = `Unless the restore ${wanted.restore} has run before, this stops every control plane and replaces the cluster's data.`;
    return { refusals: [], warnings: [warning] };
  }
  const [before, after] = [Object.keys(live.controlPlanes), Object.keys(wanted.controlPlanes)];
  const replaced = before.filter(
    (name) => after.includes(name) && isAnotherHost(live.controlPlanes[name]!, wanted.controlPlanes[name]!),
  );
  const outgoing = before.filter((name) => !after.includes(name) || replaced.includes(name));
  const onlyRemoves =
    after.every((name) => before.includes(name)) &&
    !outgoing.some((name) => replaced.includes(name) || lost.includes(name));
  if (onlyRemoves || outgoing.length * 2 <= before.length) return { refusals: [], warnings: [] };
  const isGuess = replaced.some((name) => wanted.controlPlanes[name]!.address === undefined);
  const hints = [
    ...(isGuess ? ["An address that is unknown counts as new, unless the node's instanceId is known."] : []),
    ...(outgoing.some((name) => lost.includes(name))
      ? ["To destroy the cluster, pause the other control planes."]
      : []),
  ];
  return { refusals: [[refusal(outgoing, before.length), ...hints].join(" ")], warnings: [] };
}
