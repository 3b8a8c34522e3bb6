import type { ClusterInput, NodeInput } from "../parse/cluster";
import type { Place } from "../parse/combinators";
import { poolOf } from "../resolve/pool";

export type Layer = [settings: NodeInput, place: Place];

/** The node, its pool and the cluster, in the order in which they win. */
export function layersOf(input: ClusterInput, name: string, root: Place): Layer[] {
  const pool = poolOf(input, name);
  return [
    [input.nodes![name]!, root.at("nodes", name)],
    [input.pools?.[pool] ?? {}, root.at("pools", pool)],
    [input, root],
  ];
}

export function everyLayer(input: ClusterInput, root: Place): Layer[] {
  const within = (field: "nodes" | "pools"): Layer[] =>
    Object.entries(input[field] ?? {}).map(([name, settings]) => [settings, root.at(field, name)]);
  return [[input, root], ...within("pools"), ...within("nodes")];
}

export function isSettledInAll(layers: Layer[], ...keys: string[]): boolean {
  return layers.every(([, place]) => place.at(...keys).isSettled());
}
