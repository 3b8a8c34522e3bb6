/** Runs `step` on each item in turn. Each waits for all earlier ones, as Pulumi orders deletes by direct edges alone. */
export function inTurn<T, R>(items: T[], after: R[], step: (item: T, after: R[]) => R): R[] {
  const done: R[] = [];
  for (const item of items) done.push(step(item, [...after, ...done]));
  return done;
}

function countLanes(maxUnavailable: string, poolSize: number): number {
  const amount = parseInt(maxUnavailable);
  return Math.max(1, maxUnavailable.endsWith("%") ? Math.floor((poolSize * amount) / 100) : amount);
}

/** Runs `step` on a canary, and then on the rest in parallel lanes. `step` is given what its item must wait for. */
export function inLanes<T, R>(
  pool: T[],
  maxUnavailable: Promise<string>,
  step: (item: T, after: Promise<R[]>) => R,
): R[] {
  const done: R[] = [];
  for (const [index, item] of pool.entries()) {
    const before = (limit: string): R[] =>
      index === 0 ? [] : [done[Math.max(0, index - countLanes(limit, pool.length))]!];
    done.push(step(item, maxUnavailable.then(before)));
  }
  return done;
}

export function groupedBy<T>(items: T[], keyOf: (item: T) => string): [key: string, items: T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups];
}
