// Says in a preview which of a pool's workers will be dialled, and what each will interrupt.
import * as pulumi from "@pulumi/pulumi";
import type { Drain } from "../../args";
import { announce, forNodes, JOINS, NO_RESTART } from "../../protocol/announcement";
import type { Receipt } from "../../protocol/ledger";
import { forecast } from "./announce-restarts";

export interface Outlook {
  name: string;
  isNew?: boolean;
  /** Either is absent if it is not known. */
  live?: Receipt;
  wanted?: Partial<Receipt>;
}

/** Each message once, with all whom it is for. */
function linesOf(messages: [name: string, message: string][]): string[] {
  const names = new Map<string, string[]>();
  for (const [name, message] of messages) (names.get(message) ?? names.set(message, []).get(message)!).push(name);
  return [...names].map(([message, all]) => forNodes(all, message));
}

export async function announceForWorkers(outlooks: Outlook[], drain: Drain, subject: pulumi.Resource): Promise<void> {
  const found = outlooks.map((own) => ({ ...own, ...forecast(own.live ?? {}, own.live && own.wanted, drain) }));
  const lines = (messagesOf: (own: (typeof found)[number]) => string[]): string[] =>
    linesOf(found.flatMap((own) => messagesOf(own).map((message): [string, string] => [own.name, message])));
  const refusals = lines((own) => own.refusals);
  if (refusals.length > 0) throw new Error(refusals.join("\n"));
  for (const line of lines((own) => [own.isNew ? JOINS : announce(own) || NO_RESTART]))
    await pulumi.log.info(line, subject);
  for (const line of lines((own) => own.warnings)) await pulumi.log.warn(line, subject);
}
