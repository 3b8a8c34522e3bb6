// `objects` and `roster`, of a cluster or a NodePool: the driver's commands on the first control plane.
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { type ObjectsWork, type RosterWork, triggeredBy } from "../../protocol/cluster-work";
import { loginOf } from "../../protocol/connection";
import type { Job } from "../../protocol/jobs";
import type { Target } from "../../protocol/records";
import type { Values } from "../../protocol/verb-data";
import { shortHash } from "../../renderers/format/hashes";
import type { ResolvedSsh } from "../../spec/parse/ssh";
import { REMAKEABLE } from "../engine/irreplaceable";
import { untraced } from "../engine/untraced";
import { driven, type Run } from "./driven";

/** What comes later waits for `done`, whose id a preview knows. */
export interface ClusterStep {
  command: command.local.Command;
  done: pulumi.CustomResource;
}

export interface ClusterRun extends Omit<Run, "job"> {
  work: pulumi.Output<ObjectsWork | RosterWork>;
  /** The part of the work that can change with no host staged. Default: all of it. */
  unstaged?: pulumi.Output<unknown>;
  ssh: pulumi.Input<ResolvedSsh>;
  target: pulumi.Output<Target>;
  values: pulumi.Output<Values>;
  receipt?: pulumi.Input<string>;
}

/**
 * A word that is new whenever the work changes, and that state takes at once. A command that fails keeps its old
 * inputs, so without this it would see no change in a revert, and leave what it had applied.
 */
function attemptAt(name: string, work: pulumi.Output<unknown>, parent: pulumi.Resource): pulumi.Output<string> {
  const args = {
    interpreter: ["node", "-p"],
    create: "crypto.randomUUID()",
    stdin: pulumi.secret(work.apply((whole) => shortHash(JSON.stringify(whole)))),
    addPreviousOutputInEnv: false,
    logging: "none" as const,
  };
  const options = { parent, hideDiffs: ["stdout"], ...REMAKEABLE };
  return untraced(() => new command.local.Command(`${name}/attempt`, args, options)).stdout;
}

export function clusterCommand(
  name: string,
  { work, unstaged = work, ssh, target, values, receipt, ...run }: ClusterRun,
  parent: pulumi.Resource,
  after: pulumi.Resource[],
): command.local.Command {
  const job = pulumi
    .all([work, attemptAt(name, unstaged, parent), ssh, target, values, receipt])
    .apply(
      ([own, attempt, login, target, values, receipt]) =>
        ({ ...triggeredBy(own, attempt), login: loginOf(login), target, values, receipt }) as Job,
    );
  return driven(name, { ...run, job }, parent, after);
}
