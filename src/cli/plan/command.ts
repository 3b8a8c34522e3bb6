// `kubestrap plan`: its input, and its exit code.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { suggestion } from "../../spec/parse/combinators";
import { toMarkdown } from "./markdown";
import { type Plan, planOf } from "./plan";
import { parsePreview } from "./preview";

const CONDITIONS: Record<string, (plan: Plan) => boolean> = {
  restart: ({ restarts }) => restarts.some((group) => group.restarts.length > 0),
  drain: ({ drained }) => drained.length > 0,
  remove: ({ removed, removedServices, lost, replaced, restored }) =>
    [removed, removedServices, lost, replaced, restored].flat().length > 0,
};

function conditionsIn(typed: string[]): string[] {
  const names = typed.flatMap((list) => list.split(",")).map((name) => name.trim());
  const unknown = names.find((name) => !Object.hasOwn(CONDITIONS, name));
  if (unknown !== undefined)
    throw new Error(`--fail-on: unknown value; ${suggestion(unknown, Object.keys(CONDITIONS))}`);
  return names;
}

export async function runPlan(file: string, values: { "fail-on"?: string[]; json?: boolean }): Promise<number> {
  const conditions = conditionsIn(values["fail-on"] ?? []);

  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file));
  const plan = planOf(parsePreview(new TextDecoder().decode(bytes)));
  process.stdout.write(values.json ? `${JSON.stringify(plan, null, 2)}\n` : toMarkdown(plan));
  if (plan.errors.length > 0) throw new Error("The preview failed.");
  const met = conditions.filter((name) => CONDITIONS[name]!(plan));
  if (met.length > 0) console.error(`The plan has what --fail-on names: ${met.join(", ")}`);
  return met.length > 0 ? 2 : 0;
}
