// What a worker runs that its pool has no record of.
import { ledgerId, ledgerIn, type Rolled } from "../../protocol/ledger";
import { WORKERS_TYPE } from "../../protocol/resource-types";
import { peek } from "../engine/outputs";
import { storedResources } from "../engine/stored-state";
import type { Outlook } from "../preview/announce-workers";
import type { ClusterHandle } from "./cluster-handle";
import { format1Receipts } from "./format-1";

const ledgers = new WeakMap<ClusterHandle, Promise<ReturnType<typeof ledgerIn<Rolled>>[]>>();

async function storedLedgers({ parent, prefix }: ClusterHandle): Promise<ReturnType<typeof ledgerIn<Rolled>>[]> {
  const types = (await peek(parent.urn)).known!.value.slice(0, -`::${prefix}`.length);
  return Object.entries(await storedResources())
    .filter(
      ([urn]) => urn.startsWith(`${types}$${WORKERS_TYPE}$`) && urn.includes(`::${prefix}/`) && urn.endsWith("/roll"),
    )
    .map(([, { outputs }]) => ledgerIn<Rolled>(outputs.stdout as string));
}

/** It comes from another pool or from an earlier release, or else it is new. */
export async function earlierReceipts(cluster: ClusterHandle, name: string): Promise<Partial<Outlook>> {
  if (!ledgers.has(cluster)) ledgers.set(cluster, storedLedgers(cluster));
  const rolled = (await ledgers.get(cluster)!).map((ledger) => ledger[ledgerId(name)]).find(Boolean);
  return rolled ? { live: rolled.receipt } : ((await format1Receipts(cluster, name)) ?? { isNew: true });
}
