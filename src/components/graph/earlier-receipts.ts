// What a node runs that its own `roll` has no record of.
import * as pulumi from "@pulumi/pulumi";
import { type Ledger, ledgerId, ledgerIn, type Rolled } from "../../protocol/ledger";
import { NODE_TYPE, WORKERS_TYPE } from "../../protocol/resource-types";
import { hookOf } from "../engine/hook";
import { storedResources } from "../engine/stored-state";
import { refusal } from "../preview/announce-restarts";
import type { Outlook } from "../preview/announce-workers";
import { type ClusterHandle, urnStartOf } from "./cluster-handle";
import { format1Receipts } from "./format-1";

const ledgers = new WeakMap<ClusterHandle, Promise<Ledger<Rolled>[]>>();

async function storedLedgers(cluster: ClusterHandle): Promise<Ledger<Rolled>[]> {
  const start = `${await urnStartOf(cluster)}$${WORKERS_TYPE}$command:local:Command::${cluster.prefix}/`;
  return Object.entries(await storedResources())
    .filter(([urn]) => urn.startsWith(start) && urn.endsWith("/roll"))
    .map(([, { outputs }]) => ledgerIn<Rolled>(outputs.stdout as string));
}

async function rolledInAnyPool(cluster: ClusterHandle, name: string): Promise<Rolled | undefined> {
  if (!ledgers.has(cluster)) ledgers.set(cluster, storedLedgers(cluster));
  return (await ledgers.get(cluster)!).map((ledger) => ledger[ledgerId(name)]).find(Boolean);
}

/** A worker may come from another pool, or from an earlier release. */
export async function earlierReceipts(cluster: ClusterHandle, name: string): Promise<Partial<Outlook>> {
  const rolled = await rolledInAnyPool(cluster, name);
  if (rolled) return { live: rolled.receipt };
  const join = `${await urnStartOf(cluster)}$${NODE_TYPE}$command:remote:Command::${cluster.prefix}/${name}/join`;
  return (await format1Receipts(cluster, name)) ?? { isNew: !(join in (await storedResources())) };
}

/** For a preview of a control plane's first `roll`. Its host would refuse too. */
export function refuseFormerWorker(cluster: ClusterHandle, name: string): pulumi.ResourceHook {
  const check = async (): Promise<void> => {
    if (await rolledInAnyPool(cluster, name)) throw new Error(refusal("role"));
  };
  return hookOf(`kubestrap:role:${cluster.prefix}/${name}`, check, { onDryRun: true });
}
