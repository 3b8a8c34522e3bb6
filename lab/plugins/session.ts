import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { StringDecoder } from "node:string_decoder";
import type { ClientChannel } from "ssh2";
import { type Connection, dial } from "./dial";
import type { Operation } from "./provider";

export interface RemoteCommand {
  connection: Connection;
  stdin?: string;
  environment?: Record<string, string>;
  addPreviousOutputInEnv?: boolean;
  logging?: "stdout" | "stderr" | "stdoutAndStderr" | "none";
  stdout?: string;
  stderr?: string;
}

export interface Streams {
  stdout: string;
  stderr: string;
}

/** Go's line scanner gives up on a longer line, and the command then hangs. */
const LINE_LIMIT = 64 * 1024;

function refuseEnvironment({
  environment = {},
  addPreviousOutputInEnv = true,
  stdout,
  stderr,
}: RemoteCommand): string[] {
  // ssh2 does not report refusals, so this assumes the strictest server: one with no AcceptEnv.
  const [name] = Object.keys(environment);
  if (name) throw new Error(`could not set environment variable "${name}": ssh: setenv failed`);
  const previous = Object.entries({ PULUMI_COMMAND_STDOUT: stdout, PULUMI_COMMAND_STDERR: stderr });
  return addPreviousOutputInEnv ? previous.filter(([, value]) => value).map(([variable]) => variable) : [];
}

/** Runs one script. The connection is left open, and SSH itself has no keepalive. */
export async function runRemotely(operation: Operation, command: RemoteCommand, script: string): Promise<Streams> {
  const client = await dial(operation, command.connection);
  for (const variable of refuseEnvironment(command)) await operation.warn(`Unable to set '${variable}'.`);
  const channel = await new Promise<ClientChannel>((resolve, reject) =>
    client.exec(script, (error, opened) => (error ? reject(error) : resolve(opened))),
  );

  const captured = { stdout: "", stderr: "", both: "" };
  const bytes = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let unlogged = "";
  let logged = Promise.resolve();
  const log = (line: string): void => {
    logged = logged.then(() => (line.length > LINE_LIMIT ? new Promise(() => {}) : operation.status(line)));
  };
  for (const [name, stream] of [
    ["stdout", channel],
    ["stderr", channel.stderr],
  ] as const) {
    const decoder = new StringDecoder();
    stream.on("data", (chunk: Buffer) => {
      const text = decoder.write(chunk);
      bytes[name].push(chunk);
      captured[name] += text;
      captured.both += text;
      if (![name, "stdoutAndStderr"].includes(command.logging ?? "stdoutAndStderr")) return;
      const lines = (unlogged + text).split("\n");
      unlogged = lines.pop() ?? "";
      lines.forEach(log);
    });
  }
  channel.end(command.stdin ?? "");
  const [[code, signal]] = await Promise.all([once(channel, "close"), once(channel.stderr, "end")]);
  if (unlogged) log(unlogged);
  await logged;

  if (code === 0 && !Object.values(bytes).every((chunks) => isUtf8(Buffer.concat(chunks))))
    throw new Error("grpc: error while marshaling: string field contains invalid UTF-8");
  if (code === 0) return { stdout: captured.stdout.replace(/\n$/, ""), stderr: captured.stderr.replace(/\n$/, "") };
  let reason = "wait: remote command exited without exit status or exit signal";
  if (typeof code === "number") reason = `Process exited with status ${code}`;
  else if (signal) reason = `Process exited from signal ${signal}`;
  throw new Error(`${reason}: running ${JSON.stringify(script)}:\n${captured.both}`);
}
