import { isMap } from "../parse/combinators";

/** Later layers win. Maps merge, and anything else replaces. A `null` stays, so that it can still cancel a default. */
export function merge<T extends object>(...layers: (T | undefined)[]): T {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const earlier = merged.get(key);
    if (value !== undefined) merged.set(key, isMap(value) && isMap(earlier) ? merge(earlier, value) : value);
  }
  return Object.fromEntries(merged) as T;
}

/** For lists that users add to: what they left out of ours comes first, and their own order stands. */
export function including<T>(ours: T[], theirs: T[], keyOf: (item: T) => unknown = (item) => item): T[] {
  const given = new Set(theirs.map(keyOf));
  return [...ours.filter((item) => !given.has(keyOf(item))), ...theirs];
}
