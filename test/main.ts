// `npm test`; with --gate `npm run test:lab`; and with --all `npm run test:lab:all -- [SCENARIO]...`.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { contentOf, Lab } from "../lab/lab";
import { obstacle } from "../lab/requirements";
import { attempt, main } from "../lab/shell";
import { hostImage, NEWER_SUITE } from "../lab/toolchain/debian";
import { exampleImages, kmsPlugin, prometheusImage, promtool, ptpPlugin } from "../lab/toolchain/extras";
import { RELEASES } from "../lab/toolchain/kubernetes";
import { FORMATS, libraryAt } from "../lab/toolchain/library";
import { debianPackages } from "../lab/toolchain/packages";
import { EARLIER, NEXT_ETCD, pulumiKubernetes, pulumiYaml, VERSIONS } from "../lab/toolchain/programs";
import { minorOf } from "../src/spec/upstream/versions";

const NODE_TEST = [process.execPath, "--import", "tsx", "--test", "--test-reporter=spec"];
const MAIN = join(__dirname, "e2e/main.test.ts");

/** These need no lab. Most mirror a folder of `src`. */
const QUICK = ["args", "spec", "renderers", "golden", "protocol", "driver", "components", "cli", "docs"];

/** The path of every main capability. The longest of each size come first. */
const GATE = ["lifecycle", "main", "adopt", "gate", "accidents", "library-upgrade", "data", "used", "host-service"];

/** These have three control planes or more. Two at once starve two cores, so each runs beside a small one. */
const LARGE = [
  "lifecycle",
  "main",
  "adopt-balanced",
  "home-lab",
  "membership",
  "proxy",
  "replacement",
  "rotation",
  "recovery",
  "ways-out",
];

/** These have 22 hosts, or allow no failed request. Another lab can starve the shared cores or disk, and so all of etcd. */
const ALONE = ["crowd", "interruptions", "rollout", "kubernetes-upgrade"];

const otherReleases = async (earlier: string): Promise<unknown> => [
  await contentOf(earlier, EARLIER),
  await contentOf(VERSIONS.kubernetes, NEXT_ETCD),
];

const OWN_TOOLS: Record<string, () => Promise<unknown>> = {
  adopt: () => debianPackages(["iptables", "nftables"]),
  "adopt-balanced": () => contentOf("1.33.4").then(() => debianPackages(["haproxy"])),
  "pod-network": ptpPlugin,
  cloud: pulumiKubernetes,
  examples: exampleImages,
  kms: kmsPlugin,
  metrics: () => prometheusImage().then(promtool),
  package: pulumiYaml,
  "kubernetes-upgrade": () => otherReleases("1.33.4"),
  lifecycle: () => otherReleases("1.33.4").then(() => debianPackages(["keepalived", "openssl"])),
  "library-upgrade": () => otherReleases(VERSIONS.kubernetes).then(() => libraryAt(FORMATS[1])),
  driver: () => contentOf(VERSIONS.kubernetes, EARLIER).then(() => libraryAt(FORMATS[1])),
  used: () => hostImage(NEWER_SUITE),
};

interface Scenario {
  name: string;
  title: string;
  file: string;
  version: string;
}

function testsIn(folder: string): string[] {
  const names = readdirSync(join(__dirname, folder)).filter((name) => name.endsWith(".test.ts"));
  return names.map((name) => join(__dirname, folder, name));
}

function scenario(file: string, version: string): Scenario {
  const name = basename(file, ".test.ts");
  return { file, version, name, title: `${name}-${minorOf(version).replace(".", "-")}` };
}

function scenariosOf(suite?: string): Scenario[] {
  if (suite === "--gate")
    return GATE.map((name) => scenario(join(__dirname, `e2e/${name}.test.ts`), VERSIONS.kubernetes));
  const versions = [...RELEASES.packaged, ...(suite ? RELEASES.built : [])];
  const others = suite ? testsIn("e2e").filter((file) => file !== MAIN) : [];
  return [
    ...versions.map((version) => scenario(MAIN, version)),
    ...others.map((file) => scenario(file, VERSIONS.kubernetes)),
  ];
}

/** `chosen` has names or titles. With none, all run. */
function choose(all: Scenario[], chosen: string[]): Scenario[] {
  const matching = (word: string): Scenario[] => {
    const found = all.filter(({ name, title }) => word === name || word === title);
    if (found.length === 0) throw new Error(`${word} is none of: ${all.map(({ title }) => title).join(", ")}`);
    return found;
  };
  return chosen.length > 0 ? [...new Set(chosen.flatMap(matching))] : all;
}

/** Here progress shows, and no scenario is starved by a compiler. */
async function buildTools(queue: Scenario[]): Promise<void> {
  for (const version of new Set(queue.map((next) => next.version))) {
    const empty = new Lab("lab-test", version);
    await empty.up([]);
    await empty.down();
  }
  for (const { name } of queue) await OWN_TOOLS[name]?.();
}

main(async () => {
  const [suite, ...chosen] = process.argv.slice(2);
  const folders = [...QUICK, ...(process.platform === "linux" ? ["host"] : [])];
  if (!suite && (await attempt([...NODE_TEST, ...folders.flatMap(testsIn)], { interactive: true })).code !== 0)
    return 1;

  const reason = await obstacle();
  if (reason) {
    console.log(
      `Skipped ${folders.includes("host") ? "" : "the host program's tests and "}the lab scenarios: ${reason}.`,
    );
    return process.env.CI || suite ? 1 : 0;
  }
  if (!suite && (await attempt([...NODE_TEST, ...testsIn("upstream")], { interactive: true })).code !== 0) return 1;
  const queue = choose(scenariosOf(suite), chosen);
  await buildTools(queue);
  const started = Date.now();
  const named = (names: string[]): Scenario[] => queue.filter(({ name }) => names.includes(name));
  const [large, alone] = [named(LARGE), named(ALONE)];
  const small = queue.filter((next) => ![...large, ...alone].includes(next));
  const failed: string[] = [];
  const work = async (scenarios: Scenario[]): Promise<void> => {
    for (let next = scenarios.shift(); next; next = scenarios.shift()) {
      const { title } = next;
      console.log(`Running the scenario ${title}`);
      const env = {
        KUBESTRAP_TEST_LAB: `lab-${title}`,
        KUBESTRAP_LAB_KUBERNETES: next.version,
      };
      const { code, output } = await attempt([...NODE_TEST, next.file], { env });
      console.log(`\n${title}:\n${output}`);
      if (code !== 0) failed.push(title);
    }
  };
  await Promise.all([work(large).then(() => work(small)), work(small)]);
  await work(alone);
  console.log(`The scenarios took ${((Date.now() - started) / 60_000).toFixed(1)} minutes.`);
  if (failed.length > 0) throw new Error(`Failed: ${failed.join(", ")}`);
  return 0;
});
