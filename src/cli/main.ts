#!/usr/bin/env node
import { parseArgs } from "node:util";
import { suggestion } from "../spec/parse/combinators";

const USAGE = `Usage: pulumi preview --json | kubestrap plan [--fail-on WHAT] [--json] [--live [--stack NAME] [--cwd DIRECTORY]] [FILE]
       kubestrap drift  [--stack NAME] [--cwd DIRECTORY] [--json]
       kubestrap status [--stack NAME] [--cwd DIRECTORY] [--json] [--read-only]
       kubestrap support-bundle [--stack NAME] [--cwd DIRECTORY] [--node NAME]... [--output FILE]
       kubestrap kubeconfig --user NAME [--group NAME]... [--ttl 8h] [--cluster NAME] [--stack NAME] [--cwd DIRECTORY]
       kubestrap artifacts VERSION [--arch amd64|arm64] [--json]
       kubestrap import [USER@]HOST[:PORT] [--identity FILE] [--bastion [USER@]HOST[:PORT]] [--pod-cidr RANGE]
                        [--output index.ts] [--stack NAME] [--cwd DIRECTORY]
       kubestrap --version

plan        Says what a preview will do to its clusters, as Markdown for a pull request.
            --live also asks the cluster which pods would end, which budgets would block, and what data would be lost.
            Exits with 2 if it has what --fail-on names: restart, drain, remove, delete, evict, weaken, data-loss or
            blocked. Repeat that, or use commas.
drift       Lists what differs on each host from the last up. Exits with 2 if anything does.
status      Shows each host's versions, health, etcd role and certificates' expiry.
            Unless --read-only, it also tests each node as an up does, with a pod that it deletes again.
            Exits with 2 if a service, a Node or a check fails, etcd has an alarm, or a certificate is near its end.
support-bundle
            Writes a zip file of each host's logs and health, with no secret. It names the hosts that are down.
kubeconfig  Prints a kubeconfig that expires, and is kept nowhere. The group kubestrap:cluster-admins may do anything.
artifacts   Lists every URL, digest and image that hosts fetch for a version of Kubernetes.
import      Surveys the kubeadm cluster of which HOST is a control plane. Writes the program that adopts it, and puts its keys
            into the stack's config. Takes KUBESTRAP_SSH_PASSWORD, KUBESTRAP_SSH_PASSPHRASE and KUBESTRAP_SUDO_PASSWORD.

None of them leaves a change on a host or in a cluster. Each exits with 1 on an error, such as a failed preview.`;

const HELP = { help: { type: "boolean", short: "h" } } as const;
const COMMON = { ...HELP, json: { type: "boolean" } } as const;
const STACK = { stack: { type: "string", short: "s" }, cwd: { type: "string", short: "C" } } as const;

function help(): number {
  console.log(USAGE);
  return 0;
}

// Each command loads only what it needs.
async function main([command, ...args]: string[]): Promise<number> {
  if (command === "--help" || command === "-h" || command === "help") return help();
  if (command === "--version" || command === "version") {
    console.log((await import("./version.js")).VERSION);
    return 0;
  }
  if (command === "plan") {
    const options = {
      ...COMMON,
      ...STACK,
      live: { type: "boolean" },
      "fail-on": { type: "string", multiple: true },
    } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [file = "-", ...extra] = positionals;
    if (values.help) return help();
    if (extra.length > 0 || (file === "-" && process.stdin.isTTY)) throw new Error(USAGE);
    return (await import("./plan/command.js")).runPlan(file, values);
  }
  if (command === "drift" || command === "status") {
    const { values } = parseArgs({ args, options: { ...COMMON, ...STACK, "read-only": { type: "boolean" } } });
    return values.help ? help() : (await import("./hosts/command.js")).runHostCommand(command, values);
  }
  if (command === "support-bundle") {
    const own = { node: { type: "string", multiple: true }, output: { type: "string", short: "o" } } as const;
    const { values } = parseArgs({ args, options: { ...HELP, ...STACK, ...own } });
    return values.help ? help() : (await import("./hosts/support-bundle.js")).runSupportBundle(values);
  }
  if (command === "kubeconfig") {
    const one = { type: "string" } as const;
    const options = {
      ...HELP,
      ...STACK,
      user: one,
      group: { ...one, multiple: true },
      ttl: one,
      cluster: one,
    } as const;
    const { values } = parseArgs({ args, options });
    return values.help ? help() : (await import("./kubeconfig/command.js")).runKubeconfig(values);
  }
  if (command === "artifacts") {
    const options = { ...COMMON, arch: { type: "string", multiple: true } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    if (positionals.length > 1) throw new Error(USAGE);
    return values.help ? help() : (await import("./artifacts.js")).runArtifacts(positionals[0], values);
  }
  if (command === "import") {
    const one = { type: "string" } as const;
    const own = { identity: { ...one, short: "i" }, bastion: one, output: { ...one, short: "o" } } as const;
    const options = { ...HELP, ...STACK, ...own, "pod-cidr": { ...one, multiple: true } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    if (values.help) return help();
    if (positionals.length !== 1) throw new Error(USAGE);
    return (await import("./import/command.js")).runImport(positionals[0]!, values);
  }
  throw new Error(
    command
      ? `Unknown command; ${suggestion(command, ["plan", "drift", "status", "support-bundle", "kubeconfig", "artifacts", "import"])}`
      : USAGE,
  );
}

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  },
);
