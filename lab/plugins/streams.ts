// What pulumi-command does with a script's output, remote or local.
import { isUtf8 } from "node:buffer";
import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import type { Operation } from "./provider";

export interface Streams {
  stdout: string;
  stderr: string;
}

/** With the output of its last run. */
export interface Script extends Partial<Streams> {
  stdin?: string;
  environment?: Record<string, string>;
  addPreviousOutputInEnv?: boolean;
  logging?: "stdout" | "stderr" | "stdoutAndStderr" | "none";
}

/** Go's line scanner gives up on a longer line, and the command then hangs. */
const LINE_LIMIT = 64 * 1024;

/** Gives what to call once the streams have ended, with the reason if the script failed. */
export function capture(
  operation: Operation,
  { logging = "stdoutAndStderr" }: Script,
  streams: Record<keyof Streams, Readable>,
): (script: string, failure?: string) => Promise<Streams> {
  const captured = { stdout: "", stderr: "", both: "" };
  const bytes = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let unlogged = "";
  let logged = Promise.resolve();
  const log = (line: string): void => {
    logged = logged.then(() => (line.length > LINE_LIMIT ? new Promise(() => {}) : operation.status(line)));
  };
  for (const name of ["stdout", "stderr"] as const) {
    const decoder = new StringDecoder();
    streams[name].on("data", (chunk: Buffer) => {
      const text = decoder.write(chunk);
      bytes[name].push(chunk);
      captured[name] += text;
      captured.both += text;
      if (![name, "stdoutAndStderr"].includes(logging)) return;
      const lines = (unlogged + text).split("\n");
      unlogged = lines.pop() ?? "";
      lines.forEach(log);
    });
  }
  return async (script, failure) => {
    if (unlogged) log(unlogged);
    await logged;
    if (failure) throw new Error(`${failure}: running ${JSON.stringify(script)}:\n${captured.both}`);
    if (!Object.values(bytes).every((chunks) => isUtf8(Buffer.concat(chunks))))
      throw new Error("grpc: error while marshaling: string field contains invalid UTF-8");
    return { stdout: captured.stdout.replace(/\n$/, ""), stderr: captured.stderr.replace(/\n$/, "") };
  };
}
