// `host/contract.sh`, as `src/protocol/contract.ts` has it.
import { join } from "node:path";
import { CONSTANTS, VARIABLES } from "../../src/protocol/contract";
import { bashName } from "../../src/protocol/verb-data";
import { toLines } from "../../src/renderers/format/serialize";
import { assign } from "../../src/renderers/format/shell";
import { CHECKOUT } from "../paths";

export const CONTRACT_SCRIPT = join(CHECKOUT, "host/contract.sh");

export function contractScript(): string {
  return toLines([
    "# shellcheck shell=bash",
    "# Written by `npm run contract` from src/protocol/contract.ts, which says what each is. Do not edit.",
    "",
    ...Object.entries(CONSTANTS).map(([name, value]) => assign(bashName(name), value)),
    "",
    "# What a payload's `command_data` may set.",
    ...Object.entries(VARIABLES).flatMap(([name, variable]) =>
      "fallback" in variable ? assign(bashName(name), variable.fallback!) : [],
    ),
  ]);
}
