// Runs a command over an SSH session.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { ClientChannel } from "ssh2";
import type { Session } from "./dialer";

/** Each is given lines as they come. */
export interface Listeners {
  stdout?: (line: string) => void;
  stderr?: (line: string) => void;
}

async function linesOf(stream: NodeJS.ReadableStream, listener?: (line: string) => void): Promise<string> {
  const lines: string[] = [];
  const reader = createInterface(stream).on("line", (line) => {
    if (line) lines.push(line);
    listener?.(line);
  });
  await once(reader, "close");
  return lines.join("\n");
}

/** Gives its stdout, or fails with its stderr. */
export async function execute(
  { client }: Session,
  command: string,
  input: string,
  listeners: Listeners = {},
): Promise<string> {
  const channel = await promisify<string, ClientChannel>(client.exec.bind(client))(command);
  const ended = [
    linesOf(channel, listeners.stdout),
    linesOf(channel.stderr, listeners.stderr),
    once(channel, "close"),
  ] as const;
  channel.end(input);
  const [stdout, stderr, [code, signal]] = await Promise.all(ended);
  if (code === 0) return stdout;
  if (signal) throw new Error(`${stderr}\nIt was ended by ${signal}.`.trim());
  if (typeof code !== "number")
    throw new Error(`${stderr}\nThe connection was lost, and the command may still be running.`.trim());
  // Those waits have ended, and would only hide the cause.
  throw new Error(stderr.replace(/^Waiting up to .*\n/gm, "").trim() || `It exited with ${code}.`);
}
