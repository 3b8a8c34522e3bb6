// The parts of `pulumi preview --json` that a plan is made from.
import type { Inputs } from "../../protocol/changes";
import { isMap } from "../../spec/parse/combinators";

interface State {
  inputs?: Inputs;
  dependencies?: string[];
}

export interface Step {
  op: string;
  urn: string;
  oldState?: State;
  newState?: State;
}

export interface Diagnostic {
  urn?: string;
  message?: string;
  severity?: string;
}

export interface Preview {
  steps: Step[];
  diagnostics: Diagnostic[];
}

/** Nothing before a resource is created, or after it is deleted. */
export function inputsOf(step: Step, side: "oldState" | "newState"): Inputs | undefined {
  return step.op === (side === "oldState" ? "create" : "delete") ? undefined : step[side]?.inputs;
}

const NOT_A_PREVIEW = "This is not the output of `pulumi preview --json`";

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message would quote the input.
    const cause = text.trim() ? "it is not one whole JSON document in UTF-8" : "it is empty";
    throw new Error(`${NOT_A_PREVIEW}: ${cause}. Save that command's stdout alone, and check that it ran.`);
  }
}

function isListOf(value: unknown, ...textFields: string[]): boolean {
  return (
    Array.isArray(value) &&
    value.every((item) => isMap(item) && textFields.every((key) => typeof item[key] === "string"))
  );
}

export function parsePreview(text: string): Preview {
  const parsed = parseJson(text);
  if (!isMap(parsed) || !(parsed.steps ?? parsed.diagnostics)) throw new Error(`${NOT_A_PREVIEW}: it has no steps.`);
  const { steps = [], diagnostics = [] } = parsed;
  if (!isListOf(steps, "op", "urn") || !isListOf(diagnostics)) {
    throw new Error(`${NOT_A_PREVIEW}: its steps or diagnostics are malformed.`);
  }
  return { steps, diagnostics } as Preview;
}
