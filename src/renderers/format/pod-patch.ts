// Kubernetes' strategic merge patch: maps merge, and so do the lists that upstream's types give a key.
import { isMap } from "../../spec/parse/combinators";
import type { Document } from "../../spec/parse/documents";
import { containerOf } from "../../spec/upstream/conform";
import { tableOf } from "../../spec/upstream/versions";

function patchList(base: Document[], patch: Document[], key: string, type: string, minor: string): unknown[] {
  const items = new Map<unknown, unknown>(base.map((item) => [item[key], item]));
  for (const item of patch) items.set(item[key], patchValue(items.get(item[key]), item, type, minor));
  return [...items.values()].filter((item) => item !== undefined);
}

function patchValue(base: unknown, patch: unknown, type: string, minor: string): unknown {
  const container = containerOf(type);
  if (container?.mergeKey && Array.isArray(patch)) {
    return patchList((base ?? []) as Document[], patch, container.mergeKey, container.item, minor);
  }
  if (!isMap(patch)) return patch === undefined ? base : patch;
  const { $patch: directive, ...fields } = patch;
  if (directive === "delete") return undefined;
  const kept = isMap(base) && directive !== "replace" ? base : {};
  const typeOf = (name: string): string => container?.item ?? tableOf(type, minor).get(name) ?? "any";
  const patched = Object.entries(fields).map(([name, value]) => [
    name,
    patchValue(kept[name], value, typeOf(name), minor),
  ]);
  return { ...kept, ...Object.fromEntries(patched) };
}

/** Takes a Pod, or a workload's template for one. */
export function patchPod<T extends object>(pod: T, patch: Document | undefined, minor: string): T {
  return patchValue(pod, patch, "Pod", minor) as T;
}
