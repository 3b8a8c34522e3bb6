#!/usr/bin/env node
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { suggestion } from "../spec/parser";
import { toMarkdown } from "./markdown";
import { type Plan, planOf } from "./plan";
import { parsePreview } from "./preview";

const USAGE = `Usage: pulumi preview --json | kubestrap plan [OPTION]...
       kubestrap plan [OPTION]... FILE

Says what a preview will do to its clusters, as Markdown for a pull request.

  --fail-on restart|drain|remove   exit with 2 if the plan has one; repeat it, or use commas
  --json                           print the plan as JSON

Exits with 1 if the preview failed, or cannot be read.`;

const CONDITIONS: Record<string, (plan: Plan) => boolean> = {
  restart: ({ restarts }) => restarts.some((group) => group.restarts.length > 0),
  drain: ({ drained }) => drained.length > 0,
  remove: ({ removed }) => removed.length > 0,
};

function conditionsIn(typed: string[]): string[] {
  const names = typed.flatMap((list) => list.split(",")).map((name) => name.trim());
  const unknown = names.find((name) => !Object.hasOwn(CONDITIONS, name));
  if (unknown !== undefined)
    throw new Error(`--fail-on: unknown value; ${suggestion(unknown, Object.keys(CONDITIONS))}`);
  return names;
}

async function main(): Promise<number> {
  const options = {
    "fail-on": { type: "string", multiple: true },
    json: { type: "boolean" },
    help: { type: "boolean", short: "h" },
  } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const [command, file = "-", ...extra] = positionals;
  if (command !== "plan" || extra.length > 0 || (file === "-" && process.stdin.isTTY)) throw new Error(USAGE);
  const conditions = conditionsIn(values["fail-on"] ?? []);

  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file));
  const plan = planOf(parsePreview(new TextDecoder().decode(bytes)));
  process.stdout.write(values.json ? `${JSON.stringify(plan, null, 2)}\n` : toMarkdown(plan));
  if (plan.errors.length > 0) throw new Error("The preview failed.");
  const met = conditions.filter((name) => CONDITIONS[name]!(plan));
  if (met.length > 0) console.error(`The plan has what --fail-on names: ${met.join(", ")}`);
  return met.length > 0 ? 2 : 0;
}

main().then(
  (code) => (process.exitCode = code),
  (error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  },
);
