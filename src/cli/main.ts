#!/usr/bin/env node
import { parseArgs } from "node:util";
import { suggestion } from "../spec/parser";

const USAGE = `Usage: pulumi preview --json | kubestrap plan [--fail-on WHAT] [--json] [FILE]
       kubestrap drift  [--stack NAME] [--cwd DIRECTORY] [--json]
       kubestrap status [--stack NAME] [--cwd DIRECTORY] [--json]

plan     Says what a preview will do to its clusters, as Markdown for a pull request.
         Exits with 2 if it has what --fail-on names: restart, drain or remove. Repeat that, or use commas.
drift    Lists what differs on each host from the last up. Exits with 2 if anything does.
status   Shows each host's generation, versions, health, etcd role and certificates' expiry.
         Exits with 2 if a service is unhealthy or a certificate has expired.

None of them changes anything. Each exits with 1 on an error, such as a failed preview or an unreachable host.`;

const COMMON = { json: { type: "boolean" }, help: { type: "boolean", short: "h" } } as const;

function help(): number {
  console.log(USAGE);
  return 0;
}

// Each command loads only what it needs.
async function main([command, ...args]: string[]): Promise<number> {
  if (command === "--help" || command === "-h" || command === "help") return help();
  if (command === "plan") {
    const options = { ...COMMON, "fail-on": { type: "string", multiple: true } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [file = "-", ...extra] = positionals;
    if (values.help) return help();
    if (extra.length > 0 || (file === "-" && process.stdin.isTTY)) throw new Error(USAGE);
    return (await import("./plan-command.js")).runPlan(file, values);
  }
  if (command === "drift" || command === "status") {
    const options = { ...COMMON, stack: { type: "string", short: "s" }, cwd: { type: "string", short: "C" } } as const;
    const { values } = parseArgs({ args, options });
    return values.help ? help() : (await import("./host-commands.js")).runHostCommand(command, values);
  }
  throw new Error(command ? `Unknown command; ${suggestion(command, ["plan", "drift", "status"])}` : USAGE);
}

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  },
);
