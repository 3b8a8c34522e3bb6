// Runs the host program's verbs on one worker.
import type { Worker } from "../protocol/jobs";
import { ledgerId } from "../protocol/ledger";
import { commandLine, payloadFor, withProgram } from "../protocol/payload";
import { type Values, verbData } from "../protocol/verb-data";
import type { Session } from "./dialer";
import type { Say } from "./progress";
import { execute } from "./ssh";

export type WorkerVerb = "serving" | "stage" | "join" | "roll";

/** Its key in a ledger. */
export const idOf = ({ target }: Worker): string => ledgerId(target.node);

/** The first two bring the program, and the others run the one that `stage` left. */
export function workerPayload(verb: WorkerVerb, { login, target, values }: Worker, more?: Values): string {
  const data = verbData(verb, { ...values, ...more, ...target });
  return payloadFor(login, verb === "serving" || verb === "stage" ? withProgram("worker", data) : data);
}

export function verbsOn(
  session: Session,
  worker: Worker,
  say: Say,
): (verb: WorkerVerb, more?: Values) => Promise<string> {
  return (verb, more) => execute(session, commandLine(verb), workerPayload(verb, worker, more), say);
}
