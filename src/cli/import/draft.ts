// A program's arguments while they are worked out, with the values that go into the stack's config.
import { isDeepStrictEqual } from "node:util";
import type { FlagLists } from "../../driver/kubeadm/installation";
import type { ArgumentPath } from "../../spec/argument-patterns";
import { isMap, PENDING } from "../../spec/parse/combinators";
import type { Document } from "../../spec/parse/documents";
import { withoutCredentials } from "../../spec/secrets/credentials";

/** A text that the program reads from the stack's config. */
export class Stored {
  constructor(
    readonly text: string,
    readonly isSecret = true,
  ) {}
}

const isTree = (value: unknown): value is Document => isMap(value) && !(value instanceof Stored);

/** Gives each leaf to `change`. */
export function mapLeaves(
  value: unknown,
  change: (leaf: unknown, path: ArgumentPath) => unknown,
  path: ArgumentPath = [],
): unknown {
  if (Array.isArray(value)) return value.map((entry, index) => mapLeaves(entry, change, [...path, String(index)]));
  if (!isTree(value)) return change(value, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, entry]) => [key, mapLeaves(entry, change, [...path, key])]),
  );
}

/** Without what is unset, and without the maps that this leaves empty. Lists stay as they are. */
export function pruned(value: Document): Document | undefined {
  const entries = Object.entries(value).flatMap(([key, entry]) => {
    const kept = isTree(entry) && Object.keys(entry).length > 0 ? pruned(entry) : entry;
    return kept === undefined ? [] : [[key, kept]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export const unlessEmpty = <T extends object>(value: T): T | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

export const unless = <T>(value: T, usual: unknown): T | undefined =>
  isDeepStrictEqual(value, usual) ? undefined : value;

export function withCredentialsStored(args: Document): Document {
  const open = withoutCredentials(mapLeaves(args, (leaf) => (leaf instanceof Stored ? "" : leaf)));
  const isCredential = (path: ArgumentPath): boolean =>
    path.reduce((part, key) => (part as Document)[key], open) === PENDING;
  return mapLeaves(args, (leaf, path) =>
    typeof leaf === "string" && isCredential(path) ? new Stored(leaf) : leaf,
  ) as Document;
}

/** As a program gives them: less those that have the value in `stock`, or any value where that has `true`. */
export function otherFlags(flags: FlagLists, stock: Record<string, string | true>): Record<string, string | string[]> {
  const others = Object.entries(flags).filter(
    ([name, values]) => stock[name] !== true && stock[name] !== values.join(),
  );
  return Object.fromEntries(others.map(([name, values]) => [name, values.length === 1 ? values[0]! : values]));
}

/** Less the fields that have the value in `stock`, or that `isUnset` takes for none. */
export function otherFields(
  given: Document,
  stock: Document,
  isUnset: (value: unknown, path: string) => boolean,
  at = "",
): Document {
  const entries = Object.entries(given).flatMap(([key, value]) => {
    const kept = isMap(value)
      ? unlessEmpty(otherFields(value, (stock[key] ?? {}) as Document, isUnset, `${at}${key}.`))
      : unless(value, stock[key]);
    return kept === undefined || kept === null || isUnset(kept, at + key) ? [] : [[key, kept]];
  });
  return Object.fromEntries(entries);
}
