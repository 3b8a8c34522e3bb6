// A pattern names arguments: keys with spaces between, `|` for a choice and `*` for any.

/** The keys that lead to an argument, or to a part of one. */
export type ArgumentPath = string[];

const allows = (choice: string, key: string): boolean => choice === "*" || choice.split("|").includes(key);

/** Whether a path is at or below a pattern. */
export function isWithin(path: ArgumentPath, pattern: string): boolean {
  return pattern.split(" ").every((choice, index) => index < path.length && allows(choice, path[index]!));
}

/** Whether a path is at, below or above a pattern. */
export function overlaps(path: ArgumentPath, pattern: string): boolean {
  return pattern.split(" ").every((choice, index) => index >= path.length || allows(choice, path[index]!));
}

/** The same arguments wherever a node may get them: from the cluster, from its pool, or as its own. */
export function inLayers(patterns: string[], pool: string, node: string): string[] {
  return patterns.flatMap((pattern) => [pattern, `pools ${pool} ${pattern}`, `nodes ${node} ${pattern}`]);
}

/** The path without its node or pool. Nothing, if that is another. */
export function asSeenBy(pool: string, node: string, path: ArgumentPath): ArgumentPath | undefined {
  if (!isWithin(path, "nodes|pools *")) return path;
  return path[1] === (path[0] === "nodes" ? node : pool) ? path.slice(2) : undefined;
}

function picked(value: unknown, patterns: string[][]): unknown {
  const isOpen = typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
  if (!isOpen || patterns.some((pattern) => pattern.length === 0)) return value;
  const named = new Set(patterns.flatMap(([choice]) => choice!.split("|")));
  const keys = named.has("*") ? Object.keys(value) : [...named].filter((key) => Object.hasOwn(value, key));
  const below = (key: string): string[][] =>
    patterns.flatMap(([choice, ...rest]) => (allows(choice!, key) ? [rest] : []));
  return Object.fromEntries(keys.map((key) => [key, picked((value as Record<string, unknown>)[key], below(key))]));
}

/** The arguments that the patterns name, and no others. An Output on the way to one stays whole. */
export function pick<T>(args: T, patterns: string[]): T {
  return picked(
    { ...args },
    patterns.map((pattern) => pattern.split(" ")),
  ) as T;
}
