// Runs a local.Command's script as pulumi-command does.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Operation } from "./provider";
import { capture, type Script, type Streams } from "./streams";

export interface LocalCommand extends Script {
  interpreter?: string[];
  dir?: string;
}

const running = new Set<ChildProcess>();

/** The direct children alone, and with no warning. */
export function killLocalCommands(): void {
  for (const child of running) child.kill("SIGKILL");
}

/** An earlier output of 128 KiB fails the start with E2BIG, as it does the original's. */
export async function runLocally(operation: Operation, command: LocalCommand, script: string): Promise<Streams> {
  const { interpreter = ["/bin/sh", "-c"], dir: cwd, environment, addPreviousOutputInEnv, stdout, stderr } = command;
  const previous = {
    ...(stdout && { PULUMI_COMMAND_STDOUT: stdout }),
    ...(stderr && { PULUMI_COMMAND_STDERR: stderr }),
  };
  const env = { ...process.env, ...environment, ...(addPreviousOutputInEnv && previous) };
  const child = spawn(interpreter[0]!, [...interpreter.slice(1), script], { cwd, env });
  running.add(child);
  const finish = capture(operation, command, child);
  child.stdin.on("error", () => {}).end(command.stdin ?? "");
  const [code] = await once(child, "close").finally(() => running.delete(child));
  return finish(script, code === 0 ? undefined : code === null ? "signal: killed" : `exit status ${code}`);
}
