// Runs Pulumi's own command on a stack.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Gives its stdout. `input` goes on stdin, and so stays off the command line. */
export async function runPulumi(words: string[], stack?: string, cwd?: string, input?: string): Promise<string> {
  const args = [
    ...words,
    "--non-interactive",
    ...(stack ? [`--stack=${stack}`] : []),
    ...(cwd ? [`--cwd=${cwd}`] : []),
  ];
  try {
    const run = promisify(execFile)("pulumi", args, { maxBuffer: Infinity });
    run.child.stdin!.on("error", () => {}).end(input);
    return (await run).stdout;
  } catch (cause) {
    const { code, stderr } = cause as { code: unknown; stderr?: string };
    const failure = input === undefined ? "read" : "written";
    // Without the cause, which holds the state.
    throw new Error(code === "ENOENT" ? "pulumi is not on PATH." : `The stack cannot be ${failure}: ${stderr?.trim()}`);
  }
}
