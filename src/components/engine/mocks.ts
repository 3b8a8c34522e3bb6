// Users test their stacks under Pulumi's mocks, which give a resource no outputs but those that the test spells out.
import * as pulumi from "@pulumi/pulumi";

/** Only a real engine's monitor takes hooks. */
export function isMocked(): boolean {
  return !pulumi.runtime.getMonitor()?.registerResourceHook;
}

export function orIfMocked(output: pulumi.Output<string>, placeholder = "mock"): pulumi.Output<string> {
  return isMocked() ? output.apply((value) => value ?? placeholder) : output;
}
