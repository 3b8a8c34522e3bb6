import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Give the command this terminal instead of capturing its output. */
  interactive?: boolean;
  /** Is given stderr as it comes. */
  onStderr?: (text: string) => void;
}

export interface Outcome {
  code: number;
  stdout: string;
  /** stdout and stderr, interleaved. */
  output: string;
}

/** Runs a command, whatever its exit code. */
export async function attempt([file = "", ...args]: string[], options: RunOptions = {}): Promise<Outcome> {
  const child = spawn(file, args, {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    stdio: options.interactive ? "inherit" : [options.input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
  });
  let stdout = "";
  let output = "";
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
    output += text;
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (output += text));
  if (options.onStderr) child.stderr?.on("data", options.onStderr);
  // A command that exits without reading its input is judged by its exit code.
  child.stdin?.on("error", () => {}).end(options.input);
  const [code] = (await once(child, "close")) as [number | null];
  return { code: code ?? 1, stdout, output };
}

/** Runs a command that must succeed, and returns its stdout. */
export async function run(command: string[], options: RunOptions = {}): Promise<string> {
  const { code, stdout, output } = await attempt(command, options);
  if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}\n${output}`);
  return stdout;
}

export async function findOnPath(program: string): Promise<string | undefined> {
  const { stdout } = await attempt(["sh", "-c", 'command -v "$0"', program]);
  return stdout.trim() || undefined;
}

/** Waits for a state that takes time to arrive: calls `check` until it stops throwing. */
export async function eventually<T>(what: string, seconds: number, check: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (cause) {
      if (Date.now() > deadline) throw new Error(`waited ${seconds} s for ${what}: ${String(cause)}`, { cause });
      await sleep(200);
    }
  }
}

/** Runs a program's body, and reports a failure without a stack trace. */
export function main(body: () => Promise<number | void>): void {
  body().then(
    (code) => (process.exitCode = code ?? 0),
    (error: Error) => {
      console.error(error.message);
      process.exitCode = 1;
    },
  );
}
