// The order in which hosts are worked on.

/** Keeps the load on mirrors, registries and a bastion within bounds. */
export const MOST_AT_ONCE = 64;

/** Starts no further item once `mayStart` is false, and ends when those under way have. */
export async function atOnce<T>(
  items: T[],
  limit: number,
  work: (item: T) => Promise<unknown>,
  mayStart = (): boolean => true,
): Promise<void> {
  const queue = items.values();
  const lane = async (): Promise<void> => {
    for (const item of queue) if (mayStart()) await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(limit, MOST_AT_ONCE) }, lane));
}

export function countLanes(maxUnavailable: string, poolSize: number): number {
  const amount = parseInt(maxUnavailable);
  return Math.max(1, maxUnavailable.endsWith("%") ? Math.floor((poolSize * amount) / 100) : amount);
}

/** The first goes alone, as a canary. */
export async function inLanes<T>(
  items: T[],
  lanes: number,
  work: (item: T) => Promise<unknown>,
  mayStart: () => boolean,
): Promise<void> {
  await atOnce(items.slice(0, 1), 1, work, mayStart);
  await atOnce(items.slice(1), lanes, work, mayStart);
}
