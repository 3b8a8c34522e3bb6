// `npm test`, and with --all-scenarios `npm run test:lab -- [SCENARIO]...`.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Lab } from "../lab/lab";
import { obstacle } from "../lab/requirements";
import { attempt, main } from "../lab/shell";
import { RELEASES } from "../lab/toolchain/kubernetes";
import { containerd, EARLIER, etcd, pulumiKubernetes, pulumiYaml, VERSIONS } from "../lab/toolchain/programs";
import { minorOf } from "../src/spec/versions";

const NODE_TEST = [process.execPath, "--import", "tsx", "--test", "--test-reporter=spec"];
const MAIN = join(__dirname, "e2e/main.test.ts");

/** These have three control planes or more. Two at once starve two cores, so each runs beside a small one. */
const LARGE = ["main", "home-lab", "membership", "proxy", "replacement", "rotation", "recovery"];

/** These have 22 hosts, or allow no failed request. Another lab can starve the shared cores or disk, and so all of etcd. */
const ALONE = ["crowd", "interruptions", "rollout", "upgrade"];

const OWN_TOOLS: Record<string, () => Promise<unknown>> = {
  cloud: pulumiKubernetes,
  package: pulumiYaml,
  upgrade: () => Promise.all([etcd(EARLIER.etcd), containerd(EARLIER.containerd)]),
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

/** `chosen` has names or titles. With none, all run. */
function scenariosOf(allScenarios: boolean, chosen: string[]): Scenario[] {
  const versions = [...RELEASES.packaged, ...(allScenarios ? RELEASES.built : [])];
  const others = allScenarios ? testsIn("e2e").filter((file) => file !== MAIN) : [];
  const all = [
    ...versions.map((version) => scenario(MAIN, version)),
    ...others.map((file) => scenario(file, VERSIONS.kubernetes)),
  ];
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
  const allScenarios = process.argv.includes("--all-scenarios");
  const folders = ["unit", "golden", "graph", ...(process.platform === "linux" ? ["host"] : [])];
  if (!allScenarios && (await attempt([...NODE_TEST, ...folders.flatMap(testsIn)], { interactive: true })).code !== 0)
    return 1;

  const reason = await obstacle();
  if (reason) {
    console.log(
      `Skipped ${folders.includes("host") ? "" : "the host program's tests and "}the lab scenarios: ${reason}.`,
    );
    return process.env.CI || allScenarios ? 1 : 0;
  }
  const queue = scenariosOf(allScenarios, process.argv.slice(3));
  await buildTools(queue);
  const named = (names: string[]): Scenario[] => queue.filter(({ name }) => names.includes(name));
  const [large, alone] = [named(LARGE), named(ALONE)];
  const small = queue.filter((next) => ![...large, ...alone].includes(next));
  const failed: string[] = [];
  const work = async (scenarios: Scenario[]): Promise<void> => {
    for (let next = scenarios.shift(); next; next = scenarios.shift()) {
      const { title } = next;
      console.log(`Running the scenario ${title}`);
      const env = { KUBESTRAP_TEST_LAB: `lab-${title}`, KUBESTRAP_LAB_KUBERNETES: next.version };
      const { code, output } = await attempt([...NODE_TEST, next.file], { env });
      console.log(`\n${title}:\n${output}`);
      if (code !== 0) failed.push(title);
    }
  };
  await Promise.all([work(large).then(() => work(small)), work(small)]);
  await work(alone);
  if (failed.length > 0) throw new Error(`Failed: ${failed.join(", ")}`);
  return 0;
});
