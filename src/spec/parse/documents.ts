// Settings in another program's schema, given as objects or as text.
import { resolve } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, TomlError } from "smol-toml";
import { conform, tidyPem } from "../upstream/conform";
import { tableOf } from "../upstream/versions";
import { isMap, type Parser, parser, PENDING, type Place, refine, text } from "./combinators";
import { readYaml, YamlError } from "./yaml/read";

export type Document = Record<string, unknown>;

/** Any field that is neither forced nor reserved replaces our default. */
export interface FieldPolicy {
  /** What the cluster depends on. A user may repeat these values, as a pasted document does, but not change them. */
  forced?: Document;
  /** Fields with an option of their own, by their keys joined with `/`, each with what to do instead. */
  reserved?: Record<string, string>;
  /** Fields, named alike, that are dropped if their value asks for no more than we set. */
  needless?: Record<string, (value: unknown) => boolean>;
}

export interface DocumentRules extends FieldPolicy {
  /** Its name in the upstream tables. */
  type: string;
  /** If that is not its kind. */
  kind?: string;
}

const MIB = 1 << 20;
const MAX_DEPTH = 100;

export const OURS = "remove it";

function textWithin(mib: number, remedy: string): Parser<string> {
  return refine(text, (value, place) => {
    if (Buffer.byteLength(value) > mib * MIB) return place.refuse(`is larger than the limit of ${mib} MiB; ${remedy}`);
    const isText = !/[\0\p{Surrogate}]/u.test(value);
    return isText
      ? value
      : place.refuse("must be text in UTF-8, and holds binary data; for a program, use host.binaries");
  });
}

export const fileText: Parser<string> = refine(textWithin(1, "shorten it"), tidyPem);

/** What a paste brings along, which a parser knows only by its effect. */
function pastedOn(source: string, line: number): string | undefined {
  const typed = source.split("\n", line)[line - 1] ?? "";
  if (typed.includes("\u00a0")) return "a non-breaking space";
  return typed.startsWith("```") ? "a Markdown fence" : undefined;
}

// Arguments are validated several times over, and a large manifest takes seconds to read.
const recent = new Map<string, unknown[]>();

function documentsIn(source: string, place: Place): unknown[] | undefined {
  try {
    if (recent.size > 100) recent.clear();
    if (!recent.has(source)) recent.set(source, readYaml(source));
    return recent.get(source)!.filter((value) => value !== null);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    return place.refuse(
      `is not valid YAML (${pastedOn(source, error.line) ?? error.message} on line ${error.line}); correct that line`,
    );
  }
}

/** The documents in a text, less empty ones. */
export const yamlDocuments: Parser<unknown[]> = refine(textWithin(8, "split it into several entries"), documentsIn);

export const fromYaml: Parser<unknown> = refine(refine(fileText, documentsIn), ([first = {}, ...others], place) =>
  others.length > 0 ? place.refuse("holds several YAML documents; keep one") : first,
);

export const fromToml: Parser<unknown> = refine(fileText, (source, place) => {
  try {
    return parseToml(source.replace(/^\ufeff/, ""));
  } catch (error) {
    const { line } = error as TomlError;
    return place.refuse(
      `is not valid TOML on line ${line}; ${pastedOn(source, line)?.replace(/^a/, "remove the") ?? "correct that line"}`,
    );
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
  const isJson = typeof value === "number" ? isFinite(value) : !["function", "symbol"].includes(typeof value);
  if (!isJson) return place.refuse("must be text, a finite number, a boolean, a list or a map") ?? 0;
  return Buffer.byteLength(String(value));
}

/** A map of plain values, or text that `read` makes one of. */
export function anyDocument(read = fromYaml, mib = 1): Parser<Document> {
  return parser((given, place) => {
    const value = typeof given === "string" ? read(given, place) : given;
    if (value === undefined) return undefined;
    if (!isMap(value)) return place.refuse("must be a map, or the text of one, and not a file's path");
    const earlier = place.problems.length;
    if (measure(value, place, mib * MIB, 0) > mib * MIB)
      return place.refuse(`is larger than the limit of ${mib} MiB, or over ${MAX_DEPTH} levels deep; shorten it`);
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

/** One spelling for a path or a socket. */
export function plainPath(value: unknown): unknown {
  if (typeof value !== "string" || !/^(unix:\/\/)?\//.test(value)) return value;
  return resolve(value.replace("unix://", "")).replace(/^\/var\/run\//, "/run/");
}

function without(value: Document, [key = "", ...rest]: string[]): Document {
  const { [key]: entry, ...others } = value;
  return rest.length === 0 ? others : { ...value, [key]: without(entry as Document, rest) };
}

function checkForced(given: unknown, forced: unknown, place: Place): void {
  if (isBlank(given)) return;
  if (isMap(forced) && isMap(given)) {
    for (const [key, entry] of Object.entries(forced)) checkForced(given[key], entry, place.at(key));
  } else if (!isDeepStrictEqual(plainPath(given), plainPath(forced))) {
    place.refuse(`is set by kubestrap, to ${JSON.stringify(forced)}; ${OURS}`);
  }
}

export function enforce(
  base: Parser<Document>,
  { forced = {}, reserved = {}, needless = {} }: FieldPolicy,
): Parser<Document> {
  return refine(base, (whole, place) => {
    const value = Object.entries(needless).reduce((kept, [field, isNeedless]) => {
      const given = valueAt(kept, ...field.split("/"));
      return given !== undefined && isNeedless(given) ? without(kept, field.split("/")) : kept;
    }, whole);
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
