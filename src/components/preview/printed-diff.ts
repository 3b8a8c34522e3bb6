// Beside one changed line of a component's inputs, Pulumi would print all the others. So a preview prints the diff itself.
import * as pulumi from "@pulumi/pulumi";
import { type Change, type Inputs, KNOWN_LATER, SIGNS } from "../../protocol/changes";
import { CONFIG_HASH } from "../../renderers/node/kubelet-config";
import { REMAKEABLE } from "../engine/irreplaceable";
import { settled } from "../engine/outputs";
import { beforePreviewedUpdate } from "./announce-restarts";

/** A preview without `--diff` leaves out the rest. */
const MAX_LINES = 200;

/** Pulumi would take its own marks for colours, and a terminal would obey control characters. */
function inert(line: string): string {
  return line
    .replaceAll("<{%", "<{\\%")
    .replace(/(?!\t)\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

const indentOf = (line: string): number => line.slice(1).search(/\S|$/);

/** The same for a file and for the ConfigMap that records it, and whatever stands beside the change, but for the key that it is under. */
function essenceOf({ lines }: Change): string {
  const changed = lines.filter((line) => /^[-+]/.test(line) && !line.includes(`${CONFIG_HASH}:`));
  const indent = Math.min(...changed.map(indentOf));
  const above = lines.slice(0, lines.indexOf(changed[0]!)).findLast((line) => indentOf(line) < indent);
  const key = changed.length > 0 && above?.endsWith(":") && above.trim() !== "data:" ? [above.trim()] : [];
  return [...key, ...changed.map((line) => line[0] + line.slice(1 + indent))].join("\n");
}

/** `printed` has where each change was first, so that no other repeats it. */
export function diffLines(name: string, changes: Change[], printed: Map<string, string>): string[] {
  const lines = changes.flatMap((change) => {
    const [heading, essence] = [`${SIGNS[change.kind]} ${change.subject}`, essenceOf(change)];
    if (change.kind === "unknown") return [`${heading} ${KNOWN_LATER}`];
    if (essence && printed.has(essence)) return [`${heading}, like ${printed.get(essence)}`];
    printed.set(essence, `${change.subject} in ${name}`);
    const end = change.lines.findLastIndex((line) => line[0] !== " ") + 1;
    return [heading, ...change.lines.slice(0, end).map((line) => `    ${line}`)];
  });
  return lines.map(inert);
}

export async function print(lines: string[], subject: pulumi.Resource): Promise<void> {
  const [first, rest] = [lines.slice(0, MAX_LINES), lines.slice(MAX_LINES)];
  if (rest.length > 0) first.push(`${rest.length} more lines follow with --diff.`);
  if (first.length > 0) await pulumi.log.info(first.join("\n"), subject);
  if (rest.length > 0) await pulumi.log.info(rest.join("\n"), subject, undefined, true);
}

/** By the run, of which a process with inline programs has many. */
const printedIn = new WeakMap<object, Map<string, string>>();

let count = 0;

/** A component that exists to be compared. */
export function shownComponent(
  type: string,
  name: string,
  inputs: pulumi.Inputs,
  compare: (before: Inputs, after: Inputs) => Change[],
  options: pulumi.ComponentResourceOptions,
): void {
  const run = pulumi.runtime.getMonitor() ?? {};
  const printed = printedIn.get(run) ?? printedIn.set(run, new Map()).get(run)!;
  const hooks = beforePreviewedUpdate(`diff:${name}:${++count}`, options.parent!, async ({ oldInputs, newInputs }) => {
    const [before, after] = (await settled([oldInputs ?? {}, newInputs ?? {}])) as [Inputs, Inputs];
    // Not as the component, which has no URN until this has ended.
    await print(diffLines(name, compare(before, after), printed), options.parent!);
    return { refusals: [], warnings: [] };
  });
  new pulumi.ComponentResource(type, name, inputs, { ...options, hooks, hideDiffs: ["*"], ...REMAKEABLE });
}
