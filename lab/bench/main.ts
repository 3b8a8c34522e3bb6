// `npm run bench -- [--runs N] [--timeline] [render | CONTROL_PLANES+WORKERS]...`
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Lab } from "../lab";
import { main, run } from "../shell";
import { hostNames } from "../stack";
import type { Contender, Hosts } from "./contender";
import { kubeadm } from "./kubeadm";
import { eventLog, kubestrap } from "./kubestrap";
import { timeline } from "./timeline";

/** In seconds from an installer's start. */
interface Timing {
  /** It has returned, every node is Ready, and every API server is ready. */
  done: number;
  /** The last Node became Ready, by its own record, which has whole seconds. */
  nodesReady: number;
}

async function waitUntilServing({ controlPlanes, workers }: Hosts, kubectl: string): Promise<void> {
  const nodes = [...controlPlanes, ...workers].map(({ name }) => `node/${name}`).join(" ");
  const readyz = "timeout 120 sh -c 'until curl -skfo /dev/null https://127.0.0.1:6443/readyz; do sleep 0.1; done'";
  await Promise.all([
    controlPlanes[0]!.run(`${kubectl} wait --for=condition=Ready --timeout=120s ${nodes}`),
    ...controlPlanes.map((host) => host.run(readyz)),
  ]);
}

async function lastReadyAt({ controlPlanes }: Hosts, kubectl: string): Promise<number> {
  const path = '{.items[*].status.conditions[?(@.type=="Ready")].lastTransitionTime}';
  const times = await controlPlanes[0]!.run(`${kubectl} get nodes --output 'jsonpath=${path}'`);
  // Rounded up, as the record is rounded down.
  return Math.max(...times.split(" ").map(Date.parse)) + 1000;
}

async function timeCreation(lab: Lab, hosts: Hosts, contender: Contender): Promise<Timing> {
  await contender.prepare();
  await run(["sync"]);
  const started = Date.now();
  await contender.create();
  await waitUntilServing(hosts, contender.kubectl);
  const done = (Date.now() - started) / 1000;
  const nodesReady = ((await lastReadyAt(hosts, contender.kubectl)) - started) / 1000;
  await contender.remove();
  // A restart clears whatever the last installer left in memory.
  await Promise.all(lab.hosts.map((host) => host.run("sync").then(() => host.kill())));
  await lab.up(lab.hosts.map(({ name }) => name));
  return { done, nodesReady };
}

function median(values: number[]): number {
  const sorted = values.toSorted((first, second) => first - second);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

function versus(ours: Timing[], theirs: Timing[], mark: keyof Timing): string {
  const [own, peer] = [ours, theirs].map((timings) => median(timings.map((timing) => timing[mark])));
  return `${own!.toFixed(1)} s, kubeadm ${peer!.toFixed(1)} s, ratio ${(own! / peer!).toFixed(2)}`;
}

async function compare(lab: Lab, size: string, runs: number, showTimeline: boolean): Promise<string> {
  const [controlPlanes = 0, workers = 0] = size.split("+").map(Number);
  await lab.down();
  await lab.up(hostNames(controlPlanes, workers));
  const hosts = { controlPlanes: lab.hosts.slice(0, controlPlanes), workers: lab.hosts.slice(controlPlanes) };
  const time = (contender: typeof kubeadm): Promise<Timing> => timeCreation(lab, hosts, contender(lab, hosts));
  const cold = await time(kubestrap);
  console.error(`  ${size} from cold hosts, which leaves binaries and images in place: ${cold.done.toFixed(1)} s`);
  const ours: Timing[] = [];
  const theirs: Timing[] = [];
  for (let turn = 1; turn <= runs; turn++) {
    ours.push(await time(kubestrap));
    if (showTimeline) console.error((await timeline(eventLog(lab))).join("\n"));
    theirs.push(await time(kubeadm));
    console.error(`  ${size} run ${turn}: ${versus(ours.slice(-1), theirs.slice(-1), "done")}`);
  }
  console.error(`  ${size} until the last node is Ready: ${versus(ours, theirs, "nodesReady")}`);
  return `create ${size}: ${versus(ours, theirs, "done")}`;
}

/** The run whose time is the median. */
async function render(runs: number): Promise<string> {
  const lines: string[] = [];
  for (let turn = 0; turn < runs; turn++)
    lines.push(await run([process.execPath, "--import", "tsx", join(__dirname, "render.ts")]));
  return lines.sort(new Intl.Collator("en", { numeric: true }).compare)[runs >> 1]!.trim();
}

main(async () => {
  const options = { runs: { type: "string", default: "3" }, timeline: { type: "boolean", default: false } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (!/^[1-9]\d*$/.test(values.runs) || positionals.some((name) => !/^(render|[1-9]\d*\+\d+)$/.test(name))) {
    throw new Error("Usage: npm run bench -- [--runs N] [--timeline] [render | CONTROL_PLANES+WORKERS]...");
  }
  const runs = Number(values.runs);
  const lab = new Lab("lab-bench");
  try {
    for (const name of positionals.length > 0 ? positionals : ["render", "1+2", "3+2"]) {
      console.log(await (name === "render" ? render(runs) : compare(lab, name, runs, values.timeline)));
    }
  } finally {
    await lab.down();
  }
});
