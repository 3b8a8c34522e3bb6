// A line in etcd for each object that we may have applied, so that one which leaves the program is found again.
import type { RosterWork } from "../../protocol/cluster-work";
import { inventoryLine, OBJECT_LABEL } from "../../renderers/objects/inventory";
import type { Api } from "../api";
import { apply } from "./apply";
import { type DataRules, ownersOfData, settleObject } from "./departed-objects";

/** Gives all its lines. Runs before anything is applied, so that a failed run loses none. */
export async function extendInventory(api: Api, lines: string[]): Promise<string[]> {
  const recorded = (await api.read("inventoryKey")).split("\n").filter((line) => line.includes(` ${OBJECT_LABEL}=`));
  const all = [...new Set([...recorded, ...lines])];
  if (all.length > recorded.length) await api.write("inventoryKey", all.join("\n"));
  return all;
}

/** These may refuse any write, and none of them is asked about its own kind. */
const ADMISSION = /^\w+\.admissionregistration\.k8s\.io /;

const departedAmong = (recorded: string[], { inventory }: RosterWork): string[] =>
  recorded.filter((line) => !inventory.includes(line)).reverse();

async function settleAll(api: Api, departed: string[], rules: DataRules): Promise<string[]> {
  const left: string[] = [];
  for (const line of departed) {
    const [resource] = line.split(" ");
    api.host.say(`A ${resource} has left the program`);
    const notice = await api.until(`the API to take back a ${resource}`, () => settleObject(api, line, rules));
    if (!notice) continue;
    api.host.say(notice);
    left.push(notice);
  }
  return left;
}

/** Before any write that they could block. Gives a sentence for each that stays. */
export async function dropDepartedAdmission(api: Api, recorded: string[], work: RosterWork): Promise<string[]> {
  const departed = departedAmong(recorded, work).filter((line) => ADMISSION.test(line));
  if (departed.length === 0) return [];
  // One of these may take its place.
  await apply(
    api,
    "the webhooks and admission policies",
    work.manifests.filter((object) => ADMISSION.test(inventoryLine(object))),
  );
  return settleAll(api, departed, { owners: [], deleteWithData: [] });
}

/** Last first, as an object may need an earlier one. Gives a sentence for each that stays. */
export async function pruneObjects(api: Api, recorded: string[], work: RosterWork): Promise<string[]> {
  const departed = departedAmong(recorded, work);
  if (departed.length === 0) return [];
  const owners = await api.until("the owners of volumes", () => ownersOfData(api));
  const others = departed.filter((line) => !ADMISSION.test(line));
  const left = await settleAll(api, others, { owners, deleteWithData: work.deleteWithData ?? [] });
  await api.write("inventoryKey", work.inventory.join("\n"));
  return left;
}
