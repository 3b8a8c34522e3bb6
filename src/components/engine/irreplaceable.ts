// Sets what cannot be made again apart from what can.
import type * as pulumi from "@pulumi/pulumi";
import { hookOf } from "./hook";
import { isMocked } from "./mocks";
import { storedResources } from "./stored-state";

/** Options for a resource that everyday work replaces or deletes, whatever its component's `protect` says. */
export const REMAKEABLE = { protect: false };

// Components of different types may share a name, and the engine takes each hook's once.
const hooks = new Map<string, pulumi.ResourceHook>();

/** Refuses `--replace` and its like, with one hook for a `group` of resources. `harm` ends the sentence "Replacing it would". */
export function irreplaceable(group: string, harm: string): pulumi.ResourceHookBinding | undefined {
  if (isMocked()) return undefined;
  const check = async ({ urn, name }: pulumi.ResourceHookArgs): Promise<void> => {
    if (!(urn in (await storedResources()))) return;
    throw new Error(
      `Replacing ${name} would ${harm}. Leave it out of --replace and replaceOnChanges, and keep its provider as it was.`,
    );
  };
  if (!hooks.has(group)) hooks.set(group, hookOf(`kubestrap:keep:${group}`, check, { onDryRun: true }));
  return { beforeCreate: [hooks.get(group)!] };
}
