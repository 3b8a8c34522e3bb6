// Checks a value against one of upstream's Go types. `[]T` is a list, `[key]T` one that patches merge by key, and `{}T` a map.
import { anyMap, isMap, oneOf, PENDING, type Place, suggestion } from "../parse/combinators";
import { CHOICES, REQUIRED } from "./constraints";
import { isScalar, scalarProblem } from "./scalars";
import { minorsWith, tableOf } from "./versions";

export interface Container {
  isList: boolean;
  mergeKey?: string;
  item: string;
}

export function containerOf(type: string): Container | undefined {
  const [, mergeKey, item] = /^(?:\[(\w*)\]|\{\})(.+)$/.exec(type) ?? [];
  return item ? { isList: mergeKey !== undefined, mergeKey: mergeKey || undefined, item } : undefined;
}

/** The name's entry in the table, or a refusal that gives the minors that have it and the nearest name in this one. */
export function lookUp(table: string, name: string, noun: string, place: Place): string | undefined {
  const entries = tableOf(table, place.minor);
  if (entries.has(name)) return entries.get(name);
  const nearest = suggestion(name, [...entries.keys()]);
  const minors = minorsWith(table, name);
  const program = /^containerd\/|\/etcd$/.exec(table)?.[0].replace("/", "") ?? "Kubernetes";
  if (minors.length === 0) return place.refuse(`unknown ${noun}; ${nearest}`);
  return place.refuse(
    `${program} ${place.minor} lacks this ${noun}, which is in ${minors.join(", ")}; remove it; ${nearest}`,
  );
}

/** Windows line ends, which tools that read PEM take differently. */
export function tidyPem(text: string): string {
  return /^\s*-----BEGIN /.test(text) ? text.replaceAll("\r\n", "\n") : text;
}

function isUnset(value: unknown): boolean {
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

function conformList(value: unknown, { mergeKey, item }: Container, place: Place, field?: string): unknown {
  if (!Array.isArray(value)) return place.refuse("must be a list");
  const entries = value.map((entry, index) => {
    if (mergeKey && isMap(entry) && isUnset(entry[mergeKey])) place.at(index, mergeKey).refuse("is missing; set it");
    return conform(entry, item, place.at(index), field);
  });
  return entries.filter((entry) => entry !== undefined && entry !== null);
}

function conformMap(value: unknown, { item }: Container, place: Place, field?: string): unknown {
  const entries = Object.entries(anyMap(value, place) ?? {}).map(([key, entry]) => {
    if (field?.endsWith(".featureGates")) lookUp("featureGates", key, "feature gate", place.at(key));
    // Such as `cpu: 1` among reserved resources, which stack config would not keep as text.
    const isBare = item === "string" && ["number", "bigint", "boolean"].includes(typeof entry);
    return [key, conform(isBare ? String(entry) : entry, item, place.at(key))];
  });
  return Object.fromEntries(entries);
}

function conformStruct(value: unknown, type: string, place: Place): unknown {
  const fields = anyMap(value, place);
  if (!fields) return undefined;
  for (const name of (REQUIRED[type] ?? []).filter((name) => isUnset(fields[name]))) {
    place.at(name).refuse("is missing or empty; set it");
  }
  const entries = Object.entries(fields).map(([name, entry]) => {
    if (entry === undefined) return [name, entry];
    if (name === "$patch" && place.path.includes(".podPatch."))
      return [name, oneOf(["delete", "replace"])(entry, place.at(name))];
    let fieldType = lookUp(type, name, "field", place.at(name));
    // A built-in scheduler plugin's settings have a type of its name. Another's may be anything.
    const pluginType = typeof fields.name === "string" ? `${fields.name}Args` : "";
    if (type === "PluginConfig" && name === "args" && tableOf(pluginType, place.minor).size > 0) fieldType = pluginType;
    return [name, fieldType && conform(entry, fieldType, place.at(name), `${type}.${name}`)];
  });
  return Object.fromEntries(entries);
}

/** Gives the value back, tidied. `field` is `<type>.<name>` of the field that holds it. */
export function conform(value: unknown, type: string, place: Place, field?: string): unknown {
  if (value === undefined || value === null || value === PENDING || type === "any") return value;
  const container = containerOf(type);
  if (container) return (container.isList ? conformList : conformMap)(value, container, place, field);
  if (!isScalar(type)) return conformStruct(value, type, place);
  const problem = scalarProblem(value, type);
  if (problem) return place.refuse(problem);
  if (typeof value !== "string") return value;
  const choices = field && CHOICES[field];
  return choices && value !== "" ? oneOf(choices)(value, place) : tidyPem(value);
}
