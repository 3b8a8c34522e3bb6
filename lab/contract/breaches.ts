// Holds the host program to its contract, by following each verb through the functions that it names.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SETTINGS, type VariableName, VARIABLES } from "../../src/protocol/contract";
import type { Variable } from "../../src/protocol/variable-kinds";
import { bashName, takenBy } from "../../src/protocol/verb-data";
import { FOR_EVERY_VERB, LOCAL_VERBS, type Verb, type VerbName, VERBS } from "../../src/protocol/verbs";
import { CHECKOUT } from "../paths";
import { type BashFunction, capturesOf, functionsIn } from "./bash-source";

const NAMES = Object.keys(VARIABLES) as VariableName[];

const calleeOf = (name: VariableName): string | undefined => (VARIABLES[name] as Variable<never>).callee;
const without = <T>(all: readonly T[], some: readonly T[]): T[] =>
  [...new Set(all)].filter((one) => !some.includes(one));

function reachedFrom(verb: string, functions: Map<string, BashFunction>, checks: string[]): BashFunction[] {
  const reached = new Set([`verb_${verb}`]);
  for (const name of reached) {
    const { words } = functions.get(name)!;
    const called = [
      ...words,
      ...NAMES.filter((variable) => words.includes(bashName(variable))).map(calleeOf),
      // These are called by a part of their names.
      ...(words.includes("stage_generation") ? words.map((word) => `check_${word}`) : []),
      ...(name === "verb_stage" && verb === "stage" ? checks.map((word) => `check_${word}`) : []),
      ...(name === "verb_enlist" ? ["verb_join", "verb_roll"] : []),
    ];
    for (const next of called) if (next && functions.has(next)) reached.add(next);
  }
  return [...reached].map((name) => functions.get(name)!);
}

function isRead(variable: VariableName, { words, reads }: BashFunction): boolean {
  // `main` turns it into these.
  if (variable === "controlPlanes") return reads.some((name) => /^(peers|wanted_(state|address|instance))$/.test(name));
  return (calleeOf(variable) ? words : reads).includes(bashName(variable));
}

function breachesOfVerb(verb: VerbName, reached: BashFunction[]): string[] {
  const { lacks = [], reports = [] }: Verb = VERBS[verb];
  const declared = [...takenBy(verb), ...lacks];
  const read = NAMES.filter((name) => reached.some((each) => isRead(name, each)));
  const own = NAMES.filter((name) =>
    reached.some(({ text }) => new RegExp(`^  (\\S+=\\S+ )*${bashName(name)}=`, "m").test(text)),
  );
  // Nobody reads what a host prints as it boots.
  const printed = verb === "enlist" ? [] : reached.flatMap(({ text }) => capturesOf(text, /\bfact "?([a-z.-]+)/g));
  return [
    // Any verb may quote a log, and finds the secret words of the host's files by itself.
    ...without(read, [...declared, ...own, "secretWords"]).map(
      (name) => `${verb} reads ${name}, which it does not take`,
    ),
    // The shim reads the nonce, and the lock the pool's id.
    ...without(declared, [...read, ...FOR_EVERY_VERB, "nonce", "poolId"]).map((name) => `${verb} never reads ${name}`),
    ...without(printed, reports).map((name) => `${verb} reports ${name}, which it does not declare`),
    ...without(reports, printed).map((name) => `${verb} never reports ${name}`),
  ];
}

/** All files but those that run before any verb. */
export function hostSource(): string {
  const folder = join(CHECKOUT, "host");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    /^(main|.+\/.+)\.sh$/.test(name),
  );
  return names
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");
}

export function breachesOfContract(source: string): string[] {
  const functions = functionsIn(source);
  const verbs = [...functions.keys()].flatMap((name) => /^verb_(.*)/.exec(name)?.[1] ?? []);
  const declared = [...Object.keys(VERBS), ...LOCAL_VERBS];
  const checks = capturesOf(source, /^control_plane_checks=\((.*)\)/gm).flatMap((list) => list.match(/\w+/g) ?? []);
  const settings = capturesOf(source, /(?:setting\[|is_changing |current_setting )([a-z][a-z_0-9]*)/g);
  // `report` names the first by a variable, and the driver is given the second.
  const named = [...settings, "containerd_version", "control_plane_version"];
  return [
    ...without(verbs, declared).map((verb) => `${verb} is no verb of the contract`),
    ...without(declared, verbs).map((verb) => `${verb} is no verb of the host program`),
    ...without(settings, SETTINGS).map((name) => `no plan has the setting ${name}`),
    ...without<string>(SETTINGS, named).map((name) => `the setting ${name} is never read`),
    ...(Object.keys(VERBS) as VerbName[])
      .filter((verb) => verbs.includes(verb))
      .flatMap((verb) => breachesOfVerb(verb, reachedFrom(verb, functions, checks))),
  ];
}
