// What this stack's state holds, for hooks that must know what a new resource would displace.
import * as pulumi from "@pulumi/pulumi";
import { isMocked } from "./mocks";

export interface StoredResource {
  type: string;
  outputs: Record<string, unknown>;
}

let stored: Promise<Record<string, StoredResource>> | undefined;

async function read(): Promise<Record<string, StoredResource>> {
  const [organization, project, stack] = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()];
  // That is the name of every file or bucket backend, whose older layout takes no project.
  const stackName = organization === "organization" ? stack : `${organization}/${project}/${stack}`;
  try {
    return (await pulumi.runtime.invoke("pulumi:pulumi:readStackResourceOutputs", { stackName })).outputs;
  } catch (error) {
    const cause = (error as Error).message;
    await pulumi.log.warn(`kubestrap cannot see whether this run renames a component or replaces a key: ${cause}`);
    return {};
  }
}

let started: Promise<undefined> | undefined;

/**
 * A component whose hooks read the state has this among its inputs, to which it adds nothing. The first call to the
 * engine's own provider takes a step, and under `--parallel 1` a hook holds the only one. Any call will do.
 */
export function stateIsReadable(): Promise<undefined> {
  if (isMocked()) return Promise.resolve(undefined);
  const nothing = (): undefined => undefined;
  return (started ??= pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn: "" }).then(nothing, nothing));
}

/** By URN. Read once, and only in a run that creates something which asks. */
export function storedResources(): Promise<Record<string, StoredResource>> {
  return (stored ??= read());
}
