// Ways to read an Output that the SDK lacks.
import * as pulumi from "@pulumi/pulumi";
import { isMap } from "../../spec/parse/combinators";

export interface Peeked<T> {
  /** Absent if the value is unknown in this preview. */
  known?: { value: T };
  isSecret: boolean;
}

/** Waits for an Output even if it stays unknown, which `apply` alone does not. */
export async function peek<T>(output: pulumi.Output<T>): Promise<Peeked<T>> {
  let known: Peeked<T>["known"];
  // An Output's secrecy is settled only once its callback has run or been skipped.
  const isSecret = await pulumi.isSecret(output.apply((value) => void (known = { value })));
  return { known, isSecret };
}

/** Plain data, in which Pulumi's own mark stands for what is unknown. */
export async function settled(late: unknown): Promise<unknown> {
  const value = await late;
  if (pulumi.isUnknown(value)) return pulumi.runtime.unknownValue;
  if (pulumi.Output.isInstance(value)) {
    const { known, isSecret } = await peek(value);
    return !known ? pulumi.runtime.unknownValue : isSecret ? "secret" : known.value;
  }
  if (Array.isArray(value)) return Promise.all(value.map(settled));
  if (!isMap(value)) return value;
  return Object.fromEntries(
    await Promise.all(Object.entries(value).map(async ([key, entry]) => [key, await settled(entry)])),
  );
}

export function isLate(value: unknown): boolean {
  return pulumi.Output.isInstance(value) || value instanceof Promise;
}

/** Waits for an Output, and gives its value without its dependencies or secrecy. `unknown` stands in during a preview. */
export async function detached<T>(output: pulumi.Output<T>, unknown: T): Promise<T> {
  const { known } = await peek(output);
  return known ? known.value : unknown;
}
