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

/** The same finish line for both: every node Ready, and every API server ready. */
async function waitUntilServing({ controlPlanes, workers }: Hosts, kubectl: string): Promise<void> {
  const nodes = [...controlPlanes, ...workers].map(({ name }) => `node/${name}`).join(" ");
  const readyz = "timeout 120 sh -c 'until curl -skfo /dev/null https://127.0.0.1:6443/readyz; do sleep 0.1; done'";
  await Promise.all([
    controlPlanes[0]!.run(`${kubectl} wait --for=condition=Ready --timeout=120s ${nodes}`),
    ...controlPlanes.map((host) => host.run(readyz)),
  ]);
}

async function secondsToCreate(lab: Lab, hosts: Hosts, contender: Contender): Promise<number> {
  await contender.prepare();
  await run(["sync"]);
  const started = performance.now();
  await contender.create();
  await waitUntilServing(hosts, contender.kubectl);
  const seconds = (performance.now() - started) / 1000;
  await contender.remove();
  // A restart clears whatever the last installer left in memory.
  await Promise.all(lab.hosts.map((host) => host.run("sync").then(() => host.kill())));
  await lab.up(lab.hosts.map(({ name }) => name));
  return seconds;
}

function median(values: number[]): number {
  const sorted = values.toSorted((first, second) => first - second);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

async function compare(lab: Lab, size: string, runs: number, showTimeline: boolean): Promise<string> {
  const [controlPlanes = 0, workers = 0] = size.split("+").map(Number);
  await lab.down();
  await lab.up(hostNames(controlPlanes, workers));
  const hosts = { controlPlanes: lab.hosts.slice(0, controlPlanes), workers: lab.hosts.slice(controlPlanes) };
  const time = (contender: typeof kubeadm): Promise<number> => secondsToCreate(lab, hosts, contender(lab, hosts));
  console.error(
    `  ${size} from cold hosts, which leaves binaries and images in place: ${(await time(kubestrap)).toFixed(1)} s`,
  );
  const ours: number[] = [];
  const theirs: number[] = [];
  for (let turn = 1; turn <= runs; turn++) {
    ours.push(await time(kubestrap));
    if (showTimeline) console.error((await timeline(eventLog(lab))).join("\n"));
    theirs.push(await time(kubeadm));
    console.error(`  ${size} run ${turn}: ${ours.at(-1)!.toFixed(1)} s, kubeadm ${theirs.at(-1)!.toFixed(1)} s`);
  }
  const ratio = (median(ours) / median(theirs)).toFixed(2);
  return `create ${size}: ${median(ours).toFixed(1)} s, kubeadm ${median(theirs).toFixed(1)} s, ratio ${ratio}`;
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
