// `npm test`, and with --all-scenarios `npm run test:lab`.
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
const LARGE = ["main", "home-lab", "membership", "replacement", "rotation", "recovery"];

/** These allow no failed request. Another lab can starve the shared cores or disk, and so every etcd member at once. */
const ALONE = ["interruptions", "rollout", "upgrade"];

interface Scenario {
  file: string;
  version: string;
}

function testsIn(folder: string): string[] {
  const names = readdirSync(join(__dirname, folder)).filter((name) => name.endsWith(".test.ts"));
  return names.map((name) => join(__dirname, folder, name));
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
  const versions = [...RELEASES.packaged, ...(allScenarios ? RELEASES.built : [])];
  // Builds the tools here, where progress shows.
  for (const version of versions) {
    const empty = new Lab("lab-test", version);
    await empty.up([]);
    await empty.down();
  }
  // A build beside a scenario would starve it.
  if (allScenarios)
    await Promise.all([pulumiKubernetes(), pulumiYaml(), etcd(EARLIER.etcd), containerd(EARLIER.containerd)]);
  const others = allScenarios ? testsIn("e2e").filter((file) => file !== MAIN) : [];
  const queue = [
    ...versions.map((version) => ({ file: MAIN, version })),
    ...others.map((file) => ({ file, version: VERSIONS.kubernetes })),
  ];
  const named = (names: string[]): Scenario[] => queue.filter(({ file }) => names.includes(basename(file, ".test.ts")));
  const [large, alone] = [named(LARGE), named(ALONE)];
  const small = queue.filter((scenario) => ![...large, ...alone].includes(scenario));
  const failed: string[] = [];
  const work = async (scenarios: Scenario[]): Promise<void> => {
    for (let next = scenarios.shift(); next; next = scenarios.shift()) {
      const title = `${basename(next.file, ".test.ts")}-${minorOf(next.version).replace(".", "-")}`;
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
