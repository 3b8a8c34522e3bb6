// A verb's data, as bash statements.
import { define } from "../renderers/format/shell";
import { type VariableName, VARIABLES } from "./contract";
import type { Target } from "./records";
import type { Variable } from "./variable-kinds";
import { FOR_EVERY_VERB, type VerbName, VERBS } from "./verbs";

export type Values = { [N in VariableName]?: Parameters<(typeof VARIABLES)[N]["statement"]>[1] };

type Taken<V extends VerbName> = (typeof VERBS)[V] extends { takes: readonly (infer N extends VariableName)[] }
  ? N
  : never;

export type Data<V extends VerbName> = Target & Pick<Values, Taken<V> | "triggers">;

export function bashName(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function takenBy(verb: VerbName): VariableName[] {
  const entry = VERBS[verb];
  return [...FOR_EVERY_VERB, ...("takes" in entry ? entry.takes : [])];
}

/** Whatever else `data` has is left out, and so cannot run the command again. */
export function verbData<V extends VerbName>(verb: V, data: Data<V>): string[] {
  const statements = (areFunctions: boolean): string[] =>
    takenBy(verb).flatMap((name) => {
      const [variable, value] = [VARIABLES[name] as Variable<unknown>, (data as Values)[name]];
      return value === undefined || Boolean(variable.callee) !== areFunctions
        ? []
        : variable.statement(bashName(name), value);
    });
  return [define("command_data", statements(false)), ...statements(true)];
}
