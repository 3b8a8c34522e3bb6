import { isMap, list, map, matching, type Parser, parser, type Place, refine, required, text } from "./combinators";
import { anyDocument, type Document, fromYaml, isBlank, valueAt, yamlDocuments } from "./documents";

export interface Manifest extends Document {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string> };
}

const IDENTITY: [string[], Parser<string>][] = [
  [
    ["apiVersion"],
    required(matching(/^([a-z0-9.-]+\/)?[a-z0-9]+$/, "such as v1 or apps/v1", text), "give one such as v1"),
  ],
  [
    ["kind"],
    required(matching(/^[A-Z][A-Za-z0-9]*$/, "a kind, such as ConfigMap", text), "give one such as ConfigMap"),
  ],
  [["metadata", "name"], required(matching(/^[^/%\p{Cc}]+$/u, "a name, with no slash", text), "name the object")],
  [["metadata", "namespace"], matching(/^[a-z0-9-]*$/, "a namespace's name", text)],
];

const ETCD_LIMIT_MIB = 1.5;

/** kubectl goes by the field, whatever the kind. */
function isList({ items }: Document): boolean {
  return items === null || Array.isArray(items);
}

/** The items of a `PodList` need not say what they are. */
function itemsOf({ apiVersion, kind, items }: Document): unknown[] {
  const header = { apiVersion, kind: String(kind ?? "").replace(/List$/, "") };
  return ((items ?? []) as unknown[]).map((item) =>
    isMap(item) && isBlank(item.kind) && isBlank(item.apiVersion) ? { ...item, ...header } : item,
  );
}

function objectsIn(value: unknown, place: Place): Manifest[] {
  if (place.path.length > 1000) return place.refuse("holds itself; remove that") ?? [];
  if (Array.isArray(value)) return value.flatMap((each, index) => objectsIn(each, place.at(index)));
  if (isMap(value) && isList(value)) return objectsIn(itemsOf(value), place.at("items"));
  const object = anyDocument(fromYaml, ETCD_LIMIT_MIB)(value, place);
  if (!object) return [];
  if (isList(object)) return objectsIn(object, place);
  for (const [keys, check] of IDENTITY) check(valueAt(object, ...keys), place.at(...keys));
  return place.isSettled() ? [object as Manifest] : [];
}

const manifest: Parser<Manifest[]> = parser((value, place) =>
  objectsIn(isMap(value) || Array.isArray(value) ? value : (yamlDocuments(value, place) ?? []), place),
);

export const manifestsSchema: Parser<Record<string, Manifest[]>> = map(
  matching(/^\P{Cc}+$/u, "one line of text"),
  manifest,
);

/** With the kind in lowercase and without its group, as kubectl prints kinds in several ways. */
export const objectNames: Parser<string[]> = list(
  refine(
    matching(
      /^[a-z][a-z0-9.-]*\/([a-z0-9-]+\/)?[^/%*\p{Cc}]+$/iu,
      "Kind/name or Kind/namespace/name, such as Namespace/shop",
    ),
    (name) => name.replace(/^([^./]+)[^/]*/, (_, kind: string) => kind.toLowerCase()),
  ),
);

/** The kind with its API group, as kubectl takes it. */
export function resourceOf({ apiVersion, kind }: Pick<Manifest, "apiVersion" | "kind">): string {
  return [kind, ...apiVersion.split("/").slice(0, -1)].join(".");
}

/** The same for any two objects that would overwrite each other. */
export function identityOfObject(object: Pick<Manifest, "apiVersion" | "kind" | "metadata">): string {
  return `${resourceOf(object)} ${object.metadata.namespace || "default"} ${object.metadata.name}`;
}
