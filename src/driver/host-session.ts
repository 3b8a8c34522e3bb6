// Runs the host program's verbs on one node.
import type { Dialled } from "../protocol/jobs";
import { ledgerId } from "../protocol/ledger";
import { commandLine, payloadFor, withProgram } from "../protocol/payload";
import { type Values, verbData } from "../protocol/verb-data";
import type { VerbName } from "../protocol/verbs";
import { type Answer, Conversation } from "./conversation";
import type { Dialer } from "./dialer";
import type { Progress, Say } from "./progress";
import { execute, type Listeners } from "./ssh";

export interface AskedHost extends Pick<Dialled, "target" | "values"> {
  say: Say;
  ask(question: string[], input?: string): Promise<Answer>;
}

export interface HostSession extends AskedHost {
  /** Gives its stdout. */
  run(verb: VerbName, more?: Values, onOutput?: Listeners["stdout"]): Promise<string>;
}

/** Its key in a ledger. */
export const idOf = ({ target }: Dialled): string => ledgerId(target.node);

/** These run the program that `stage` left, and the others bring one. */
const isStaged = (verb: VerbName): boolean => verb === "join" || verb === "roll";

export function payloadOf(verb: VerbName, { login, target, values, isControlPlane }: Dialled, more?: Values): string {
  const data = verbData(verb, { ...values, ...more, ...target });
  const program = verb !== "stage" ? "driver" : isControlPlane ? "controlPlane" : "worker";
  return payloadFor(login, isStaged(verb) ? data : withProgram(program, data));
}

/** Logs in for as long as `work` takes. */
export function withHost<T>(
  host: Dialled,
  dialer: Dialer,
  work: (session: HostSession) => Promise<T>,
  say: Say = () => {},
  isOrphaned = (): boolean => false,
): Promise<T> {
  return dialer.with(host.login.connection, (session) => {
    const conversation = new Conversation(session, host);
    // A node that has begun to join or change is seen through. Anything else would race the next run.
    const refuseOrphan = (): void => {
      if (isOrphaned()) throw new Error("Pulumi has gone.");
    };
    const run: HostSession["run"] = async (verb, more, stdout) => {
      if (!isStaged(verb)) refuseOrphan();
      await conversation.pause();
      return execute(session, commandLine(verb), payloadOf(verb, host, more), { stdout, stderr: say });
    };
    const ask: HostSession["ask"] = async (question, input) => {
      refuseOrphan();
      return conversation.ask(question, input);
    };
    return work({ target: host.target, values: host.values, say, run, ask });
  });
}

/** The same, as one of a run's hosts. `work` gives the word for what it did. */
export function onHost(
  host: Dialled,
  dialer: Dialer,
  progress: Progress,
  work: (session: HostSession) => Promise<string>,
): Promise<void> {
  return progress.on(host.target.node, (say) => withHost(host, dialer, work, say, progress.isOrphaned));
}
