import { createHash, createHmac } from "node:crypto";
import { stringify as stringifyToml } from "smol-toml";
import { stringify as stringifyYaml } from "yaml";
import { isMap } from "../spec/parser";

export function sortedEntries<T>(map: Record<string, T>): [string, T][] {
  return Object.entries(map).sort(([first], [second]) => (first < second ? -1 : 1));
}

/** Keys sorted and unset ones dropped, so that equal settings give equal bytes. */
function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical);
  if (!isMap(value)) return value;
  const entries = sortedEntries(value).filter(([, entry]) => entry !== undefined && entry !== null);
  return Object.fromEntries(entries.map(([key, entry]) => [key, canonical(entry)]));
}

// Go's YAML reader refuses these, or takes them for line breaks, unless they are escaped.
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Kubernetes reads YAML 1.1, in which a bare `no` is false. */
function yamlOf(json: string): string {
  const quoteAll = json.search(NEEDS_ESCAPE) >= 0;
  const style = quoteAll ? ({ defaultStringType: "QUOTE_DOUBLE", doubleQuotedAsJSON: true } as const) : {};
  const text = stringifyYaml(canonical(JSON.parse(json)), { version: "1.1", lineWidth: 0, ...style });
  return text.replace(NEEDS_ESCAPE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

// Writing YAML is the slowest part of rendering, and nodes share most of their documents.
const recent = new Map<string, string>();

export function toYaml(value: object): string {
  const json = JSON.stringify(value);
  if (recent.size > 200) recent.clear();
  if (!recent.has(json)) recent.set(json, yamlOf(json));
  return recent.get(json)!;
}

export function toJson(value: object): string {
  return JSON.stringify(canonical(value));
}

export function toToml(value: object): string {
  return `${stringifyToml(canonical(value)).trimEnd()}\n`;
}

export function toLines(lines: string[]): string {
  return `${lines.join("\n")}\n`;
}

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Shows that a secret changed. It is keyed, so it cannot confirm a guess. */
export function fingerprint(key: string, secret: string): string {
  return createHmac("sha256", key).update(secret).digest("hex").slice(0, 16);
}
