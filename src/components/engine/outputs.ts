// Ways to read an Output that the SDK lacks.
import * as pulumi from "@pulumi/pulumi";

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

export function isLate(value: unknown): boolean {
  return pulumi.Output.isInstance(value) || value instanceof Promise;
}

/** Waits for an Output, and gives its value without its dependencies or secrecy. `unknown` stands in during a preview. */
export async function detached<T>(output: pulumi.Output<T>, unknown: T): Promise<T> {
  const { known } = await peek(output);
  return known ? known.value : unknown;
}
