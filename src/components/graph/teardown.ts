// The command whose delete lets hosts be reset. Pulumi deletes it before them when their whole component goes, and
// never as the dependent of a part: `destroy --target-dependents` on one VM reaches every host's `join`, but not this.
import * as pulumi from "@pulumi/pulumi";
import { irreplaceable } from "../engine/irreplaceable";
import { detached } from "../engine/outputs";
import { type Call, type Command, remote } from "./remote";

type Teardown = Pick<Call, "ssh" | "undo" | "data" | "retain" | "deletedWith"> & { dependsOn?: Command[] };

/**
 * A dependency on a component orders the deletes of all its children that came earlier, without making this a dependent
 * of any. The SDK would put the children in its place, so it is named by its URN alone.
 * That does not hold under `--continue-on-error`, which spares only `dependsOn` when this one's delete fails.
 */
export function teardown(
  name: string,
  { dependsOn = [], ...call }: Teardown,
  component: pulumi.Resource,
  after: pulumi.Resource[],
): Command {
  const urns = [component, ...after].map(({ urn }) => new Promise<string>((resolve) => urn.apply(resolve)));
  const whole = Promise.all(urns).then(([urn]) => new pulumi.DependencyResource(urn!));
  const hooks = irreplaceable(name, "begin to take its nodes down");
  return remote(name, { ...call, verb: "teardown", dormant: true, detached: true, hooks }, component, [
    whole,
    ...dependsOn,
  ]);
}

/** For the roster, which must come after it and not depend on it. A new one runs the roster again, which marks the Nodes that the last one released. */
export function idOf(command: Command): Promise<string> {
  return detached(command.id, "new");
}
