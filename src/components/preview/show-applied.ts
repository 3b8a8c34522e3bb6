// State takes a component's inputs as soon as it is registered. These wait for the commands that apply them, so that a
// preview compares the program with what runs, also after a failed `up`.
import type * as pulumi from "@pulumi/pulumi";
import { changesIn } from "../../protocol/changes";
import { APPLIED_TYPE } from "../../protocol/resource-types";
import { shownComponent } from "./printed-diff";

export function showApplied(
  name: string,
  inputs: pulumi.Inputs,
  parent: pulumi.Resource,
  after: pulumi.Resource[],
): void {
  shownComponent(APPLIED_TYPE, name, inputs, changesIn, { parent, dependsOn: after });
}
