// What Pulumi itself costs as a cluster grows. The commands dial no host.
import { readdirSync, statSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { NodeArgs } from "../../src";
import type { Lab } from "../lab";
import { hostNames, Stack } from "../stack";
import { writeStandIn } from "../toolchain/engine";
import { secondsOf } from "./cases";
import { eventLog } from "./kubestrap";
import { peakMemory } from "./memory";
import { timeline } from "./timeline";

const UP = ["up", "--yes", "--skip-preview"];
const PREVIEW = ["preview", "--expect-no-changes"];

async function emptyStack(lab: Lab): Promise<Stack> {
  await lab.down();
  await lab.up([]);
  const plugins = join(lab.directory, "pulumi/plugins");
  const folder = readdirSync(plugins).find((name) => name.startsWith("resource-command-v"))!;
  await rm(join(plugins, folder), { recursive: true });
  const environment = { PLUGIN_VERSION: folder.split("-v")[1]!, DIAL_NO_HOST: "yes" };
  await writeStandIn(join(plugins, folder), "pulumi-resource-command", environment);
  return new Stack(lab);
}

function nodes(workers: number): Record<string, NodeArgs> {
  const node = (name: string, index: number): [string, NodeArgs] => [
    name,
    { role: name.startsWith("cp-") ? "control-plane" : "worker", address: `10.50.${index >> 7}.${(index & 127) + 1}` },
  ];
  return Object.fromEntries(hostNames(3, workers).map(node));
}

async function timeAndMemory(lab: Lab, stack: Stack, command: string[]): Promise<string> {
  let seconds = 0;
  const memory = await peakMemory(lab, async () => (seconds = await secondsOf(() => stack.run(command))));
  return `${seconds.toFixed(1)} s in ${memory}`;
}

/** On 3 control planes. */
export async function scale(lab: Lab, workers: number): Promise<string> {
  const stack = await emptyStack(lab);
  const stateSize = (): number => statSync(join(lab.directory, `.pulumi/stacks/kubestrap/${lab.name}.json`)).size;
  await stack.configure({ nodes: nodes(workers) });
  const first = await timeAndMemory(lab, stack, UP);
  const [before, preview] = [stateSize(), await timeAndMemory(lab, stack, PREVIEW)];
  await stack.configure({ nodes: nodes(workers + 1) });
  const added = await secondsOf(() =>
    stack.run([...UP, "--event-log", eventLog(lab)], { env: { PULUMI_DEBUG_COMMANDS: "true" } }),
  );
  const commands = (await timeline(eventLog(lab))).map((line) => line.split("cluster/")[1]);
  return [
    `${workers} workers: first up ${first}, state ${(before / 1e6).toFixed(1)} MB, unchanged preview ${preview}`,
    `  one more: ${added.toFixed(1)} s and ${((stateSize() - before) / 1e3).toFixed(0)} KB, running ${commands.join(", ")}`,
  ].join("\n");
}

/** Seconds for each run, of 3+2 and of a program with one key and one CA, in turns. */
export async function previews(lab: Lab, runs: number): Promise<[ours: number[], least: number[]]> {
  const stack = await emptyStack(lab);
  await stack.configure({ nodes: nodes(2) });
  const cwd = join(lab.directory, "one-ca");
  await mkdir(cwd);
  const runtime = { name: "nodejs", options: { typescript: false } };
  const main = relative(cwd, join(__dirname, "one-ca.js"));
  await writeFile(join(cwd, "Pulumi.yaml"), JSON.stringify({ name: "one-ca", runtime, main }));
  await stack.run(["stack", "init"], { cwd });
  for (const options of [{}, { cwd }]) await stack.run(UP, options);
  const [ours, least]: [number[], number[]] = [[], []];
  for (let turn = 0; turn < runs; turn++) {
    ours.push(await secondsOf(() => stack.run(PREVIEW)));
    least.push(await secondsOf(() => stack.run(PREVIEW, { cwd })));
  }
  return [ours, least];
}
