// What we applied of an object, worked out from the API's record of who set each field.
import { merge } from "../../spec/resolve/merge";
import type { LiveObject } from "../kubernetes";
import { withLargeNumbersBack } from "./large-numbers";
import { MANAGER } from "./origins";

/** `f:NAME` is a field, `k:JSON` the item of a list with those keys, and `v:JSON` the item with that value. */
interface Fields {
  [key: string]: Fields;
}

function fieldsOf({ kind, metadata }: LiveObject): Fields {
  const ours = metadata.managedFields?.find(({ manager, operation }) => manager === MANAGER && operation === "Apply");
  const fields = (ours?.fieldsV1 ?? {}) as Fields;
  return kind === "Secret" ? merge<Fields>(fields, { "f:data": fields["f:stringData"]! }) : fields;
}

function itemIn(item: unknown, fields: Fields): unknown[] {
  for (const [key, below] of Object.entries(fields)) {
    if (key.startsWith("v:") && key.slice(2) === JSON.stringify(item)) return [item];
    const keys = key.startsWith("k:") && JSON.parse(key.slice(2));
    if (keys && Object.keys(keys).every((name) => (item as Record<string, unknown>)[name] === keys[name]))
      return [{ ...keys, ...(partOf(item, below) as object) }];
  }
  return [];
}

function partOf(value: unknown, fields: Fields): unknown {
  if (Object.keys(fields).length === 0 || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.flatMap((item) => itemIn(item, fields));
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, own]) =>
      fields[`f:${name}`] ? [[name, partOf(own, fields[`f:${name}`]!)]] : [],
    ),
  );
}

/** As JSON to apply. The fields that are ours in `later` count too, as we may have taken them from someone else. */
export function appliedText(object: LiveObject, later = object): string {
  const { apiVersion, kind } = object;
  const { name, namespace } = object.metadata;
  const part = partOf(object, { ".": {}, ...merge<Fields>(fieldsOf(object), fieldsOf(later)) }) as Partial<LiveObject>;
  return withLargeNumbersBack(
    JSON.stringify({ ...part, apiVersion, kind, metadata: { ...part.metadata, name, namespace } }),
  );
}
