// Asks a host one question after another, through one command that stays running.
import { factsIn, textOf } from "../protocol/host-report";
import type { Dialled } from "../protocol/jobs";
import { CONVERSATION, framed, payloadFor, withProgram } from "../protocol/payload";
import { verbData } from "../protocol/verb-data";
import type { Session } from "./dialer";
import { begin } from "./ssh";

export interface Answer {
  hasFailed: boolean;
  stdout: string;
  stderr: string;
}

export class Conversation {
  private command?: Awaited<ReturnType<typeof begin>>;
  private queue: Promise<unknown> = Promise.resolve();
  private hear?: (line: string) => void;

  constructor(
    readonly session: Session,
    private readonly host: Dialled,
  ) {}

  /** `host/verbs/driver/ask.sh` has the questions. */
  ask(question: string[], input?: string): Promise<Answer> {
    return this.inTurn(() => this.exchange(question, input));
  }

  /** Frees the session for another command, as sshd's MaxSessions may be 1. A later question begins anew. */
  pause(): Promise<void> {
    return this.inTurn(async () => {
      const { stdin, ended } = this.command ?? {};
      this.command = undefined;
      stdin?.end();
      await ended?.catch(() => {});
    });
  }

  private inTurn<T>(step: () => Promise<T>): Promise<T> {
    const result = this.queue.then(step);
    this.queue = result.catch(() => {});
    return result;
  }

  private async exchange(question: string[], questionInput?: string): Promise<Answer> {
    const { login, target, values } = this.host;
    const data = verbData("ask", { ...values, question, questionInput, ...target });
    const text = this.command ? data.join("\n") : payloadFor(login, ["exec 8<&0", ...withProgram("driver", data)]);
    const { stdin, ended } = (this.command ??= await begin(this.session, CONVERSATION, {
      stdout: (line) => this.hear?.(line),
    }));
    const lines: string[] = [];
    const isAnswered = await new Promise<boolean>((resolve, reject) => {
      this.hear = (line) => void (factsIn(line).has("answered") ? resolve(true) : lines.push(line));
      ended.then(() => resolve(false), reject);
      stdin.write(framed(text));
    });
    if (!isAnswered) throw new Error(`${target.node} gave no answer.`);
    const report = factsIn(lines.join("\n"));
    return { hasFailed: report.has("failed"), stdout: textOf(report, "stdout"), stderr: textOf(report, "stderr") };
  }
}
