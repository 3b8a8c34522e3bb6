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

/**
 * Runs `step` on a canary, and then on the rest in parallel lanes. `step` is given what its item must wait for.
 * An item that is exempt waits for none, and none waits for it.
 */
export function inLanes<T, R>(
  pool: T[],
  maxUnavailable: Promise<string>,
  step: (item: T, after: Promise<R | undefined>) => R,
  isExempt: (item: T) => Promise<boolean>,
): R[] {
  const waits = Promise.all([maxUnavailable, Promise.all(pool.map(isExempt))]).then(([limit, exempt]) => {
    const [canary, ...rest] = [...pool.keys()].filter((index) => !exempt[index]);
    const lanes = countLanes(limit, pool.length);
    return new Map(rest.map((index, place) => [index, done[rest[place - lanes] ?? canary!]]));
  });
  const done: R[] = pool.map((item, index) =>
    step(
      item,
      waits.then((earlier) => earlier.get(index)),
    ),
  );
  return done;
}

export function groupedBy<T>(items: T[], keyOf: (item: T) => string): [key: string, items: T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups];
}
