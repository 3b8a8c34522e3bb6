// `npm run lint`: Prettier and ESLint for TypeScript, shellcheck for shell, actionlint for workflows, and gofmt for Go.
// It also holds the host program to its contract.
import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { breachesOfContract, hostSource } from "./contract/breaches";
import { CONTRACT_SCRIPT, contractScript } from "./contract/script";
import { attempt, findOnPath, main, run } from "./shell";
import { condaPrefix } from "./toolchain/conda";
import { goCommand } from "./toolchain/go";

function scriptsIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".sh"));
  return names.sort().map((name) => join(folder, name));
}

main(async () => {
  const shellcheck =
    (await findOnPath("shellcheck")) ?? join(await condaPrefix("shellcheck", ["shellcheck=0.11"]), "bin/shellcheck");
  // The host program's files share their variables, so they are checked as the one program that they become.
  const program = "build/host-program.sh";
  const standalone = ["host/user-data.sh", "host/shim.sh"];
  const parts = scriptsIn("host").filter((file) => !standalone.includes(file));
  await writeFile(program, ["# shellcheck shell=bash", ...parts.map((file) => `source ${file}`)].join("\n"));
  const actionlint = join(await condaPrefix("actionlint", ["actionlint=1.7"]), "bin/actionlint");
  const gofmt = join((await run([await goCommand(), "env", "GOROOT"])).trim(), "bin/gofmt");
  const commands = [
    ["node_modules/.bin/prettier", "--check", "--log-level=warn", "."],
    ["node_modules/.bin/eslint", "--max-warnings=0", "."],
    // SC2004 takes the associative arrays that functions declare for indexed ones.
    [shellcheck, "--external-sources", "--check-sourced", "--exclude=SC2004", program],
    [shellcheck, ".ci/run", "lab/run", ...standalone, ...scriptsIn("lab"), ...scriptsIn("test")],
    [actionlint, `-shellcheck=${shellcheck}`, "examples/github-actions/preview.yml"],
    // Older releases of gofmt succeed whatever they find.
    ["sh", "-c", '! "$0" -d lab/upstream 2>&1 | grep .', gofmt],
  ];
  const breaches = breachesOfContract(hostSource());
  if (readFileSync(CONTRACT_SCRIPT, "utf8") !== contractScript())
    breaches.push("host/contract.sh is out of date; run npm run contract");
  for (const breach of breaches) console.error(`Against the contract in src/protocol: ${breach}`);
  let failed = breaches.length > 0;
  for (const command of commands) failed = (await attempt(command, { interactive: true })).code !== 0 || failed;
  return failed ? 1 : 0;
});
