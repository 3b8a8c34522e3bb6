// Line-by-line differences between a component's old and new inputs, as previews and plans show them.
import { structuredPatch } from "diff";
import { stringify } from "yaml";
import { NodeState } from "../args";
import { sortedEntries } from "../renderers/format/serialize";
import { isMap, Place } from "../spec/parse/combinators";

export type Inputs = Record<string, unknown>;

/** What Pulumi writes for a value that is not known yet. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export const KNOWN_LATER = "(known after up)";

export interface Change {
  /** A file's path, an object's name, `binaries`, `metadata` or `arguments`. */
  subject: string;
  kind: "added" | "changed" | "removed" | "unknown";
  /** As in a unified diff. */
  lines: string[];
}

/** These inputs hold texts, which are compared singly. Any other input is one subject. */
const DEPTHS: Record<string, number> = { files: 1, objects: 1, manifests: 2 };

/** Beyond this many differing lines, comparing takes too long, and the result would not be read. */
const MAX_EDITS = 2000;

function textOf(value: unknown): string {
  const text = typeof value === "string" ? value : value === undefined ? "" : stringify(value, { lineWidth: 0 });
  return text.replaceAll(UNKNOWN, KNOWN_LATER).replace(/[^\n]$/, "$&\n");
}

function compare(subject: string, before: unknown, after: unknown): Change[] {
  if (after === UNKNOWN) return [{ subject, kind: "unknown", lines: [] }];
  const kind = before === undefined ? "added" : after === undefined ? "removed" : "changed";
  const [old, next] = [textOf(before), textOf(after)];
  if (kind === "changed" && old === next) return [];
  const patch = structuredPatch("", "", old, next, "", "", { context: 2, maxEditLength: MAX_EDITS });
  const lines = patch?.hunks.flatMap((hunk, index) => [...(index > 0 ? ["@@"] : []), ...hunk.lines]);
  return [{ subject, kind, lines: lines ?? [`@@ more than ${MAX_EDITS} lines differ`] }];
}

function keysOf(...maps: object[]): string[] {
  return [...new Set(maps.flatMap(Object.keys))].sort();
}

/** `depth` is how many levels of maps hold the texts. */
function compareWithin(depth: number, subject: string, before: unknown, after: unknown): Change[] {
  const [old = {}, next = {}] = [before, after];
  if (depth === 0 || !isMap(old) || !isMap(next)) return before === after ? [] : compare(subject, before, after);
  return keysOf(old, next).flatMap((key) => compareWithin(depth - 1, key, old[key], next[key]));
}

/** A line for each single value or list, with its whole path. */
function argumentLines(value: unknown, at: Place): string[] {
  const entries = isMap(value) ? sortedEntries(value) : [];
  if (entries.length > 0) return entries.flatMap(([key, entry]) => argumentLines(entry, at.at(key)));
  return at.path ? [`${at.path}: ${typeof value === "string" ? value : JSON.stringify(value)}\n`] : [];
}

export function changedArguments(before: unknown, after: unknown): Change[] {
  const [old, next] = [before, after].map((all) => (all === UNKNOWN ? all : argumentLines(all, new Place()).join("")));
  return compare("arguments", old, next).map((change) => ({
    ...change,
    lines: change.lines.filter((line) => line[0] !== " " && line !== "@@"),
  }));
}

/** State has no files of such a host, though the host still does. */
function isIdle({ host }: Inputs): boolean {
  return isMap(host) && (host.state ?? NodeState.Active) !== NodeState.Active;
}

export function changesIn(before: Inputs = {}, after: Inputs = {}): Change[] {
  const compared = isIdle(before) || isIdle(after) ? ["host"] : keysOf(before, after);
  return compared.flatMap((input) => compareWithin(DEPTHS[input] ?? 0, input, before[input], after[input]));
}

/** The same for hosts that change alike. Their addresses may stand beside a change without being part of it. */
export function essenceOf({ subject, kind, lines }: Change): string {
  return JSON.stringify([subject, kind, lines.filter((line) => line[0] !== " ")]);
}

/** Each starts the heading of a change in a preview. */
export const SIGNS = { added: "+", changed: "~", removed: "-", unknown: "~" };

/** A user's text in it may read like an announcement. */
export const isPrintedDiff = (message: string): boolean => /^[-+~] /.test(message);
