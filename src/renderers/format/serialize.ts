import { stringify as stringifyToml } from "smol-toml";
import { type DocumentOptions, type ScalarTag, type SchemaOptions, stringify as stringifyYaml } from "yaml";
import { isMap } from "../../spec/parse/combinators";
import { resolvePlain } from "../../spec/parse/yaml/scalars";

export function sortedEntries<T>(map: Record<string, T>): [string, T][] {
  return Object.entries(map).sort(([first], [second]) => (first < second ? -1 : 1));
}

/** Keys sorted and unset ones dropped, so that equal settings give equal bytes. In settings, `null` unsets. */
function canonical(value: unknown, keepsNull = false): unknown {
  if (Array.isArray(value)) return value.map((entry) => canonical(entry ?? null, keepsNull));
  if (!isMap(value)) return value;
  const entries = sortedEntries(value).filter(([, entry]) => entry !== undefined && (keepsNull || entry !== null));
  return Object.fromEntries(entries.map(([key, entry]) => [key, canonical(entry, keepsNull)]));
}

/** `JSON.stringify` refuses a bigint. */
function jsonOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(jsonOf).join()}]`;
  if (!isMap(value)) return typeof value === "bigint" ? String(value) : (JSON.stringify(value) ?? "null");
  return `{${Object.entries(value)
    .map(([key, entry]) => `${JSON.stringify(key)}:${jsonOf(entry)}`)
    .join()}}`;
}

// Go's YAML reader refuses these, or takes them for line breaks, unless they are escaped.
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Has the library quote whatever Kubernetes would not read as text, beyond what YAML 1.1 would not. */
const NOT_TEXT: ScalarTag = {
  tag: "!kubernetes",
  default: true,
  test: { test: (text: string) => text === "<<" || resolvePlain(text).type !== "str" } as RegExp,
  resolve: (text) => resolvePlain(text).value,
};

// With its tag for merges, it would write the key "<<" as one.
const SCHEMA: DocumentOptions & SchemaOptions = {
  version: "1.1",
  merge: false,
  customTags: (tags) => tags.filter((tag) => !(isMap(tag) && tag.tag === "tag:yaml.org,2002:merge")),
  compat: [NOT_TEXT],
};

function yamlOf(value: unknown, json: string): string {
  const quoteAll = json.search(NEEDS_ESCAPE) >= 0;
  const style = quoteAll ? ({ defaultStringType: "QUOTE_DOUBLE", doubleQuotedAsJSON: true } as const) : {};
  const text = stringifyYaml(value, { ...SCHEMA, lineWidth: 0, ...style });
  return text.replace(NEEDS_ESCAPE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

// Writing YAML is the slowest part of rendering, and nodes share most of their documents.
const recent = new Map<string, string>();

export function toYaml(settings: object, keepsNull = false): string {
  const value = canonical(settings, keepsNull);
  const json = jsonOf(value);
  if (recent.size > 200) recent.clear();
  if (!recent.has(json)) recent.set(json, yamlOf(value, json));
  return recent.get(json)!;
}

export function toJson(value: object): string {
  return jsonOf(canonical(value));
}

/** For a user's object, in which `null` is a value. */
export function toExactJson(value: object): string {
  return jsonOf(canonical(value, true));
}

export function toToml(value: object): string {
  return `${stringifyToml(canonical(value)).trimEnd()}\n`;
}

export function toLines(lines: string[]): string {
  return `${lines.join("\n")}\n`;
}

/** HAProxy's configuration, from each section's lines by its title. */
export function haproxyText(sections: Record<string, string[]>): string {
  return toLines(Object.entries(sections).flatMap(([title, lines]) => [title, ...lines.map((line) => `  ${line}`)]));
}
