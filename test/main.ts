// `npm test`, and with --all-scenarios `npm run test:lab`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { obstacle } from "../lab/requirements";
import { attempt, main } from "../lab/shell";
import { lab } from "./test-lab";

function testsIn(folder: string): string[] {
  const names = readdirSync(join(__dirname, folder)).filter((name) => name.endsWith(".test.ts"));
  return names.map((name) => join(__dirname, folder, name));
}

async function passes(files: string[], options: string[] = []): Promise<boolean> {
  const command = [process.execPath, "--import", "tsx", "--test", "--test-reporter=spec", ...options, ...files];
  return (await attempt(command, { interactive: true })).code === 0;
}

main(async () => {
  const allScenarios = process.argv.includes("--all-scenarios");
  const folders = ["unit", "golden", "graph", ...(process.platform === "linux" ? ["host"] : [])];
  if (!allScenarios && !(await passes(folders.flatMap(testsIn)))) return 1;

  const reason = await obstacle();
  if (reason) {
    console.log(
      `Skipped ${folders.includes("host") ? "" : "the host program's tests and "}the lab scenarios: ${reason}.`,
    );
    return process.env.CI || allScenarios ? 1 : 0;
  }
  // Builds the tools here, where progress shows.
  await lab.up([]);
  await lab.down();
  const scenarios = testsIn("e2e").filter((file) => allScenarios || file.endsWith("/main.test.ts"));
  return (await passes(scenarios, ["--test-concurrency=1"])) ? 0 : 1;
});
