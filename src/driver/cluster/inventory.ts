// A line in etcd for each object that we may have applied, so that one which leaves the program is found again.
import type { RosterWork } from "../../protocol/cluster-work";
import { OBJECT_LABEL } from "../../renderers/objects/inventory";
import type { Api } from "./api";
import { ownersOfData, settleObject } from "./departed-objects";

/** Gives all its lines. Runs before anything is applied, so that a failed run loses none. */
export async function extendInventory(api: Api, lines: string[]): Promise<string[]> {
  const recorded = (await api.read("inventoryKey")).split("\n").filter((line) => line.includes(` ${OBJECT_LABEL}=`));
  const all = [...new Set([...recorded, ...lines])];
  if (all.length > recorded.length) await api.write("inventoryKey", all.join("\n"));
  return all;
}

/** Last first, as an object may need an earlier one. Gives a sentence for each that stays. */
export async function pruneObjects(api: Api, recorded: string[], work: RosterWork): Promise<string[]> {
  const { inventory, deleteWithData = [] } = work;
  const departed = recorded.filter((line) => !inventory.includes(line)).reverse();
  if (departed.length === 0) return [];
  const owners = await api.until("the owners of volumes", () => ownersOfData(api));
  const left: string[] = [];
  for (const line of departed) {
    const [resource] = line.split(" ");
    api.host.say(`A ${resource} has left the program`);
    const notice = await api.until(`the API to take back a ${resource}`, () =>
      settleObject(api, line, { owners, deleteWithData }),
    );
    if (!notice) continue;
    api.host.say(notice);
    left.push(notice);
  }
  await api.write("inventoryKey", inventory.join("\n"));
  return left;
}
