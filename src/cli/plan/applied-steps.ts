// Files and objects are the inputs of children, which state takes once they are applied. This gives them to their parents.
import type { Inputs } from "../../protocol/changes";
import { APPLIED_TYPE } from "../../protocol/resource-types";
import { merge } from "../../spec/resolve/merge";
import { parentOf, typeOf } from "../urn";
import { inputsOf, type Step } from "./preview";

function joined(steps: Step[], side: "oldState" | "newState"): Step["oldState"] {
  const all = steps.map((step) => inputsOf(step, side)).filter((inputs) => inputs !== undefined);
  return all.length > 0 ? { inputs: merge<Inputs>(...all) } : undefined;
}

export function withAppliedInputs(steps: Step[]): Step[] {
  const families = new Map<string, Step[]>();
  for (const step of steps.filter((each) => typeOf(each) === APPLIED_TYPE))
    families.set(parentOf(step.urn), [...(families.get(parentOf(step.urn)) ?? []), step]);
  const parents = [...families].map(([urn, children]): Step => {
    // In a state from an earlier release, the parent has them itself.
    const own = steps.filter((step) => step.urn === urn && Object.keys(step.oldState?.inputs ?? {}).length > 0);
    const [oldState, newState] = [
      joined(children, "oldState") ?? joined(own, "oldState"),
      joined(children, "newState"),
    ];
    return { urn, oldState, newState, op: !oldState ? "create" : newState ? "update" : "delete" };
  });
  return [...steps.filter((step) => typeOf(step) !== APPLIED_TYPE && !families.has(step.urn)), ...parents];
}
