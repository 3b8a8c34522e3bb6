// What is rendered, as far as a preview can know it and may show it.
import type * as pulumi from "@pulumi/pulumi";
import type { HostPlan } from "../../protocol/plan";
import { type Effect, renderFrom, type Rendering } from "../../renderers/feeds";
import type { ClusterObjects } from "../../renderers/objects";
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

export type GenerationView = View<HostPlan, Effect>;
export type ObjectsView = View<ClusterObjects, string[]>;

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
  const effects = known ? [] : showable.unknownPaths.flatMap(rendering.effects);
  if (effects.includes(undefined)) return { effects: [], unknown };
  const value = known?.value ?? renderFrom(showable.known, rendering);
  return { known: value, open: renderFrom(showable.open(), rendering), effects: effects as E[], unknown };
}

export function isFileUnknown({ effects }: GenerationView, path: string): boolean {
  return effects.some(({ changes, makes }) => makes === path || changes.includes(path));
}

export function isObjectUnknown({ effects }: ObjectsView, name: string): boolean {
  return effects.flat().some((start) => name.startsWith(start));
}
