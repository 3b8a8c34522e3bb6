// A preview shows a pool's files once, and for each worker only where it differs. `kubestrap plan` puts the two together.
import { applyPatch, structuredPatch } from "diff";
import { isMap } from "../spec/parse/combinators";

const ABSENT = "(none)";
const BETWEEN_HUNKS = "@@";

/** Without line numbers, which would change with the pool's text. So each hunk is found by its lines alone. */
function patched(text: string, lines: string[]): string | false {
  const hunks = lines
    .join("\n")
    .split(`\n${BETWEEN_HUNKS}\n`)
    .map((hunk) => hunk.split("\n"))
    .map((own) => {
      const without = (mark: string): number => own.filter((line) => line[0] !== mark && line[0] !== "\\").length;
      return { oldStart: 1, newStart: 1, oldLines: without("+"), newLines: without("-"), lines: own };
    });
  const names = { oldFileName: "", newFileName: "", oldHeader: "", newHeader: "" };
  return applyPatch(text, { ...names, hunks }, { autoConvertLineEndings: false });
}

/** A list, since Pulumi cuts a new text to three lines. The text itself, if no patch leads back to it. */
function patchOf(common: string, own: string): string[] | string {
  for (const context of [2, 8]) {
    const { hunks = [] } = structuredPatch("", "", common, own, "", "", { context, maxEditLength: 1000 }) ?? {};
    const lines = hunks.flatMap((hunk, index) => [...(index > 0 ? [BETWEEN_HUNKS] : []), ...hunk.lines]);
    if (lines.length > 0 && patched(common, lines) === own) return lines;
  }
  return own;
}

const isLines = (value: unknown): value is string => typeof value === "string" && value.includes("\n");

/** Nothing, if they are alike. */
export function overridesOf(common: unknown, own: unknown): unknown {
  if (common === own) return undefined;
  if (isMap(common) && isMap(own)) {
    const entries = Object.keys({ ...common, ...own }).map((key) => [key, overridesOf(common[key], own[key])]);
    const differing = entries.filter(([, value]) => value !== undefined);
    return differing.length > 0 ? Object.fromEntries(differing) : undefined;
  }
  if (isLines(common) && isLines(own)) return patchOf(common, own);
  return JSON.stringify(common) === JSON.stringify(own) ? undefined : (own ?? ABSENT);
}

export function withOverrides(common: unknown, overrides: unknown): unknown {
  if (overrides === undefined) return common;
  if (isMap(common) && isMap(overrides)) {
    const entries = Object.keys({ ...common, ...overrides }).map((key) => [
      key,
      withOverrides(common[key], overrides[key]),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  if (isLines(common) && Array.isArray(overrides)) return patched(common, overrides);
  return overrides === ABSENT && common !== undefined ? undefined : overrides;
}
