import * as pulumi from "@pulumi/pulumi";
import { peek } from "./arguments";

/** Waits for an Output, and gives its value without its dependencies or secrecy. `unknown` stands in during a preview. */
export async function detached<T>(output: pulumi.Output<T>, unknown: T): Promise<T> {
  const { known } = await peek(output);
  return known ? known.value : unknown;
}
