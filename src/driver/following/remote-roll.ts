// Has a host from user data stage and roll what its pool has published, and passes on what it prints.
import { setTimeout as sleep } from "node:timers/promises";
import { type Api, ifUnmet, outputOf, Unmet } from "../api";
import { NodeGone } from "../gate/node-trial";
import type { AskedHost } from "../host-session";

/** A host that hears nothing for a minute undoes its change, which may be what silences it. */
const UNDO_SECONDS = 90;

const EXIT = /^kubestrap-exit:(\d)$/;

/** Gives its facts. */
export async function rollRemotely(api: Api, host: AskedHost, onFact: (line: string) => void): Promise<string> {
  const { node, timeout } = host.target;
  const patiently = async (...question: string[]): Promise<string> => {
    const deadline = performance.now() + (timeout + UNDO_SECONDS) * 1000;
    for (; ; await sleep(1000)) {
      const stdout = await outputOf(host.ask(question)).catch(ifUnmet(undefined));
      if (stdout !== undefined) return stdout;
      if ((await api.list("node --ignore-not-found", [node]).catch(ifUnmet(undefined)))?.length === 0)
        throw new NodeGone();
      if (performance.now() > deadline)
        throw new Unmet(
          `${node} does not answer through its Node. It undoes by itself any change that has not passed its checks. ` +
            "See journalctl -u kubestrap-watch -u kubestrap-attend there, or replace the host.",
        );
    }
  };
  await patiently("follow");
  const lines: string[] = [];
  const isFact = (line: string): boolean => line.startsWith("kubestrap-fact:");
  for (; ; await sleep(1000)) {
    for (const line of (await patiently("progress", String(lines.length))).split("\n").filter(Boolean)) {
      const status = EXIT.exec(line)?.[1];
      if (status === "0") return lines.filter(isFact).join("\n");
      if (status)
        throw new Error(
          lines
            .filter((each) => !isFact(each))
            .slice(-40)
            .join("\n"),
        );
      lines.push(line);
      (isFact(line) ? onFact : host.say)(line);
    }
  }
}
