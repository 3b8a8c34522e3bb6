// Runs checks in turns until each has a result.
import { setTimeout as sleep } from "node:timers/promises";
import type { GateCheck } from "../../spec/parse/skip-checks";
import { Unmet } from "../api";

/** A failure that would not pass by itself. Only after a change is it waited out. */
export class Lasting extends Unmet {}

/** A failure that is never waited out. */
export class Harm extends Lasting {}

/** The check does not apply, as when a node is full. */
export const MOOT = "moot";

export interface Check {
  name: GateCheck;
  /** It runs only while that one passes. */
  needs?: GateCheck;
  /** It runs in every turn, and not only until it has passed. */
  isWatched?: boolean;
  /** Throws `Unmet` with a sentence. */
  run(turn: symbol): Promise<void | typeof MOOT>;
}

export interface Terms {
  /** How long a check may fail. */
  seconds: number;
  /** For those that may take longer. */
  leastSeconds?: Partial<Record<GateCheck, number>>;
  /** For so long the watched checks go on, and then all run once more. */
  soakSeconds?: number;
  /** It records how things are, and so goes on past a failure that lasts. */
  isSurvey?: boolean;
  /** Even harm is waited out, as it has been undone. */
  isUndone?: boolean;
  isCancelled?: () => boolean;
  onWait?: (check: GateCheck, seconds: number) => void;
}

export interface Findings {
  passed: Set<GateCheck>;
  failures: Map<GateCheck, string>;
}

/** Most checks pass within seconds, so they are tried more often at first. */
const retryMs = (turns: number): number => (turns < 15 ? 150 : 500);

const WATCH_MS = 2000;

/** For what several checks read. */
export function oncePerTurn<T>(read: () => Promise<T>): (turn: symbol) => Promise<T> {
  let last: [symbol, Promise<T>] | undefined;
  return (turn) => (last = last?.[0] === turn ? last : [turn, read()])[1];
}

export async function examine(checks: Check[], terms: Terms): Promise<Findings> {
  const { seconds, leastSeconds, soakSeconds = 0, isSurvey, isUndone, isCancelled, onWait } = terms;
  const { passed, failures }: Findings = { passed: new Set(), failures: new Map() };
  const [settled, failingSince] = [new Set<GateCheck>(), new Map<GateCheck, number>()];
  const isDue = ({ name, needs, isWatched }: Check): boolean =>
    !settled.has(name) && (isWatched || !passed.has(name)) && (!needs || passed.has(needs));
  let soakEnd = soakSeconds > 0 ? performance.now() + soakSeconds * 1000 : undefined;
  for (let turns = 0; !isCancelled?.(); turns++) {
    const turn = Symbol();
    for (const check of checks) {
      if (!isDue(check)) continue;
      const { name } = check;
      passed.delete(name);
      try {
        ((await check.run(turn)) === MOOT ? settled : passed).add(name);
        failures.delete(name);
        failingSince.delete(name);
      } catch (error) {
        if (!(error instanceof Unmet)) throw error;
        failures.set(name, error.message);
        if (!failingSince.has(name)) failingSince.set(name, performance.now());
        const waited = (performance.now() - failingSince.get(name)!) / 1000;
        const allowed = Math.max(seconds, leastSeconds?.[name] ?? 0);
        if (waited >= allowed || (!isUndone && error instanceof (isSurvey ? Lasting : Harm))) settled.add(name);
        if (settled.has(name) && !isSurvey) return { passed, failures: new Map([[name, error.message]]) };
        if (waited > 5) onWait?.(name, allowed);
      }
    }
    const isPending = checks.some((check) => failures.has(check.name) && isDue(check));
    if (!isPending && soakEnd === undefined) break;
    if (soakEnd !== undefined && performance.now() >= soakEnd) {
      soakEnd = undefined;
      passed.clear();
    } else {
      await sleep(isPending ? retryMs(turns) : WATCH_MS);
    }
  }
  return { passed, failures };
}

/** A line for each. */
export function listFailures({ failures }: Findings): string {
  return [...failures].map(([name, reason]) => `${name}: ${reason}`).join("\n");
}
