// A preview has a component for each control plane, and one for each pool. This makes a step for each node of them.
import { NodeState } from "../../args";
import type { Inputs } from "../../protocol/changes";
import { workerOfFormat1 } from "../../protocol/format-1";
import { withOverrides } from "../../protocol/overrides";
import { NODE_TYPE, WORKERS_TYPE } from "../../protocol/resource-types";
import { isMap } from "../../spec/parse/combinators";
import { valueAt } from "../../spec/parse/documents";
import { componentOfPool, parseUrn, typeOf } from "../urn";
import { inputsOf, type Step } from "./preview";

export interface NodeStep extends Pick<Step, "oldState" | "newState"> {
  /** `<component>/<node>` */
  name: string;
}

/** By name. */
function nodesIn(step: Step, side: "oldState" | "newState"): [string, Inputs][] {
  const inputs = inputsOf(step, side);
  if (typeOf(step) === NODE_TYPE) return inputs?.host || inputs?.files ? [[parseUrn(step.urn).name, inputs]] : [];
  const { members, ...common } = inputs ?? {};
  return Object.entries(isMap(members) ? members : {}).map(([name, own]) => [
    `${componentOfPool(step.urn)}/${name}`,
    withOverrides(common, own) as Inputs,
  ]);
}

export function nodeSteps(steps: Step[]): NodeStep[] {
  const components = [NODE_TYPE, WORKERS_TYPE].flatMap((type) => steps.filter((step) => typeOf(step) === type));
  const [before, after] = (["oldState", "newState"] as const).map(
    (side) => new Map(components.flatMap((step) => nodesIn(step, side))),
  );
  return [...new Set([...before!.keys(), ...after!.keys()])].map((name) => {
    let [old, now] = [before!.get(name), after!.get(name)];
    if (old && now?.servingCertificates && !old.servingCertificates) old = workerOfFormat1(name, old, now);
    // Its pool's files do not reach a worker that is not dialled.
    if (old && now?.servingCertificates && valueAt(now, "host", "state") !== NodeState.Active)
      now = { ...old, host: now.host };
    return { name, oldState: old && { inputs: old }, newState: now && { inputs: now } };
  });
}
