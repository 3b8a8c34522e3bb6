import { type FlagPolicy, type Flags, GATES, itemsIn } from "../../spec/parse/flags";
import { including } from "../../spec/resolve/merge";
import { sortedEntries } from "./serialize";

export type FlagValues = Record<string, string | number | boolean | Flags[string] | undefined>;

function textsOf(value: FlagValues[string]): string[] {
  if (typeof value !== "object") return value === undefined ? [] : [String(value)];
  if (Array.isArray(value)) return value;
  const gates = sortedEntries(value).map((gate) => gate.join("="));
  return gates.length > 0 ? [gates.join(",")] : [];
}

/** Validation has refused the flags that users may not set, so each of theirs replaces ours or adds to it. */
export function withUsersFlags(ours: FlagValues, theirs: Flags = {}, { added = [] }: FlagPolicy): FlagValues {
  const combined = Object.entries(theirs).map(([name, value]) => {
    if (name === GATES) return [name, { ...(ours[name] as object), ...value }];
    if (!added.includes(name)) return [name, value];
    return [name, including(itemsIn(textsOf(ours[name])), itemsIn(textsOf(value))).join(",")];
  });
  return { ...ours, ...Object.fromEntries(combined) };
}

/** Sorted by name. The values of a repeated flag keep their order. */
export function toFlags(flags: FlagValues): string[] {
  return sortedEntries(flags).flatMap(([name, value]) => textsOf(value).map((text) => `--${name}=${text}`));
}
