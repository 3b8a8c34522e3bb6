import { parseDocument } from "yaml";
import { isMap, type Parser, parser, PENDING, type Place } from "./parser";

/** Settings in some other program's schema. */
export type Document = Record<string, unknown>;

export interface DocumentRules {
  /** The `apiVersion` and `kind` that we write. */
  header?: Record<string, string>;
  /** Fields that the cluster depends on, by their keys joined with `/`, each with what to do instead. */
  reserved?: Record<string, string>;
}

export const MAX_DOCUMENT_BYTES = 1 << 20;

export const OURS = "remove it";

function fromYaml(source: string, place: Place): unknown {
  const parsed = parseDocument(source, { version: "1.1", customTags: (tags) => tags.filter(isJsonTag) });
  const [error] = parsed.errors;
  if (!error) return parsed.toJS() ?? {};
  if (error.code === "MULTIPLE_DOCS") return place.refuse("holds several YAML documents; keep one");
  return place.refuse(`is not valid YAML (${error.code} on line ${error.linePos?.[0].line}); correct that line`);
}

/** Kubernetes reads YAML 1.1, but has no dates and no base-60 numbers. */
function isJsonTag(tag: unknown): boolean {
  return !isMap(tag) || (tag.format !== "TIME" && tag.tag !== "tag:yaml.org,2002:timestamp");
}

function checkValues(value: unknown, place: Place): void {
  if (value === PENDING) {
    place.postpone();
  } else if (typeof value === "object" && value !== null) {
    for (const [key, entry] of Object.entries(value)) checkValues(entry, place.at(Array.isArray(value) ? +key : key));
  } else if (
    ["function", "bigint", "symbol"].includes(typeof value) ||
    (typeof value === "number" && !isFinite(value))
  ) {
    place.refuse("must be text, a finite number, a boolean, a list or a map");
  }
}

/** Whether the document sets the field, or replaces a map that holds it. */
function touches(value: unknown, [key, ...rest]: string[]): boolean {
  if (value === undefined || value === PENDING) return false;
  return key === undefined || !isMap(value) || touches(value[key], rest);
}

export function document({ header = {}, reserved = {} }: DocumentRules): Parser<Document> {
  return parser((given, place) => {
    if (
      Buffer.byteLength(JSON.stringify(given, (_, value) => (typeof value === "bigint" ? 0 : value)) ?? "") >
      MAX_DOCUMENT_BYTES
    ) {
      return place.refuse("is larger than the limit of 1 MiB; shorten it");
    }
    const value = typeof given === "string" && header.kind ? fromYaml(given, place) : given;
    if (value === undefined) return undefined;
    if (!isMap(value)) return place.refuse(`must be a map${header.kind ? ", or the YAML text of one" : ""}`);
    checkValues(value, place);
    for (const [field, expected] of Object.entries(header)) {
      if (![undefined, PENDING, expected].includes(value[field] as string))
        place.at(field).refuse(`must be ${expected}, or left out`);
    }
    for (const [field, remedy] of Object.entries(reserved)) {
      if (touches(value, field.split("/"))) place.at(...field.split("/")).refuse(`is set by kubestrap; ${remedy}`);
    }
    return value;
  });
}

/** Later layers win. Maps merge, and anything else replaces. A `null` stays, so that it can still cancel a default. */
export function merge<T extends object>(...layers: (T | undefined)[]): T {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const earlier = merged.get(key);
    if (value !== undefined) merged.set(key, isMap(value) && isMap(earlier) ? merge(earlier, value) : value);
  }
  return Object.fromEntries(merged) as T;
}
