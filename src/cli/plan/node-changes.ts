// What a step does to a node that stays in the program.
import { NodeState } from "../../args";
import { KNOWN_LATER, UNKNOWN } from "../../protocol/changes";
import { valueAt } from "../../spec/parse/documents";
import { type Incarnation, isAnotherHost } from "../../spec/transitions/membership";
import type { NodeStep } from "./node-steps";
import type { Step } from "./preview";

const hostField = (state: Step["oldState"], field: string): unknown => valueAt(state?.inputs, "host", field);

/** Those that are new. One that is secret or unknown may evict, too. */
export function evictingTaints({ oldState, newState }: NodeStep): string[] {
  const [before, after] = [oldState, newState].map((state) => {
    const metadata = state?.inputs?.metadata;
    return [metadata === UNKNOWN ? metadata : (valueAt(metadata, "taints") ?? [])].flat() as string[];
  });
  return after!
    .filter((taint) => !before!.includes(taint) && !taint.endsWith("NoSchedule"))
    .map((taint) => taint.replace(UNKNOWN, KNOWN_LATER));
}

export function isReplaced({ oldState, newState }: NodeStep): boolean {
  const incarnation = (state: Step["oldState"]): Incarnation => {
    const [address, instance] = ["address", "instanceId"].map((field) => hostField(state, field) ?? "");
    const known = (value: unknown): string | undefined =>
      value === UNKNOWN ? undefined : value ? JSON.stringify(value) : "";
    return { address: known(address), instance: known(instance) };
  };
  const isLost = hostField(newState, "state") === NodeState.Lost;
  return Boolean(oldState?.inputs?.host) && !isLost && isAnotherHost(incarnation(oldState), incarnation(newState));
}

/** From any other state, unless one is named. */
export function becomes({ oldState, newState }: NodeStep, state: NodeState, from?: NodeState): boolean {
  const before = hostField(oldState, "state");
  return hostField(newState, "state") === state && (from ? before === from : before !== state);
}
