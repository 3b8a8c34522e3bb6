// Runs the host program's verbs on one node.
import { factsIn, textOf } from "../protocol/host-report";
import type { Dialled } from "../protocol/jobs";
import { ledgerId } from "../protocol/ledger";
import { commandLine, payloadFor, withProgram } from "../protocol/payload";
import { type Values, verbData } from "../protocol/verb-data";
import type { VerbName } from "../protocol/verbs";
import type { Dialer } from "./dialer";
import type { Progress, Say } from "./progress";
import { execute, type Listeners } from "./ssh";

export interface Answer {
  hasFailed: boolean;
  stdout: string;
  stderr: string;
}

export interface HostSession extends Omit<Dialled, "login"> {
  say: Say;
  /** Gives its stdout. */
  run(verb: VerbName, more?: Values, onOutput?: Listeners["stdout"]): Promise<string>;
  /** `host/verbs/driver/ask.sh` has the questions. */
  ask(question: string[], input?: string): Promise<Answer>;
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

export function sessionWith({ target, values }: Dialled, run: HostSession["run"], say: Say): HostSession {
  const ask: HostSession["ask"] = async (question, questionInput) => {
    const report = factsIn(await run("ask", { question, questionInput }));
    return { hasFailed: report.has("failed"), stdout: textOf(report, "stdout"), stderr: textOf(report, "stderr") };
  };
  return { target, values, say, run, ask };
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
    // A node that has begun to join or change is seen through. Anything else would race the next run.
    const run: HostSession["run"] = (verb, more, stdout) =>
      isOrphaned() && !isStaged(verb)
        ? Promise.reject(new Error("Pulumi has gone."))
        : execute(session, commandLine(verb), payloadOf(verb, host, more), {
            stdout,
            stderr: verb === "ask" ? undefined : say,
          });
    return work(sessionWith(host, run, say));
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
