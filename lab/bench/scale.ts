// What a stack costs as its cluster grows. The engine, program, driver and SSH are real, and the hosts are simulated.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { ClusterArgs, NodeArgs } from "../../src";
import { Daemon } from "../daemon";
import type { Lab } from "../lab";
import { eventually } from "../shell";
import { hostNames, Stack } from "../stack";
import { secondsOf } from "./cases";
import { peakMemory } from "./memory";

const UP = ["up", "--yes", "--skip-preview"];
const PREVIEW = ["preview", "--expect-no-changes"];

/** A `null` takes the lab's own key out. */
const UNPINNED = { hostKey: null as never };

const callLog = (lab: Lab): string => join(lab.directory, "calls.log");

async function withFleet<T>(lab: Lab, measure: (stack: Stack, fleet: Daemon) => Promise<T>): Promise<T> {
  await lab.down();
  await lab.up([]);
  await lab.run(["ip", "route", "add", "local", "10.50.0.0/16", "dev", "lo"]);
  const fleet = new Daemon(join(lab.directory, "fleet"));
  await fleet.start(lab.inside([process.execPath, "--import", "tsx", join(__dirname, "fleet.ts"), callLog(lab)])[0]);
  try {
    await eventually("the simulated hosts", 30, () => lab.run(["bash", "-c", ": <>/dev/tcp/10.50.0.1/22"]));
    return await measure(new Stack(lab), fleet);
  } finally {
    await fleet.kill();
  }
}

/** On 3 control planes, whose keys and the workers' are learnt. */
function clusterOf(workers: number): Partial<ClusterArgs> {
  const node = (name: string, index: number): [string, NodeArgs] => [
    name,
    { role: name.startsWith("cp-") ? "control-plane" : "worker", address: `10.50.${index >> 7}.${(index & 127) + 1}` },
  ];
  const nodes = Object.fromEntries(hostNames(3, workers).map(node));
  // Simulated hosts run no pod.
  return { nodes, network: { podCidrs: ["10.128.0.0/12"] }, ssh: UNPINNED, skipChecks: ["new-nodes", "add-ons"] };
}

function stateOf(lab: Lab): { bytes: number; joins: string[]; resources: number } {
  const file = join(lab.directory, `.pulumi/stacks/kubestrap/${lab.name}.json`);
  const { resources }: { resources: { urn: string; modified: string }[] } = JSON.parse(readFileSync(file, "utf8"))
    .checkpoint.latest;
  const joins = resources.filter(({ urn }) => /\/w-\d+\//.test(urn)).map(({ urn, modified }) => `${urn} ${modified}`);
  return { bytes: statSync(file).size, joins, resources: resources.length };
}

export function scale(lab: Lab, workers: number): Promise<string> {
  return withFleet(lab, async (stack, fleet) => {
    const timed = async (command: string[]): Promise<string> => {
      let seconds = 0;
      writeFileSync(callLog(lab), "");
      const memory = await peakMemory(lab, [fleet], async () => (seconds = await secondsOf(() => stack.run(command))));
      return `${seconds.toFixed(1)} s in ${memory}`;
    };
    const dialled = (): number => new Set(readFileSync(callLog(lab), "utf8").match(/^w-\d+/gm)).size;
    const say = (line: string): string => (console.error(`  ${line}`), line);

    await stack.configure(clusterOf(0));
    await stack.run(UP);
    const base = stateOf(lab);
    await stack.run(["destroy", "--yes", "--skip-preview"]);
    await stack.configure(clusterOf(workers));
    const lines = [say(`first up: ${await timed(UP)}`)];
    const first = stateOf(lab);
    const each = ((first.bytes - base.bytes) / workers / 1e3).toFixed(1);
    lines.push(
      say(
        `state: ${(first.bytes / 1e6).toFixed(1)} MB, ${each} KB a worker, ${first.resources - base.resources} more resources than with none`,
      ),
      say(`unchanged preview: ${await timed(PREVIEW)}`),
    );
    const changed = { kubelet: { config: { maxPods: 99 } } };
    await stack.configure({ ...clusterOf(workers), ...changed });
    const change = await timed(UP);
    const before = new Set(first.joins);
    const written = stateOf(lab).joins.filter((entry) => !before.has(entry)).length;
    lines.push(say(`a kubelet change: ${change}, dialling ${dialled()} workers and writing the state of ${written}`));
    await stack.configure({ ...clusterOf(workers + 1), ...changed });
    lines.push(say(`one more: ${await timed(UP)}, dialling ${dialled()} worker`));
    return [`${workers} workers`, ...lines].join("\n  ");
  });
}

/** Seconds for each run, of 3+2 and of a program with one key and one CA, in turns. */
export function previews(lab: Lab, runs: number): Promise<[ours: number[], least: number[]]> {
  return withFleet(lab, async (stack) => {
    await stack.configure(clusterOf(2));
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
  });
}
