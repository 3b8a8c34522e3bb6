import * as pulumi from "@pulumi/pulumi";
import { isMap, MUST_BE_PLAIN, PENDING, type Problem, withoutPending } from "../../spec/parse/combinators";
import { withoutCredentials } from "../../spec/secrets/credentials";
import type { SecretPath } from "../../spec/secrets/paths";
import type { Validated } from "../../spec/validate";
import { isLate, peek, type Peeked } from "../engine/outputs";

const MAX_LISTED_PROBLEMS = 100;

/** What one field depends on: the field alone, unless the whole argument is an Output. */
export function fieldOf(argument: unknown, field: string): unknown {
  return isMap(argument) && !isLate(argument) ? argument[field] : argument;
}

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
const JUDGED_ELSEWHERE = ["ssh", "pki", "encryption", "manifests", "own"];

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

  constructor(subject: string, args: unknown, validate: (args: unknown, marks?: SecretPath[]) => Validated<T>) {
    const checked = (replace: Replacer, earlier?: Validated<T>, marks?: SecretPath[]): Validated<T> => {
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
    const marks = (): SecretPath[] => places.filter(([late]) => peeked.get(late)!.isSecret).map(([, path]) => path);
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
    return replaceLate(part, (late) => this.derive([late], () => late)) as P;
  }

  /**
   * Computes from the validated arguments, of which `compute` may read only those that are in `inputs`. The result is
   * unknown, secret or dependent on a resource only if one of those is, and never arrives if any argument is refused.
   */
  derive<R>(inputs: unknown[], compute: (value: T) => R): pulumi.Output<R> {
    const late: unknown[] = [];
    replaceLate(inputs, (value) => late.push(value));
    return pulumi.all(late).apply(async () => compute((await this.settled).value)) as pulumi.Output<R>;
  }
}
