// Runs a command over an SSH session.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import type { ClientChannel } from "ssh2";
import type { Session } from "./dialer";

/** Gives its stdout, or fails with its stderr. */
export async function execute(
  { client }: Session,
  command: string,
  input: string,
  onLine?: (line: string) => void,
): Promise<string> {
  const channel = await promisify<string, ClientChannel>(client.exec.bind(client))(command);
  const lines: string[] = [];
  const stderr = createInterface(channel.stderr).on("line", (line) => {
    lines.push(line);
    onLine?.(line);
  });
  channel.end(input);
  const [stdout, [code, signal]] = await Promise.all([text(channel), once(channel, "close"), once(stderr, "close")]);
  if (code === 0) return stdout;
  const said = lines.join("\n").trim();
  if (typeof code === "number") throw new Error(said || `It exited with ${code}.`);
  const end = signal ? `It was ended by ${signal}.` : "The connection was lost, and the command may still be running.";
  throw new Error(`${said}\n${end}`.trim());
}
