// Commands that run the driver on this machine.
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { encodeJob, type Job } from "../../protocol/jobs";
import { type Ledger, ledgerIn } from "../../protocol/ledger";
import { hookOf } from "../engine/hook";
import { REMAKEABLE } from "../engine/irreplaceable";
import { isMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";
import { untraced } from "../engine/untraced";
import type { After } from "./remote";

export interface Run {
  launcher: pulumi.Output<string>;
  job: pulumi.Output<Job>;
  /** Runs nothing. */
  isDormant?: boolean;
  hooks?: pulumi.ResourceHookBinding;
}

export interface LedgerRun<T> extends Pick<Run, "launcher" | "job"> {
  hasSecretLedger?: boolean;
  /** Is called in a preview in which it will run, with its last ledger. */
  foresee?: (last: Ledger<T>) => Promise<void>;
}

/** Runs the driver, again whenever its job changes. `ledger` says whether it gets its last output back, and how that is kept. */
export function driven(
  name: string,
  { launcher, job, isDormant, hooks }: Run,
  parent: pulumi.Resource,
  after: After,
  ledger?: "plain" | "secret",
): command.local.Command {
  const args = {
    // With no shell between, cancelling reaches it.
    interpreter: ["node", "-e", launcher],
    // It goes unread. An error begins with it, where the launcher would push the cause out of sight.
    create: isDormant ? undefined : `kubestrap ${name.split("/").at(-1)}`,
    stdin: pulumi.secret(job.apply(encodeJob)),
    addPreviousOutputInEnv: Boolean(ledger),
    // Progress goes to the program, and an error would show twice.
    logging: "none" as const,
  };
  const options = {
    ...{ parent, dependsOn: after, hooks, ...REMAKEABLE },
    // Not stdin, which is one line as a secret. Where every change is hidden, Pulumi prints all inputs.
    hideDiffs: ["stdout", "stderr"],
    additionalSecretOutputs: ledger === "secret" ? ["stdout"] : [],
  };
  return untraced(() => new command.local.Command(name, args, options));
}

/** Components of different types may share a name, and hooks may not. */
let hookCount = 0;

/** One that keeps a ledger. */
export class DrivenCommand<T> {
  readonly command: command.local.Command;
  readonly ledger: pulumi.Output<Ledger<T>>;
  /** The same, or the last one in a preview in which the command will run. */
  readonly latest: Promise<{ ledger: Ledger<T>; isFinal: boolean }>;

  constructor(name: string, run: LedgerRun<T>, parent: pulumi.Resource, after: After) {
    let last: Ledger<T> = {};
    const remember = async ({ oldOutputs }: pulumi.ResourceHookArgs): Promise<void> => {
      last = ledgerIn((await peek<string | undefined>(pulumi.output(oldOutputs?.stdout))).known?.value);
      await run.foresee?.(last);
    };
    const isPreview = pulumi.runtime.isDryRun() && !isMocked();
    const hook = isPreview && hookOf(`kubestrap:driver:${name}:${++hookCount}`, remember, { onDryRun: true });
    const hooks = hook ? { beforeCreate: [hook], beforeUpdate: [hook] } : undefined;
    this.command = driven(name, { ...run, hooks }, parent, after, run.hasSecretLedger ? "secret" : "plain");
    this.ledger = this.command.stdout.apply(ledgerIn<T>);
    this.latest = peek(this.ledger).then(({ known }) => ({ ledger: known?.value ?? last, isFinal: Boolean(known) }));
  }
}
