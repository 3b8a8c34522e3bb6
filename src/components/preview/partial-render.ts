// What is rendered, as far as a preview can know it and may show it.
import type * as pulumi from "@pulumi/pulumi";
import { Role } from "../../args";
import {
  type ArgumentPath,
  CONTROL_PLANE_ARGUMENTS,
  type Effect,
  effectOnFiles,
  effectOnObjects,
} from "../../renderers/effects";
import { type Generation, renderGeneration } from "../../renderers/generation";
import { type ClusterObjects, renderObjects } from "../../renderers/objects";
import type { ClusterInput } from "../../spec/parse/cluster";
import { resolveCluster } from "../../spec/resolve/cluster";
import { resolveNode } from "../../spec/resolve/node";
import { poolOf, resolvePools } from "../../spec/resolve/pool";
import { peek } from "../engine/outputs";
import type { Showable } from "../inputs/deferred-args";
import { unknownLike } from "./redact";

export interface View<T, E> {
  /** Rendered without the unknown arguments. Absent if they could change anything. */
  known?: T;
  /** Rendered without the secret ones too. Absent if it cannot be. */
  open?: T;
  /** What each unknown argument may change. */
  effects: E[];
  /** Takes the place of what they may change. */
  unknown: pulumi.Output<string>;
}

export type GenerationView = View<Generation, Effect>;
export type ObjectsView = View<ClusterObjects, string[]>;

interface Rendering<I, T, E> {
  /** Nothing, if it needs an argument that is absent. */
  render(input: I): T | undefined;
  /** Nothing, for an argument that may change anything. */
  effects(showable: Showable<I>): (E | undefined)[];
}

export async function viewOf<I, T, E>(
  whole: pulumi.Output<T>,
  pending: Promise<Showable<I>>,
  rendering: Rendering<I, T, E>,
): Promise<View<T, E>> {
  const { known, isSecret } = await peek(whole);
  const unknown = unknownLike(whole);
  const showable = await pending;
  if (known && !isSecret && !showable.hasCredentials())
    return { known: known.value, open: known.value, effects: [], unknown };
  const effects = known ? [] : rendering.effects(showable);
  if (effects.includes(undefined)) return { effects: [], unknown };
  const value = known?.value ?? rendering.render(showable.known);
  return { known: value, open: rendering.render(showable.open()), effects: effects as E[], unknown };
}

/** The unknown arguments that are the cluster's, this node's or its pool's. */
export function unknownFor(name: string, { known, unknownPaths }: Showable<ClusterInput>): ArgumentPath[] {
  const own: Record<string, string> = { nodes: name, pools: poolOf(known, name) };
  const isWorker = known.nodes![name]!.role === Role.Worker;
  return unknownPaths.flatMap(([layer = "", ...rest]) => {
    if (own[layer]) return rest[0] === own[layer] ? [rest.slice(1)] : [];
    return isWorker && CONTROL_PLANE_ARGUMENTS.includes(layer) ? [] : [[layer, ...rest]];
  });
}

export function generationRendering(name: string): Rendering<ClusterInput, Generation, Effect> {
  return {
    render: (input) =>
      input.kubernetesVersion ? renderGeneration(resolveCluster(input), resolveNode(input, name)) : undefined,
    effects: (showable) => unknownFor(name, showable).map(effectOnFiles),
  };
}

export const OBJECTS_RENDERING: Rendering<ClusterInput, ClusterObjects, string[]> = {
  render: (input) => (input.kubernetesVersion ? renderObjects(resolveCluster(input), resolvePools(input)) : undefined),
  effects: ({ unknownPaths }) =>
    unknownPaths
      .filter(([layer]) => layer !== "nodes")
      .map((path) => (path[0] === "pools" ? effectOnObjects(path.slice(2), path[1]) : effectOnObjects(path))),
};

export function isFileUnknown({ effects }: GenerationView, path: string): boolean {
  return effects.some(({ changes, makes }) => makes === path || changes.includes(path));
}

export function isObjectUnknown({ effects }: ObjectsView, name: string): boolean {
  return effects.flat().some((start) => name.startsWith(start));
}
