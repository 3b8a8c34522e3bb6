// `kubestrap plan`: its input, and its exit code.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { suggestion } from "../../spec/parse/combinators";
import { exportStack } from "../stack-state";
import { toMarkdown } from "./markdown";
import { type Plan, planOf } from "./plan";
import { parsePreview } from "./preview";

const CONDITIONS: Record<string, (plan: Plan) => boolean> = {
  restart: ({ restarts, objects, maintenance }) =>
    restarts.some((group) => group.restarts.length > 0) || objects.restarted.length + maintenance.length > 0,
  drain: ({ drained }) => drained.length > 0,
  remove: ({ removed, removedServices, lost, replaced, restored }) =>
    [removed, removedServices, lost, replaced, restored].flat().length > 0,
  delete: ({ objects }) => objects.deleted.length + objects.deletedWithData.length > 0,
  evict: ({ evictions }) => evictions.length > 0,
  weaken: ({ weakened }) => weakened.length > 0,
  "data-loss": ({ objects, lostKeys, restored, live }) =>
    [objects.deletedWithData, lostKeys, restored, live?.data ?? []].flat().length > 0,
  blocked: ({ live }) => live!.budgets.length > 0,
};

export interface PlanOptions {
  "fail-on"?: string[];
  json?: boolean;
  live?: boolean;
  stack?: string;
  cwd?: string;
}

function conditionsIn(typed: string[]): string[] {
  const names = typed.flatMap((list) => list.split(",")).map((name) => name.trim());
  const unknown = names.find((name) => !Object.hasOwn(CONDITIONS, name));
  if (unknown !== undefined)
    throw new Error(`--fail-on: unknown value; ${suggestion(unknown, Object.keys(CONDITIONS))}`);
  return names;
}

export async function runPlan(file: string, values: PlanOptions): Promise<number> {
  const conditions = conditionsIn(values["fail-on"] ?? []);
  if (conditions.includes("blocked") && !values.live)
    throw new Error("--fail-on blocked: only the cluster knows that; add --live");

  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file));
  const preview = parsePreview(new TextDecoder().decode(bytes));
  const plan = planOf(preview);
  if (values.live && plan.errors.length === 0) {
    const { liveImpact } = await import("./live.js");
    plan.live = await liveImpact(preview, plan, await exportStack(values.stack, values.cwd));
  }
  process.stdout.write(values.json ? `${JSON.stringify(plan, null, 2)}\n` : toMarkdown(plan));
  if (plan.errors.length > 0) throw new Error("The preview failed.");
  const met = conditions.filter((name) => CONDITIONS[name]!(plan));
  if (met.length > 0) console.error(`The plan has what --fail-on names: ${met.join(", ")}`);
  return met.length > 0 ? 2 : 0;
}
