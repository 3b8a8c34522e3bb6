// Each service declares which arguments feed which of its files, and is rendered from those arguments alone. So its
// files are secret if one of them is, and one that is unknown in a preview hides nothing else.
import { type ArgumentPath, overlaps, pick } from "../spec/argument-patterns";

export interface Effect {
  /** Files that it may change, where they exist. */
  changes: string[];
  /** A file that may not exist without it. */
  makes?: string;
  mayDrain?: boolean;
}

/** Is given the keys below its pattern, and then them all. Gives nothing if the argument may change anything. */
type Feed<E> = (rest: ArgumentPath, path: ArgumentPath) => E | undefined;

/** By pattern. */
export type Feeds<E = Effect> = Record<string, Feed<E>>;

/** For an argument that may change any file, or decides which files there are. */
export const ANYTHING = (): undefined => undefined;

export function changing(...changes: string[]): Feed<Effect> {
  return () => ({ changes });
}

/** For a map that has a file for each entry. */
export function makingEach(pathOf: (name: string) => string, ...changes: string[]): Feed<Effect> {
  return ([name]) => (name ? { changes, makes: pathOf(name) } : undefined);
}

/** What every part of a cluster is rendered from. Of the keyrings it needs the names, and never the keys. */
export const CLUSTER_FEEDS: Feeds<never> = {
  "kubernetesVersion|artifacts|externalCloudProvider|adoption|networkMigration|secrets": ANYTHING,
  "network podCidrs|serviceCidrs|dnsDomain": ANYTHING,
  "network kubeProxy|flannel|coreDns|policies enabled": ANYTHING,
  "nodePool owner|isSelfJoining|keyrings": ANYTHING,
  "pki kubernetesCa|serviceAccount active": ANYTHING,
  "pki kubernetesCa|serviceAccount keys * hasChain": ANYTHING,
};

export function patternsOf<E>(all: Feeds<E>[]): string[] {
  return [...new Set(all.flatMap(Object.keys))];
}

export function effectsOf<E>(all: Feeds<E>[], path: ArgumentPath): (E | undefined)[] {
  return all
    .flatMap((feeds) => Object.entries(feeds))
    .filter(([pattern]) => overlaps(path, pattern))
    .map(([pattern, feed]) => feed(path.slice(pattern.split(" ").length), path));
}

/** One thing that is made from a component's arguments. */
export interface Rendering<I, T, E> {
  /** The patterns of all that `render` is handed. */
  reads: string[];
  /** Nothing, if it needs an argument that is absent. */
  render(input: I): T | undefined;
  /** What an argument may change. An absent entry stands for anything. */
  effects(path: ArgumentPath): (E | undefined)[];
}

export function renderFrom<I, T>(input: I, { reads, render }: Rendering<I, T, unknown>): T | undefined {
  return render(pick(input, reads));
}
