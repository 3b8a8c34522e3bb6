// What becomes of an object that has left the program. Only one that we made is deleted, and with data only by name.
import { quote } from "../../renderers/format/shell";
import { inventoryLine, OBJECT_LABEL } from "../../renderers/objects/inventory";
import { resourceOf } from "../../spec/parse/manifests";
import { DATA_KINDS, mayLoseData } from "../../spec/transitions/objects";
import { type LiveObject, titleOf } from "../kubernetes";
import { type Api, ifUnmet, Unmet } from "../api";
import { APPLY } from "./apply";
import { addressing, originOf, spareOthersFields, stubOf } from "./origins";

export interface DataRules {
  /** Deleting an owner deletes what it owns. */
  owners: string[];
  deleteWithData: string[];
}

export async function ownersOfData(api: Api): Promise<string[]> {
  const resources = "namespaces,customresourcedefinitions,persistentvolumes,persistentvolumeclaims,statefulsets";
  const output = "--output=jsonpath={.items[*].metadata.ownerReferences[*].uid}";
  return (await api.kubectl(`get ${resources} --all-namespaces --request-timeout=60s ${output}`)).trim().split(" ");
}

/** A custom resource with a finalizer stands for something that its operator would destroy. */
export function holdsData(
  { apiVersion, kind, metadata: { uid, finalizers = [] } }: LiveObject,
  owners: string[],
): boolean {
  const isCustom = /\..*\//.test(apiVersion) && !apiVersion.includes(".k8s.io/");
  return DATA_KINDS.includes(kind) || owners.includes(uid) || (isCustom && finalizers.length > 0);
}

/** Applying nothing gives up our fields. The API refuses that if the object needs one of them. */
async function takeBackFields(api: Api, object: LiveObject): Promise<boolean> {
  await spareOthersFields(api, object);
  await api.kubectl(APPLY, [], stubOf(object));
  return true;
}

/** Gives what the user is told. */
async function letGo(api: Api, object: LiveObject, why: string): Promise<string> {
  const { name, namespace } = object.metadata;
  const patch = JSON.stringify({ metadata: { labels: { [OBJECT_LABEL]: null } } });
  await api.kubectl("patch --type=merge", [...addressing(object), `--patch=${patch}`]);
  const command = `kubectl delete ${resourceOf(object).toLowerCase()} ${quote(name)}${namespace ? ` --namespace ${namespace}` : ""}`;
  return `${titleOf(object)} ${why}. To delete it: ${command}`;
}

/** `line` is the inventory's. Gives what the user is told, if the object stays. */
export async function settleObject(api: Api, line: string, rules: DataRules): Promise<string | undefined> {
  const [resource, namespace, selector] = line.split(" ");
  const words = `${resource} --namespace=${namespace} --selector=${selector} --show-managed-fields --request-timeout=60s`;
  const found = await api.list(words).catch((error: Error) => {
    // An object goes with the definition of its kind.
    if (
      error instanceof Unmet &&
      /doesn't have a resource type|could not find the requested resource/.test(error.message)
    )
      return [];
    throw error;
  });
  // A copy of an object has its labels, but not the name that they were made from.
  const object = found.find((live) => inventoryLine({ ...live, metadata: { ...live.metadata, namespace } }) === line);
  if (!object) return undefined;
  const origin = originOf(object);
  if (origin === "false") {
    const isTakenBack = await takeBackFields(api, object).catch(ifUnmet(false));
    return isTakenBack
      ? undefined
      : letGo(api, object, "was there before, and needs the fields that the program gave it");
  }
  if (origin !== "true") return letGo(api, object, "may not have been made by kubestrap");
  if (holdsData(object, rules.owners) && !mayLoseData(object, rules.deleteWithData))
    return letGo(api, object, "may hold data");
  await api.kubectl("delete --ignore-not-found --wait=false", addressing(object));
  return undefined;
}
