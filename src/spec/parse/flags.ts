import { lookUp } from "../upstream/conform";
import { flagProblem, takesOneValue } from "../upstream/scalars";
import { tableOf } from "../upstream/versions";
import {
  boolean,
  isMap,
  keyedMap,
  line,
  list,
  map,
  matching,
  type Parser,
  parser,
  PENDING,
  type Place,
  refine,
  trimmed,
} from "./combinators";

/** Each value of a list repeats the flag. Feature gates are a map, so that they merge by name. */
export type Flags = Record<string, string[] | Record<string, boolean>>;

export const GATES = "feature-gates";

/** Any flag that is neither refused nor added to replaces our default. */
export interface FlagPolicy {
  component: string;
  /** What the cluster depends on, each with what to do instead. A name that ends in `*` is a prefix. */
  refused: Record<string, string>;
  /** Lists with commas that keep our items. */
  added?: string[];
  /** Flags of which only some values work here. */
  limited?: Record<string, Parser<string>>;
}

export function valuesOf(flags: Flags | undefined, name: string): string[] {
  const values = flags?.[name];
  return Array.isArray(values) ? values : [];
}

export function itemsIn(values: string[]): string[] {
  return values
    .flatMap((value) => value.split(","))
    .map((item) => item.trim())
    .filter(Boolean);
}

const oneOrMore: Parser<string[]> = parser((value, place) =>
  Array.isArray(value) ? list(line)(value, place) : refine(line, (single) => [single])(value, place),
);

/** `A=true,B=false`, a list of such, or a map. */
function gates(component: string): Parser<Record<string, boolean>> {
  const name = refine(trimmed, (typed, place) => {
    const gate = typed.replace(/^kube:/, "");
    return component === "etcd" || lookUp("featureGates", gate, "feature gate", place) ? gate : undefined;
  });
  const pairs = refine(oneOrMore, (values) =>
    Object.fromEntries(itemsIn(values).map((item) => [item.split("=")[0], item.split("=")[1] ?? ""])),
  );
  return parser((value, place) => map(name, boolean)(isMap(value) ? value : pairs(value, place), place));
}

function flagValues(name: string, { component, limited }: FlagPolicy): Parser<Flags[string]> {
  if (name === GATES) return gates(component);
  return refine(oneOrMore, (values, place) => {
    const type = tableOf(`flags/${component}`, place.minor).get(name)!;
    if (values.length > 1 && takesOneValue(type)) return place.refuse("takes one value, and not a list; keep one");
    const problem = values.map((value) => flagProblem(value, type)).find(Boolean);
    if (problem) return place.refuse(problem);
    for (const value of values) limited?.[name]?.(value, place);
    return values.length > 0 ? values : undefined;
  });
}

/** Kubernetes takes underscores for dashes. */
function bareName(typed: string): string {
  return typed.trim().replace(/^--?/, "").replaceAll("_", "-");
}

function flagName({ component, refused }: FlagPolicy): Parser<string> {
  const syntax = matching(/^[a-z][a-z0-9-]*$/i, "a flag's name alone, such as max-pods", refine(trimmed, bareName));
  return refine(syntax, (name, place) => {
    const [, remedy] =
      Object.entries(refused).find(([key]) => (key.endsWith("*") ? name.startsWith(key.slice(0, -1)) : key === name)) ??
      [];
    if (remedy) return place.refuse(`is set by kubestrap; ${remedy}`);
    return lookUp(`flags/${component}`, name, "flag", place) && name;
  });
}

/** kubeadm lists flags as `{ name, value }`. */
function byName(entries: unknown[], place: Place): unknown {
  if (entries.some((entry) => entry === PENDING || (isMap(entry) && entry.name === PENDING))) return PENDING;
  const named = new Map<string, unknown[]>();
  for (const entry of entries) {
    if (!isMap(entry) || typeof entry.name !== "string")
      return place.refuse("must be a map from each flag's name to its value");
    named.set(entry.name, [...(named.get(entry.name) ?? []), entry.value]);
  }
  return Object.fromEntries(named);
}

export function flags(policy: FlagPolicy): Parser<Flags> {
  const byFlag = keyedMap(flagName(policy), (name) =>
    name === undefined ? () => undefined : flagValues(name, policy),
  );
  return parser((value, place) => byFlag(Array.isArray(value) ? byName(value, place) : value, place));
}
