import * as pulumi from "@pulumi/pulumi";
import { type ArgumentPath, pick } from "../../spec/argument-patterns";
import { isMap, MUST_BE_PLAIN, PENDING, type Problem, withoutPending } from "../../spec/parse/combinators";
import { withoutCredentials } from "../../spec/secrets/credentials";
import type { Validated } from "../../spec/validate";
import { isLate, peek, type Peeked } from "../engine/outputs";

const MAX_LISTED_PROBLEMS = 100;

type Replacer = (late: unknown, path: string[]) => unknown;

/** A value that holds itself is passed on as it is, for validation to refuse. */
function replaceLate(value: unknown, replace: Replacer, path: string[] = [], parents: unknown[] = []): unknown {
  if (isLate(value)) return replace(value, path);
  if (typeof value !== "object" || value === null || parents.includes(value)) return value;
  const within = (entry: unknown, key: string | number): unknown =>
    replaceLate(entry, replace, [...path, String(key)], [...parents, value]);
  if (Array.isArray(value)) return value.map(within);
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, within(entry, key)]));
}

export function refuseProblems(subject: string, problems: Problem[]): void {
  if (problems.length === 0) return;
  const lines = problems
    .slice(0, MAX_LISTED_PROBLEMS)
    .map(({ propertyPath, reason }) => `  ${propertyPath}: ${reason}`);
  if (problems.length > lines.length) lines.push(`  and ${problems.length - lines.length} more`);
  const message = [`${subject} is not valid:`, ...lines].join("\n");
  // A RunError is printed without a stack trace, which would only point into this library.
  throw Object.assign(new pulumi.InputPropertiesError({ message, errors: problems }), { __pulumiRunError: true });
}

/** Previews show none of these, or judge each object in them. */
const JUDGED_ELSEWHERE = ["ssh", "pki", "encryption", "manifests", "nodePool"];

/** The arguments themselves, if they have no credential that a preview could show. */
function withoutShownCredentials(args: unknown, isLayer = false): unknown {
  if (!isMap(args)) return args;
  const entries = Object.entries(args).map(([key, value]): [string, unknown] => {
    if (isLayer) return [key, withoutShownCredentials(value)];
    if (JUDGED_ELSEWHERE.includes(key)) return [key, value];
    return [key, key === "nodes" || key === "pools" ? withoutShownCredentials(value, true) : withoutCredentials(value)];
  });
  return entries.every(([key, value]) => Object.is(value, args[key])) ? args : Object.fromEntries(entries);
}

/** The arguments as far as a preview may show them. */
export interface Showable<T> {
  known: T;
  /** Those that are known and no secret. Validated again, so made only on demand. */
  open(): T;
  /** Whether `open` lacks a credential that is not marked as a secret. */
  hasCredentials(): boolean;
  unknownPaths: string[][];
}

/** A component's arguments, validated twice: their plain parts at once, and all of them when the Outputs have settled. */
export class DeferredArgs<T> {
  /** Only the plain parts. */
  readonly immediate: T;
  readonly settled: Promise<Validated<T>>;
  readonly showable: Promise<Showable<T>>;

  constructor(
    subject: string,
    private readonly args: unknown,
    validate: (args: unknown, marks?: ArgumentPath[]) => Validated<T>,
  ) {
    const checked = (replace: Replacer, earlier?: Validated<T>, marks?: ArgumentPath[]): Validated<T> => {
      const result = validate(replaceLate(args, replace), marks);
      const tooLate = earlier ? [...result.plainPaths].filter((path) => !earlier.plainPaths.has(path)) : [];
      const outermost = tooLate.filter((path) => !tooLate.some((other) => path.startsWith(`${other}.`)));
      refuseProblems(subject, [
        ...result.problems,
        ...outermost.map((propertyPath) => ({ propertyPath, reason: MUST_BE_PLAIN })),
      ]);
      return result;
    };
    const places: [late: unknown, path: string[]][] = [];
    const first = checked((late, path) => {
      places.push([late, path]);
      return PENDING;
    });
    this.immediate = first.value;
    const peeked = new Map<unknown, Peeked<unknown>>();
    const lookups = [...new Set(places.map(([late]) => late))].map(async (late) =>
      peeked.set(late, await peek(pulumi.output(late))),
    );
    const valueOf = (late: unknown): unknown => (peeked.get(late)!.known ?? { value: PENDING }).value;
    const marks = (): ArgumentPath[] => places.filter(([late]) => peeked.get(late)!.isSecret).map(([, path]) => path);
    this.settled = Promise.all(lookups).then(() => (places.length > 0 ? checked(valueOf, first, marks()) : first));

    let open: T | undefined;
    let withheld: { unmarked: unknown; shown: unknown } | undefined;
    const withoutSecrets = (): NonNullable<typeof withheld> => {
      if (withheld) return withheld;
      const unmarked = replaceLate(args, (late) => (peeked.get(late)!.isSecret ? PENDING : valueOf(late)));
      return (withheld = { unmarked, shown: withoutShownCredentials(unmarked) });
    };
    this.showable = this.settled.then(({ value }) => ({
      known: withoutPending(value),
      open: () => (open ??= withoutPending(validate(withoutSecrets().shown).value)),
      hasCredentials: () => withoutSecrets().shown !== withoutSecrets().unmarked,
      unknownPaths: places.filter(([late]) => !peeked.get(late)!.known).map(([, path]) => path),
    }));
    // Whoever waits for `settled` reports its failure.
    this.showable.catch(() => {});
  }

  /** A part of the arguments whose Outputs never arrive if any argument is refused. */
  guarded<P>(part: P): P {
    return replaceLate(part, (late) => pulumi.all([late]).apply(([value]) => this.settled.then(() => value))) as P;
  }

  /** The Outputs and promises among the arguments that the patterns name. */
  lateAmong(patterns: string[]): unknown[] {
    const late: unknown[] = [];
    replaceLate(pick(this.args, patterns), (value) => late.push(value));
    return late;
  }

  /**
   * Computes from the validated arguments that the patterns name, and is handed no others. So the result is unknown, secret
   * or dependent on a resource exactly if one of those is. It never arrives if any argument is refused.
   */
  derive<R>(patterns: string[], compute: (value: T) => R): pulumi.Output<R> {
    const result = pulumi
      .all(this.lateAmong(patterns))
      .apply(async () => compute(pick((await this.settled).value, patterns)));
    return result as pulumi.Output<R>;
  }
}
