// Refuses a secret that would be published, logged, or put on a command line.
import { isWithin } from "../argument-patterns";
import type { ClusterInput } from "../parse/cluster";
import { isMap, type Place } from "../parse/combinators";
import { valueAt } from "../parse/documents";
import type { HostServiceInput } from "../parse/host-service";
import { poolOf } from "../resolve/pool";
import { isAddress, isName, isSetting } from "../secrets/harmless";
import type { Leaf } from "../secrets/leaves";
import { isMarked, withoutLayer, type WithSecrets } from "../secrets/paths";
import * as policies from "../secrets/policies";
import { layersOf } from "./layers";

/** Where a value would show. `depth` keys name the argument that is at fault. */
interface Exposure {
  reason?: string;
  depth: number;
}

const RULES = [
  ...[...policies.CLOSED, ...Object.values(policies.PUBLIC).flat()].map((pattern) => [pattern] as const),
  ...Object.entries(policies.EXPOSED),
]
  .map(([pattern, reason]) => ({ pattern, reason, depth: pattern.split(" ").length }))
  .sort((first, second) => second.depth - first.depth);

function refuse(place: Place, reason: string): void {
  place.refuse(`is secret, and ${reason}. If it is no secret itself, use pulumi.unsecret`);
}

function isInSecretObject({ parents, keys, markedAt }: Leaf): boolean {
  const object = parents.slice(2).find((each) => isMap(each) && each.apiVersion && !String(each.kind).endsWith("List"));
  // Previews name each object.
  const isItsName = markedAt === keys.length && keys.at(-2) === "metadata";
  return valueAt(object, "kind") === "Secret" && valueAt(object, "apiVersion") === "v1" && !isItsName;
}

function exposureOf(leaf: Leaf): Exposure {
  const path = withoutLayer(leaf.path);
  const rule = RULES.find(({ pattern }) => isWithin(path, pattern)) ?? { reason: policies.UNDECIDED, depth: 0 };
  if (path[0] === "manifests" && isInSecretObject(leaf)) return { depth: 0 };
  if (path.slice(0, 3).includes("podPatch") && !rule.reason && policies.namesVariable(String(leaf.value)))
    return { reason: policies.EXPANDED_VARIABLE, depth: path.length };
  return rule;
}

/** In a map or document that is secret as a whole, only free text can be the cause. */
function isHarmless({ keys, value, markedAt }: Leaf): boolean {
  return isAddress(value) || (markedAt < keys.length && (isSetting(value) || isName(keys)));
}

function checkLeaves(leaves: Leaf[], root: Place): void {
  for (const leaf of leaves) {
    const { reason, depth } = exposureOf(leaf);
    if (!reason || isHarmless(leaf)) continue;
    const layer = leaf.path.length - withoutLayer(leaf.path).length;
    refuse(root.at(...leaf.keys.slice(0, Math.max(leaf.markedAt, layer + depth))), reason);
  }
}

function checkFile(path: string, mode: number | undefined, content: Place): void {
  if (policies.UNIT_FILE.path.test(path)) refuse(content, policies.UNIT_FILE.reason);
  else if (mode !== undefined && mode & 0o004) refuse(content, policies.OPEN_MODE);
}

/** A file's content and its mode may come from different layers. */
function checkHostFiles(input: ClusterInput, name: string, root: Place): void {
  const layers = layersOf(input, name, root);
  const prefixes = [["nodes", name], ["pools", poolOf(input, name)], []];
  for (const path of new Set(layers.flatMap(([{ host }]) => Object.keys(host?.files ?? {})))) {
    const files = layers.map(([{ host }]) => host?.files?.[path]);
    const depth = files.findIndex(Boolean);
    const keys = ["host", "files", path, "content"];
    if (isMarked(input, ...prefixes[depth]!, ...keys))
      checkFile(path, files.find((file) => file?.mode !== undefined)?.mode, layers[depth]![1].at(...keys));
  }
}

/** What renderers need to know of the secrets. No file or object of ours is made from the others. */
export function pathsOf(leaves: Leaf[]): WithSecrets {
  const paths = leaves.map(({ path }) => path).filter((path) => !isWithin(withoutLayer(path), "ssh|manifests"));
  return paths.length > 0 ? { secrets: paths } : {};
}

export function checkSecrets(input: ClusterInput, leaves: Leaf[], root: Place): void {
  if (leaves.length === 0) return;
  checkLeaves(leaves, root);
  const own = { ...input, ...pathsOf(leaves) };
  for (const name of Object.keys(input.nodes ?? {})) checkHostFiles(own, name, root);
}

export function checkServiceSecrets(input: HostServiceInput, leaves: Leaf[], root: Place): void {
  checkLeaves(leaves, root);
  for (const [path, { mode }] of Object.entries(input.files ?? {})) {
    if (isMarked(input, "files", path, "content")) checkFile(path, mode, root.at("files", path, "content"));
  }
}
