// `npm run bench -- [--runs N] [--timeline] [render | preview | scale-WORKERS | gate | change | upgrade | members | CONTROL_PLANES+WORKERS]...`
import { join } from "node:path";
import { parseArgs } from "node:util";
import { contentOf, Lab } from "../lab";
import { main, run } from "../shell";
import { hostNames } from "../stack";
import { FORMATS, libraryAt } from "../toolchain/library";
import { change, create, kubeletChange, type Marks, members, type Turn, upgrade, UPGRADE_FROM } from "./cases";
import { kubeadm } from "./kubeadm";
import { eventLog, kubestrap } from "./kubestrap";
import { previews, scale } from "./scale";
import { timeline } from "./timeline";

type Case = (turn: Turn) => Promise<Marks>;

type Installer = typeof kubeadm;

const NAMED: Record<string, [size: string, measure: Case]> = {
  gate: ["3+2", kubeletChange],
  change: ["3+2", change],
  upgrade: ["3+2", upgrade],
  members: ["4+2", members],
};
const DEFAULT_CASES = [
  "render",
  "preview",
  "scale-100",
  "scale-1000",
  "1+2",
  "3+2",
  "1+20",
  "gate",
  "change",
  "upgrade",
  "members",
];
const USAGE =
  "Usage: npm run bench -- [--runs N] [--timeline] [render | preview | scale-WORKERS | gate | change | upgrade | members | CONTROL_PLANES+WORKERS]...";

function median(values: number[]): number {
  const sorted = values.toSorted((first, second) => first - second);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** The checks of a change are held against the release that had none. */
async function peerFor(name: string): Promise<[name: string, installer: Installer]> {
  if (name !== "gate") return ["kubeadm", kubeadm];
  const library = await libraryAt(FORMATS[1]);
  return [FORMATS[1], (lab) => kubestrap(lab, { format1Library: library })];
}

function versus(size: string, ours: Marks[], peerName: string, theirs: Marks[]): string[] {
  return Object.keys(ours[0]!).map((mark) => {
    const [own = 0, peer] = [ours, theirs].map((runs) => median(runs.map((marks) => marks[mark]!)));
    const beside = peer ? `, ${peerName} ${peer.toFixed(1)} s, ratio ${(own / peer).toFixed(2)}` : "";
    return `${mark}, on ${size} hosts: ${own.toFixed(1)} s${beside}`;
  });
}

async function compare(lab: Lab, name: string, runs: number, showTimeline: boolean): Promise<string> {
  const [size, measure] = NAMED[name] ?? [name, create];
  const [controlPlanes = 0, workers = 0] = size.split("+").map(Number);
  const names = hostNames(controlPlanes, workers);
  // The hosts of an earlier case already have their binaries and images.
  const isWarm = lab.hosts.map((host) => host.name).join() === names.join();
  if (!isWarm) await lab.down().then(() => lab.up(names));
  if (measure === upgrade) await lab.serveAlso(await contentOf(UPGRADE_FROM));
  const hosts = { controlPlanes: lab.hosts.slice(0, controlPlanes), workers: lab.hosts.slice(controlPlanes) };
  const [peerName, peer] = await peerFor(name);
  const current: Installer = () => kubestrap(lab, { hasTimeline: showTimeline });
  const take = async (timing: Case, installer: Installer): Promise<Marks> => {
    const contender = installer(lab, hosts);
    const isOurs = installer === current;
    const afterStep = async (): Promise<void> => {
      if (isOurs && showTimeline) console.error((await timeline(eventLog(lab))).join("\n"));
    };
    const marks = await timing({ lab, hosts, contender, afterStep });
    await contender.remove();
    // A restart clears whatever the last installer left in memory.
    await Promise.all(lab.hosts.map((host) => host.run("sync").then(() => host.kill())));
    await lab.up(names);
    return marks;
  };
  if (!isWarm) {
    const cold = await take(create, current);
    console.error(`  ${size} from cold hosts, which leaves binaries and images in place: ${cold.create!.toFixed(1)} s`);
  }
  const ours: Marks[] = [];
  const theirs: Marks[] = [];
  for (let turn = 1; turn <= runs; turn++) {
    ours.push(await take(measure, current));
    theirs.push(await take(measure, peer));
    for (const line of versus(size, ours.slice(-1), peerName, theirs.slice(-1)))
      console.error(`  run ${turn}: ${line}`);
  }
  return versus(size, ours, peerName, theirs).join("\n");
}

/** The run whose time is the median. */
async function render(runs: number): Promise<string> {
  const lines: string[] = [];
  for (let turn = 0; turn < runs; turn++)
    lines.push(await run([process.execPath, "--import", "tsx", join(__dirname, "render.ts")]));
  return lines.sort(new Intl.Collator("en", { numeric: true }).compare)[runs >> 1]!.trim();
}

async function measureCase(lab: Lab, name: string, runs: number, showTimeline: boolean): Promise<string> {
  if (name === "render") return render(runs);
  if (name.startsWith("scale-")) return scale(lab, Number(name.slice("scale-".length)));
  if (name !== "preview") return compare(lab, name, runs, showTimeline);
  const [ours = 0, least = 0] = (await previews(lab, runs)).map(median);
  return `unchanged preview of 3+2: ${ours.toFixed(1)} s, one CA ${least.toFixed(1)} s, ratio ${(ours / least).toFixed(2)}`;
}

main(async () => {
  const options = { runs: { type: "string", default: "3" }, timeline: { type: "boolean", default: false } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (
    !/^[1-9]\d*$/.test(values.runs) ||
    positionals.some((name) => !/^(render|preview|scale-\d+|gate|change|upgrade|members|[1-9]\d*\+\d+)$/.test(name))
  ) {
    throw new Error(USAGE);
  }
  const runs = Number(values.runs);
  const lab = new Lab("lab-bench");
  try {
    await lab.down();
    for (const name of positionals.length > 0 ? positionals : DEFAULT_CASES) {
      console.log(await measureCase(lab, name, runs, values.timeline));
    }
  } finally {
    await lab.down();
  }
});
