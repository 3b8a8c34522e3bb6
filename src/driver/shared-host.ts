// A host that is asked by several at once, or while it runs a verb. Each question has a connection to itself, as sshd's
// MaxSessions may be 1, and one that is lost is dialled anew.
import { factLine } from "../protocol/host-report";
import type { Dialled } from "../protocol/jobs";
import { commandLine } from "../protocol/payload";
import type { Dialer, Session } from "./dialer";
import { type HostSession, payloadOf, sessionWith } from "./host-session";
import type { Say } from "./progress";
import { execute } from "./ssh";

/** Keeps kubectl's load on a control plane within bounds. */
export const MOST_QUESTIONS = 8;

export interface SharedHost extends HostSession {
  /** Logs out. A later question logs in again. */
  close(): void;
}

const asAnswer = ({ message }: Error): string =>
  [factLine("failed", "yes"), factLine("stderr", Buffer.from(message).toString("base64"))].join("\n");

/** A host that cannot be reached fails the question, which may then be asked again. */
export function sharedHost(host: Dialled, dialer: Dialer, say: Say = () => {}, most = 1): SharedHost {
  const [idle, waiting]: [Session[], (() => void)[]] = [[], []];
  let free = most;
  const runAlone: HostSession["run"] = async (verb, more) => {
    const session = idle.pop() ?? (await dialer.open(host.login.connection));
    try {
      const stdout = await execute(session, commandLine(verb), payloadOf(verb, host, more));
      idle.push(session);
      return stdout;
    } catch (error) {
      session.client.end();
      throw error;
    }
  };
  const run: HostSession["run"] = async (verb, more) => {
    if (--free < 0) await new Promise<void>((resolve) => waiting.push(resolve));
    const stdout = await runAlone(verb, more).catch(asAnswer);
    free++;
    waiting.shift()?.();
    return stdout;
  };
  return { ...sessionWith(host, run, say), close: () => idle.splice(0).forEach(({ client }) => client.end()) };
}
