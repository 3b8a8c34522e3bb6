import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";

/** For programs in other languages, the SDK keeps the stack and the engine in an async context that its hooks would lose. */
export function hookOf(
  name: string,
  callback: pulumi.ResourceHookFunction,
  options?: pulumi.ResourceHookOptions,
): pulumi.ResourceHook {
  return new pulumi.ResourceHook(name, AsyncResource.bind(callback), options);
}
