import { closest, distance } from "fastest-levenshtein";

export interface Problem {
  propertyPath: string;
  reason: string;
}

/** Takes the place of an argument whose value is not known yet. */
export const PENDING = Symbol("pending");

const MAX_LISTED_CHOICES = 12;

/** A place in the arguments, and the findings so far. Reasons never quote a value, which might be a secret. */
export class Place {
  constructor(
    /** The minor whose rules apply. While it is unknown, whatever any minor accepts passes. */
    readonly minor?: string,
    readonly path = "",
    readonly problems: Problem[] = [],
    /** Where a value was found that must be plain. */
    readonly plainPaths = new Set<string>(),
    private readonly unsettled = { paths: new Set<string>(), parents: new Set<string>() },
    private readonly ancestors: string[] = [],
  ) {}

  at(...keys: (string | number)[]): Place {
    return keys.reduce<Place>((parent, key) => parent.child(key), this);
  }

  /** The same place, under another minor's rules. */
  under(minor?: string): Place {
    return new Place(minor, this.path, this.problems, this.plainPaths, this.unsettled, this.ancestors);
  }

  refuse(reason: string): undefined {
    this.problems.push({ propertyPath: this.path, reason });
    return this.postpone();
  }

  postpone(): undefined {
    this.unsettled.paths.add(this.path);
    for (const path of this.ancestors) this.unsettled.parents.add(path);
    return undefined;
  }

  /** False if the value here is pending or was refused, in whole or in part, so that no other check should rely on it. */
  isSettled(): boolean {
    const { paths, parents } = this.unsettled;
    return !parents.has(this.path) && ![...this.ancestors, this.path].some((path) => paths.has(path));
  }

  private child(key: string | number): Place {
    const isBare = typeof key === "string" && /^[\w-]+$/.test(key);
    const path = isBare ? `${this.path}${this.path && "."}${key}` : `${this.path}[${JSON.stringify(key)}]`;
    return new Place(this.minor, path, this.problems, this.plainPaths, this.unsettled, [...this.ancestors, this.path]);
  }
}

/** Checks and tidies a value. It gives nothing for one that is absent, pending or refused. */
export type Parser<T> = (value: unknown, place: Place) => T | undefined;
export type Parsed<P> = P extends Parser<infer T> ? T : never;

export function parser<T>(read: Parser<T>): Parser<T> {
  return (value, place) => {
    if (value === PENDING) return place.postpone();
    return value === undefined || value === null ? undefined : read(value, place);
  };
}

export function refine<T, U>(base: Parser<T>, next: (value: T, place: Place) => U | undefined): Parser<U> {
  return (value, place) => {
    const parsed = base(value, place);
    return parsed === undefined ? undefined : next(parsed, place);
  };
}

export function required<T>(base: Parser<T>, remedy: string): Parser<T> {
  return (value, place) =>
    value === undefined || value === null ? place.refuse(`is missing; ${remedy}`) : base(value, place);
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Documents keep `PENDING` where it was given, and renderers cannot take it. */
export function withoutPending<T>(value: T): T {
  if (Array.isArray(value)) return value.filter((entry) => entry !== PENDING).map(withoutPending) as T;
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([, entry]) => entry !== PENDING);
  return Object.fromEntries(entries.map(([key, entry]) => [key, withoutPending(entry)])) as T;
}

export function suggestion(typed: string, choices: readonly string[]): string {
  if (choices.length === 0) return "there are none to choose from";
  const folded = choices.map((choice) => choice.toLowerCase());
  const wanted = typed.slice(0, 200).toLowerCase();
  const nearest = choices[folded.indexOf(closest(wanted, folded))]!;
  if (distance(wanted, nearest.toLowerCase()) <= Math.max(2, nearest.length / 3)) return `did you mean ${nearest}?`;
  return choices.length > MAX_LISTED_CHOICES ? `the nearest is ${nearest}` : `use one of ${choices.join(", ")}`;
}

/** Stack config turns text that looks like a number or a boolean into one, so those count as text. */
export const text: Parser<string> = parser((value, place) =>
  ["string", "number", "boolean"].includes(typeof value) ? String(value) : place.refuse("must be text"),
);

export const trimmed: Parser<string> = refine(text, (value) => value.trim());

