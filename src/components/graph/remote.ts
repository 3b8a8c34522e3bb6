import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { connection } from "../../protocol/connection";
import { type HostRecord, withRecord } from "../../protocol/host-record";
import { commandLine, payload, payloadFor, shortPayload } from "../../protocol/payload";
import type { Target } from "../../protocol/records";
import { type Values, verbData } from "../../protocol/verb-data";
import type { VerbName } from "../../protocol/verbs";
import { assign } from "../../renderers/format/shell";
import type { ResolvedSsh } from "../../spec/parse/ssh";
import { REMAKEABLE } from "../engine/irreplaceable";
import { detached } from "../engine/outputs";
import { untraced } from "../engine/untraced";
import { forecastHooks } from "../preview/announce-restarts";
import { encodeReceipt, type ExpectedReceipt } from "../preview/applied-record";

export type Command = command.remote.Command;

/** Never a promise of the list: the SDK would make an Output of it, and search every resource in the program for unknowns. */
export type After = (pulumi.Resource | Promise<pulumi.Resource>)[];

export interface Call {
  ssh: pulumi.Output<ResolvedSsh>;
  verb: VerbName;
  /** The host may still be booting. */
  isFirst?: boolean;
  /** What deleting the command runs, with the stored connection and data. */
  undo?: VerbName;
  /** Runs only on creation. The connection still follows the program, so that `undo` can log in. */
  once?: boolean;
  /** Its creation tells the host so, as that may be a replacement whose old half is yet to be deleted. */
  takesHold?: boolean;
  /** Runs nothing and dials no host, and keeps its `undo`. */
  dormant?: boolean;
  /** The host is a worker that has been staged. */
  isShort?: boolean;
  /** Deleting the command does not run its `undo`. */
  retain?: boolean;
  /** Nor does deleting it in the same run as this. */
  deletedWith?: pulumi.Resource;
  /** It depends on nothing that its connection and data come from. */
  detached?: boolean;
  hooks?: pulumi.ResourceHookBinding;
  /** Bash statements that give the verb its data. */
  data: pulumi.Output<string[]>;
  /** For the `kubestrap` command. */
  record?: pulumi.Output<HostRecord>;
  /** What is live once the command has succeeded. */
  receipt?: ExpectedReceipt;
}

/** A verb's data, from whom it is meant for and from parts that come later. */
export function dataOf(verb: VerbName, target: pulumi.Output<Target>, ...parts: pulumi.Input<Values>[]): Call["data"] {
  return pulumi.all([target, ...parts]).apply(([whom, ...all]) => verbData(verb, Object.assign({}, ...all, whom)));
}

/** Runs a verb of the host program, again whenever its data or connection changes. */
export function remote(name: string, call: Call, parent: pulumi.Resource, after: After): Command {
  const receipt = call.receipt ? encodeReceipt(call.receipt) : "";
  const stdin = pulumi.all([call.data, receipt, call.ssh, call.record]).apply(([data, text, ssh, record]) => {
    const whole = payloadFor(ssh, [...data, assign("receipt", text)], call.isShort ? shortPayload : payload);
    return record ? withRecord(whole, { ...record, sudoPassword: ssh.sudoPassword }) : whole;
  });
  const login = call.ssh.apply((ssh) => connection(ssh, call.isFirst));
  const { unknownValue } = pulumi.runtime;
  const again = call.once ? "true" : call.takesHold ? commandLine(call.verb) : undefined;
  const args = {
    connection: call.detached ? detached(login, { host: unknownValue }) : login,
    create: call.dormant ? undefined : commandLine(call.takesHold ? `${call.verb} first` : call.verb),
    update: call.dormant ? undefined : again,
    delete: call.undo && commandLine(call.undo),
    stdin: pulumi.secret(call.detached ? detached(stdin, unknownValue) : stdin),
    addPreviousOutputInEnv: false,
    logging: "stderr" as const,
  };
  const forecast = call.receipt && forecastHooks(name, call.receipt, parent);
  const options = {
    parent,
    dependsOn: after,
    ignoreChanges: call.once ? ["stdin"] : [],
    hideDiffs: ["stdout", "stderr"],
    // They are empty. At each write the engine encrypts its last thousand secrets anew and keeps the result, so with
    // more small ones among them, that takes less memory.
    additionalSecretOutputs: call.isShort ? ["stdout", "stderr"] : [],
    hooks: (forecast ?? call.hooks) && { ...forecast, ...call.hooks },
    retainOnDelete: call.retain,
    deletedWith: call.deletedWith,
    ...(!call.undo && REMAKEABLE),
  };
  return untraced(() => new command.remote.Command(name, args, options));
}

/** Runs nothing. Depending on it, and not on each of `after`, keeps the number of edges linear. */
export function barrier(name: string, parent: pulumi.Resource, after: pulumi.Resource[]): pulumi.CustomResource {
  return untraced(() => new command.local.Command(name, {}, { parent, dependsOn: after, ...REMAKEABLE }));
}
