// Runs a command over an SSH session.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { ClientChannel } from "ssh2";
import type { Session } from "./dialer";

type Listener = (line: string) => void;

/** Each is given lines as they come. */
export interface Listeners {
  stdout?: Listener;
  stderr?: Listener;
}

/** Each has been shown as it came, and would only hide the cause. */
const PROGRESS =
  /^((Waiting up to|Downloading|Pulling|Rehearsing|Moving \S+ to the other|Stopping kubeadm's) .*|(Restarting|Reloading|Draining|\w+ failed on) \S+|Rolling back)$\n?/gm;

function errorOf(stderr: string, code: unknown, signal: unknown): Error {
  const said = stderr.replace(PROGRESS, "").trim();
  if (typeof code === "number") return new Error(said || `It exited with ${code}.`);
  const end = signal ? `It was ended by ${signal}.` : "The connection was lost, and the command may still be running.";
  return new Error(`${said}\n${end}`.trim());
}

/** `ended` fails with its stderr. */
export async function begin(
  { client }: Session,
  command: string,
  listeners: Listeners,
): Promise<{ stdin: NodeJS.WritableStream; ended: Promise<void> }> {
  const channel = await promisify<string, ClientChannel>(client.exec.bind(client))(command);
  const said: string[] = [];
  const readers = [
    createInterface(channel).on("line", (line) => listeners.stdout?.(line)),
    createInterface(channel.stderr).on("line", (line) => {
      said.push(line);
      listeners.stderr?.(line);
    }),
  ];
  const ended = Promise.all([channel, ...readers].map((each) => once(each, "close"))).then(([exit]) => {
    const [code, signal] = exit!;
    if (code !== 0) throw errorOf(said.join("\n"), code, signal);
  });
  return { stdin: channel, ended };
}

/** Gives its stdout. */
export async function execute(
  session: Session,
  command: string,
  input: string,
  listeners: Listeners = {},
): Promise<string> {
  const lines: string[] = [];
  const stdout: Listener = (line) => {
    if (line) lines.push(line);
    listeners.stdout?.(line);
  };
  const { stdin, ended } = await begin(session, command, { ...listeners, stdout });
  stdin.end(input);
  await ended;
  return lines.join("\n");
}