export function matching(pattern: RegExp, expectation: string, base = trimmed): Parser<string> {
  return refine(base, (value, place) => (pattern.test(value) ? value : place.refuse(`must be ${expectation}`)));
}

/** systemd drops a whole environment file that holds a noncharacter, or is not UTF-8. */
const PRINTABLE = /^[^\p{Cc}\p{Noncharacter_Code_Point}\p{Surrogate}]*$/u;

/** A value that goes on a command line or in an environment, either of which has a limit. */
export const line: Parser<string> = refine(
  matching(PRINTABLE, "free of line breaks, other control characters and invalid Unicode", text),
  (value, place) =>
    Buffer.byteLength(value) > 32 << 10 ? place.refuse("is longer than the limit of 32 KiB; use a file") : value,
);

/** A secret that was read from a file or a pipe ends in a line break, which is no part of it. */
export const secretText: Parser<string> = refine(text, (value) => value.replace(/(?<![\r\n])[\r\n]+$/, ""));

export const secretLine: Parser<string> = refine(secretText, line);

export function oneOf<T extends string>(choices: readonly T[]): Parser<T> {
  return refine(
    trimmed,
    (value, place) =>
      choices.find((choice) => choice === value) ?? place.refuse(`unknown value; ${suggestion(value, choices)}`),
  );
}

export const boolean: Parser<boolean> = refine(
  matching(/^(true|false)$/i, "true or false"),
  (value) => value.toLowerCase() === "true",
);

export function integer(least: number, most: number): Parser<number> {
  return refine(trimmed, (value, place) =>
    /^\d+$/.test(value) && +value >= least && +value <= most
      ? +value
      : place.refuse(`must be a whole number from ${least} to ${most}`),
  );
}

export function list<T>(item: Parser<T>): Parser<T[]> {
  return parser((value, place) => {
    if (!Array.isArray(value)) return place.refuse("must be a list");
    return value.map((entry, index) => item(entry, place.at(index))).filter((entry) => entry !== undefined);
  });
}

export const anyMap: Parser<Record<string, unknown>> = parser((value, place) =>
  isMap(value) ? value : place.refuse("must be a map"),
);

function definedEntries<T>(entries: [string | undefined, T | undefined][]): Record<string, T> {
  return Object.fromEntries(entries.filter(([key, value]) => key !== undefined && value !== undefined));
}

export function map<T>(key: Parser<string>, item: Parser<T>): Parser<Record<string, T>> {
  return keyedMap(key, () => item);
}

/** A map whose values are read according to their keys. `itemFor` is given nothing for a key that was refused. */
export function keyedMap<T>(key: Parser<string>, itemFor: (key?: string) => Parser<T>): Parser<Record<string, T>> {
  return refine(anyMap, (value, place) => {
    const seen = new Set<string | undefined>();
    return definedEntries(
      Object.entries(value).map(([typed, entry]) => {
        const name = key(typed, place.at(typed));
        if (name !== undefined && seen.has(name))
          place.at(typed).refuse(`is ${name} a second time; keep one of the two`);
        seen.add(name);
        return [name, itemFor(name)(entry, place.at(typed))];
      }),
    );
  });
}

export function object<F extends Record<string, Parser<unknown>>>(
  fields: F,
): Parser<{ [K in keyof F]?: Parsed<F[K]> }> {
  const names = Object.keys(fields);
  return refine(anyMap, (value, place) => {
    for (const [name, entry] of Object.entries(value)) {
      if (entry !== undefined && !names.includes(name))
        place.at(name).refuse(`unknown field; ${suggestion(name, names)}`);
    }
    const entries = Object.entries(fields).map(([name, field]): [string, unknown] => [
      name,
      field(value[name], place.at(name)),
    ]);
    return definedEntries(entries) as { [K in keyof F]?: Parsed<F[K]> };
  });
}

export const MUST_BE_PLAIN =
  "decides which resources exist; give a plain value, and neither an Output nor a part of one";

/** For what decides the graph's shape, which must be known while the program runs. */
export function plain<T>(base: Parser<T>): Parser<T> {
  return (value, place) => {
    if (value !== undefined && value !== null) place.plainPaths.add(place.path);
    return value === PENDING ? place.refuse(MUST_BE_PLAIN) : base(value, place);
  };
}
