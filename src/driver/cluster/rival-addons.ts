// Our metrics-server and policy agent step aside for a user's own, in the cluster or in `manifests`.
import type { Document, RosterWork } from "../../protocol/cluster-work";
import { ADDON_LABEL, extraAddonOf } from "../../renderers/objects/extra-addons";
import { inventoryLine, OBJECT_LABEL } from "../../renderers/objects/inventory";
import { METRICS_API, METRICS_SERVER } from "../../renderers/objects/metrics-server";
import { POLICY_AGENT } from "../../renderers/objects/network-policies";
import { OWNER } from "../../renderers/objects/object";
import { valueAt } from "../../spec/parse/documents";
import type { AddonName } from "../../spec/resolve/addons";
import type { Api } from "../api";
import { type LiveObject, titleOf } from "../kubernetes";
import { textOfDocument } from "./apply";
import { byAddon, optionOf } from "./extra-addons";

const AGENT_IMAGES =
  /calico[/-]node|\bcilium(\/cilium)?[:@]|antrea|kube-router|kube-network-policies|kube-ovn|weave-npc/;

interface Rivalry {
  /** kubectl's words for the objects that may be one. */
  listing: string;
  isRival(object: LiveObject): boolean;
}

const RIVALRIES: Partial<Record<AddonName, Rivalry>> = {
  metricsServer: {
    listing: `apiservice/${METRICS_API} --ignore-not-found`,
    isRival: (object) =>
      object.kind === "APIService" &&
      object.metadata.name === METRICS_API &&
      valueAt(object, "spec", "service", "name") !== METRICS_SERVER,
  },
  networkPolicies: {
    listing: "daemonsets --all-namespaces",
    isRival: (object) => {
      const containers = (valueAt(object, "spec", "template", "spec", "containers") ?? []) as { image?: string }[];
      const isOthers = object.kind === "DaemonSet" && object.metadata.name !== POLICY_AGENT;
      return isOthers && containers.some(({ image = "" }) => AGENT_IMAGES.test(image));
    },
  },
};

async function rivalOf(api: Api, name: AddonName, manifests: Document[]): Promise<LiveObject | undefined> {
  const rivalry = RIVALRIES[name];
  if (!rivalry) return undefined;
  const coming = manifests.map((document): LiveObject => JSON.parse(textOfDocument(document))).find(rivalry.isRival);
  if (coming) return coming;
  const live = (await api.until("the API", () => api.list(rivalry.listing))).find(rivalry.isRival);
  // Written over ours, it has the labels by which ours would be deleted.
  if (live && extraAddonOf(live))
    await api.until("the API", () =>
      api.kubectl(`label ${live.kind}/${live.metadata.name} ${OBJECT_LABEL}- ${OWNER.label}- ${ADDON_LABEL}-`),
    );
  return live;
}

/** Gives the work without the add-ons that have a rival, and a sentence for each. */
export async function withoutRivalled<T extends RosterWork>(api: Api, work: T): Promise<[T, notices: string[]]> {
  const [aside, notices]: [Document[], string[]] = [[], []];
  for (const [name, own] of byAddon(work.extraObjects)) {
    const rival = await rivalOf(api, name, work.manifests);
    if (!rival) continue;
    const option = optionOf(name);
    aside.push(...own);
    notices.push(
      `${option} is left out, as the cluster has your ${titleOf(rival)}. To say so, set ${option}.enabled to false.`,
    );
  }
  const [gone, theirs] = [aside.map(inventoryLine), work.manifests.map(inventoryLine)];
  const inventory = work.inventory.filter((line) => !gone.includes(line) || theirs.includes(line));
  return [{ ...work, inventory, extraObjects: work.extraObjects.filter((object) => !aside.includes(object)) }, notices];
}
