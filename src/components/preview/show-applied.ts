// State takes a component's inputs as soon as it is registered. These wait for the commands that apply them, so that a
// preview compares the program with what runs, also after a failed `up`.
import * as pulumi from "@pulumi/pulumi";
import { APPLIED_TYPE } from "../../protocol/resource-types";
import { REMAKEABLE } from "../engine/irreplaceable";

/** `held` are inputs that keep their stored values, as nothing applies them for now. */
export function showApplied(
  name: string,
  inputs: pulumi.Inputs,
  parent: pulumi.Resource,
  after: pulumi.Resource[],
  held: string[] = [],
): void {
  new pulumi.ComponentResource(APPLIED_TYPE, name, inputs, {
    parent,
    dependsOn: after,
    ignoreChanges: held,
    ...REMAKEABLE,
  });
}
