// A host that is asked by several at once, or while it runs a verb. Each question has a connection to itself, and one
// that is lost is dialled anew.
import type { Dialled } from "../protocol/jobs";
import { type Answer, Conversation } from "./conversation";
import type { Dialer } from "./dialer";
import type { AskedHost } from "./host-session";
import type { Say } from "./progress";

/** Keeps kubectl's load on a control plane within bounds. */
export const MOST_QUESTIONS = 8;

export interface SharedHost extends AskedHost {
  /** Logs out. A later question logs in again. */
  close(): void;
}

/** A host that cannot be reached fails the question, which may then be asked again. */
export function sharedHost(host: Dialled, dialer: Dialer, say: Say = () => {}, most = 1): SharedHost {
  const [idle, waiting]: [Conversation[], (() => void)[]] = [[], []];
  let free = most;
  const askAlone = async (question: string[], input?: string): Promise<Answer> => {
    const conversation = idle.pop() ?? new Conversation(await dialer.open(host.login.connection), host);
    const answer = conversation.ask(question, input);
    await answer.then(
      () => idle.push(conversation),
      () => conversation.session.client.end(),
    );
    return answer;
  };
  const ask: AskedHost["ask"] = async (question, input) => {
    if (--free < 0) await new Promise<void>((resolve) => waiting.push(resolve));
    const answer = await askAlone(question, input).catch(({ message }: Error) => ({
      hasFailed: true,
      stdout: "",
      stderr: message,
    }));
    free++;
    waiting.shift()?.();
    return answer;
  };
  const close = (): void => idle.splice(0).forEach(({ session }) => session.client.end());
  return { target: host.target, values: host.values, say, ask, close };
}
