import { isDeepStrictEqual } from "node:util";

/** Resource properties as they travel: secrets are wrapped, and unknown values are a marker string. */
export type Properties = Record<string, unknown>;

export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const SIGNATURE = "4dabf18193072939515e22adb298388d";
const SECRET = "1b47061264138c4ac30d75fd1eb44270";

function isObject(value: unknown): value is Properties {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isSecret(value: unknown): value is { value: unknown } {
  return isObject(value) && value[SIGNATURE] === SECRET;
}

export function revealed<T>(properties: unknown): T {
  return JSON.parse(JSON.stringify(properties), (_, value) => (isSecret(value) ? value.value : value));
}

export function containsUnknown(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes(UNKNOWN);
}

/** The top-level properties that differ. Becoming secret is a difference too. */
export function changedKeys(before: Properties, after: Properties): string[] {
  return Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}
