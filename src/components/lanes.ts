/** The share of a pool that may be changing at once, though at least one node. */
const MAX_UNAVAILABLE = 0.1;

/** Runs `step` on each item in turn. Each waits for all earlier ones, as Pulumi orders deletes by direct edges alone. */
export function inTurn<T, R>(items: T[], after: R[], step: (item: T, after: R[]) => R): R[] {
  const done: R[] = [];
  for (const item of items) done.push(step(item, [...after, ...done]));
  return done;
}

/** Runs `step` on a canary, and then on the rest in parallel lanes. `step` is given what its item must wait for. */
export function inLanes<T, R>(pool: T[], step: (item: T, after: R[]) => R): R[] {
  const lanes = Math.max(1, Math.floor(pool.length * MAX_UNAVAILABLE));
  const done: R[] = [];
  for (const [index, item] of pool.entries())
    done.push(step(item, index === 0 ? [] : [done[Math.max(0, index - lanes)]!]));
  return done;
}

export function groupedBy<T>(items: T[], keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}
