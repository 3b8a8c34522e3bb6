// Takes what was marked as a secret apart, into its single values.
import { type ArgumentPath, isWithin } from "../argument-patterns";
import { isMap, type Parser, PENDING, Place } from "../parse/combinators";
import { fromToml, fromYaml, yamlDocuments } from "../parse/documents";
import { withoutLayer } from "./paths";

export interface Leaf {
  /** As the user wrote it. */
  keys: (string | number)[];
  /** As renderers know it. */
  path: ArgumentPath;
  value: unknown;
  /** The maps and lists that hold it, from the arguments themselves down. */
  parents: unknown[];
  /** How many of the keys lead to what was marked. With fewer than all, the secret may be another value in there. */
  markedAt: number;
}

/** Documents that may be given as text, and whose parts go to different places. */
const READERS: Record<string, Parser<unknown>> = {
  "kubelet config": fromYaml,
  "containerd config": fromToml,
  "containerd runtimes *": fromToml,
  "host staticPods *": fromYaml,
  "* podPatch": fromYaml,
  "network * podPatch": fromYaml,
  "network kubeProxy config": fromYaml,
  "manifests *": yamlDocuments,
};

/** Deeper documents are refused, and one that holds itself has no end. */
const MAX_DEPTH = 110;

function opened({ path, value }: Leaf): unknown {
  if (typeof value !== "string") return value;
  const own = withoutLayer(path);
  const [, read] =
    Object.entries(READERS).find(([pattern]) => isWithin(own, pattern) && pattern.split(" ").length === own.length) ??
    [];
  return read ? read(value, new Place()) : value;
}

function partOf(whole: Leaf, container: object, key: string): Leaf {
  const value = (container as Record<string, unknown>)[key];
  const isList = Array.isArray(container);
  const name = isList && isMap(value) && typeof value.name === "string" ? value.name : key.trim();
  return {
    ...whole,
    keys: [...whole.keys, isList ? +key : key],
    path: [...whole.path, name],
    value,
    parents: [...whole.parents, container],
  };
}

function leavesOf(part: Leaf): Leaf[] {
  const value = opened(part);
  if (value === undefined || value === null || value === PENDING) return [];
  if (typeof value !== "object") return [part];
  if (part.keys.length > MAX_DEPTH || part.parents.includes(value)) return [];
  return Object.keys(value).flatMap((key) => leavesOf(partOf(part, value, key)));
}

/** `marks` are the places of the secret Outputs in `args`. */
export function secretLeaves(args: unknown, marks: ArgumentPath[]): Leaf[] {
  return marks.flatMap((mark) => {
    const whole: Leaf = { keys: [], path: [], value: args, parents: [], markedAt: mark.length };
    return leavesOf(mark.reduce((part, key) => partOf(part, Object(part.value), key), whole));
  });
}
