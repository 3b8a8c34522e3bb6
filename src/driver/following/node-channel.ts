// Asks a host that nothing dials, through two annotations of its Node. `host/verbs/optional/attend.sh` answers.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dialled } from "../../protocol/jobs";
import { type Api, ifUnmet } from "../api";
import type { Answer } from "../conversation";
import type { Say } from "../progress";
import type { SharedHost } from "../shared-host";

/** A host looks at its Node every ten seconds, until it has had a question. */
const ANSWER_SECONDS = 30;

export function nodeChannel(api: Api, { target, values }: Pick<Dialled, "target" | "values">, say: Say): SharedHost {
  const exchange = async (question: string[]): Promise<Answer> => {
    const id = randomBytes(6).toString("hex");
    const deadline = performance.now() + ANSWER_SECONDS * 1000;
    let isAsked = false;
    for (; performance.now() < deadline; await sleep(300)) {
      const note = `kubestrap/question=${[id, ...question].join(" ").trim()}`;
      isAsked ||= await api.kubectl("annotate --overwrite node", [target.node, note]).then(() => true, ifUnmet(false));
      const answer = await api
        .kubectl("get node --output=jsonpath={.metadata.annotations.kubestrap/answer}", [target.node])
        .catch(ifUnmet(""));
      const [heard, status, text = ""] = answer.split(" ");
      if (heard === id)
        return { hasFailed: status !== "0", stdout: Buffer.from(text, "base64").toString(), stderr: "" };
    }
    return { hasFailed: true, stdout: "", stderr: `${target.node} does not answer through its Node` };
  };
  let last: Promise<Answer> | undefined;
  // The text to redact may be secret, and the Node is not.
  const ask: SharedHost["ask"] = (question, input) =>
    question[0] === "redact"
      ? api.host.ask(question, input)
      : (last = Promise.resolve(last).then(() => exchange(question)));
  return { target, values, say, ask, close: () => {} };
}
