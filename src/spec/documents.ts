// Settings in another program's schema, given as objects or as text.
import { parse as parseToml, TomlError } from "smol-toml";
import { parseAllDocuments } from "yaml";
import { isMap, type Parser, parser, PENDING, type Place, refine, text } from "./parser";
import { conform, tidyPem } from "./upstream/conform";
import { tableOf } from "./versions";

export type Document = Record<string, unknown>;

/** Any field that is neither forced nor reserved replaces our default. */
export interface FieldPolicy {
  /** What the cluster depends on. A user may repeat these values, as a pasted document does, but not change them. */
  forced?: Document;
  /** Fields with an option of their own, by their keys joined with `/`, each with what to do instead. */
  reserved?: Record<string, string>;
}

export interface DocumentRules extends FieldPolicy {
  /** Its name in the upstream tables. */
  type: string;
  /** If that is not its kind. */
  kind?: string;
}

const MAX_FILE_BYTES = 1 << 20;
const MAX_DEPTH = 100;
const TOO_LARGE = "is larger than the limit of 1 MiB; shorten it";

export const OURS = "remove it";

export const fileText: Parser<string> = refine(text, (value, place) => {
  if (Buffer.byteLength(value) > MAX_FILE_BYTES) return place.refuse(TOO_LARGE);
  const isText = !/[\0\p{Surrogate}]/u.test(value);
  return isText
    ? tidyPem(value)
    : place.refuse("must be text, and holds binary data; for a program, use host.binaries");
});

/** Kubernetes reads YAML 1.1, but has no dates and no base-60 numbers. */
function isJsonTag(tag: unknown): boolean {
  return !isMap(tag) || (tag.format !== "TIME" && tag.tag !== "tag:yaml.org,2002:timestamp");
}

/** The documents in a text, less empty ones. */
export const yamlDocuments: Parser<unknown[]> = refine(fileText, (source, place) => {
  const parsed = parseAllDocuments(source, { version: "1.1", customTags: (tags) => tags.filter(isJsonTag) });
  const [error] = parsed.flatMap(({ errors }) => errors);
  if (error)
    return place.refuse(`is not valid YAML (${error.code} on line ${error.linePos?.[0].line}); correct that line`);
  try {
    return parsed.map((each) => each.toJS()).filter((value) => value !== null);
  } catch {
    return place.refuse("has a YAML alias with no anchor, or too many aliases; write the values out");
  }
});

export const fromYaml: Parser<unknown> = refine(yamlDocuments, ([first = {}, ...others], place) =>
  others.length > 0 ? place.refuse("holds several YAML documents; keep one") : first,
);

export const fromToml: Parser<unknown> = refine(fileText, (source, place) => {
  try {
    return parseToml(source.replace(/^\ufeff/, ""));
  } catch (error) {
    return place.refuse(`is not valid TOML on line ${(error as TomlError).line}; correct that line`);
  }
});

/** Notes what is pending, and gives the size. It stops at the limits, so a value that holds itself ends too. */
function measure(value: unknown, place: Place, room: number, depth: number): number {
  if (value === PENDING) return place.postpone() ?? 0;
  if (typeof value === "object" && value !== null) {
    let size = depth > MAX_DEPTH ? Infinity : 2;
    for (const [key, entry] of Object.entries(value)) {
      if (size > room) break;
      size += key.length + measure(entry, place.at(Array.isArray(value) ? +key : key), room - size, depth + 1);
    }
    return size;
  }
  const isJson = typeof value === "number" ? isFinite(value) : !["function", "bigint", "symbol"].includes(typeof value);
  if (!isJson) return place.refuse("must be text, a finite number, a boolean, a list or a map") ?? 0;
  return Buffer.byteLength(String(value));
}

/** A map of plain values, or text that `read` makes one of. */
export function anyDocument(read = fromYaml): Parser<Document> {
  return parser((given, place) => {
    const value = typeof given === "string" ? read(given, place) : given;
    if (value === undefined) return undefined;
    if (!isMap(value)) return place.refuse("must be a map, or the text of one, and not a file's path");
    const earlier = place.problems.length;
    if (measure(value, place, MAX_FILE_BYTES, 0) > MAX_FILE_BYTES) return place.refuse(TOO_LARGE);
    return place.problems.length > earlier ? undefined : value;
  });
}

/** Tools that print a whole configuration spell out what is unset. */
export function isBlank(value: unknown): boolean {
  return (
    ["", null, undefined, PENDING].includes(value as string) ||
    (typeof value === "object" && Object.keys(value!).length === 0)
  );
}

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((parent, key) => (isMap(parent) ? parent[key] : undefined), value);
}

function checkForced(given: unknown, forced: unknown, place: Place): void {
  if (isBlank(given)) return;
  if (isMap(forced) && isMap(given)) {
    for (const [key, entry] of Object.entries(forced)) checkForced(given[key], entry, place.at(key));
  } else if (JSON.stringify(given) !== JSON.stringify(forced)) {
    place.refuse(`is set by kubestrap, to ${JSON.stringify(forced)}; ${OURS}`);
  }
}

export function enforce(base: Parser<Document>, { forced = {}, reserved = {} }: FieldPolicy): Parser<Document> {
  return refine(base, (value, place) => {
    checkForced(value, forced, place);
    for (const [field, remedy] of Object.entries(reserved)) {
      const keys = field.split("/");
      if (!isBlank(valueAt(value, ...keys))) place.at(...keys).refuse(`is set by kubestrap; ${remedy}`);
    }
    return value;
  });
}

export function headerOf({ type, kind = type }: DocumentRules, minor?: string): { apiVersion?: string; kind?: string } {
  const apiVersion = tableOf("apiVersions", minor).get(type);
  return apiVersion ? { apiVersion, kind } : {};
}

/** A Kubernetes document, less its header. Any version of its API group may be named, as we write the minor's own. */
export function document(rules: DocumentRules): Parser<Document> {
  const checked = refine(anyDocument(), ({ apiVersion, kind, ...fields }, place) => {
    const header = headerOf(rules, place.minor);
    const groupOf = (name: unknown): string => String(name).replace(/\/v\d\w*$/, "");
    if (header.kind && !isBlank(kind) && kind !== header.kind) {
      return place.at("kind").refuse(`must be ${header.kind}, or left out`);
    }
    if (header.kind && !isBlank(apiVersion) && groupOf(apiVersion) !== groupOf(header.apiVersion)) {
      place.at("apiVersion").refuse(`must be ${header.apiVersion}, or left out`);
    }
    return conform(fields, rules.type, place) as Document;
  });
  return enforce(checked, rules);
}
