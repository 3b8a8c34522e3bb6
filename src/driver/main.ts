// The driver: a job on stdin, its last ledger in the environment, the next on stdout, and progress on stderr.
import { text } from "node:stream/consumers";
import { decodeJob, type Job } from "../protocol/jobs";
import { encodeLedger, type Ledger, ledgerIn, MAX_OUTPUT } from "../protocol/ledger";
import { Dialer } from "./dialer";
import { Progress } from "./progress";
import { register } from "./register";
import { roll } from "./roll";
import { stage } from "./stage";

function work(job: Job, last: string | undefined, ...means: [Dialer, Progress]): Promise<Ledger<object>> {
  if (job.verb === "register") return register(job, ledgerIn(last), ...means);
  return job.verb === "stage" ? stage(job, ledgerIn(last), ...means) : roll(job, ledgerIn(last), ...means);
}

async function main(): Promise<string> {
  const progress = new Progress(console.error);
  const job = decodeJob(await text(process.stdin));
  const ledger = await work(job, process.env.PULUMI_COMMAND_STDOUT, new Dialer(), progress);
  progress.conclude();
  const output = encodeLedger(ledger);
  if (output.length > MAX_OUTPUT)
    throw new Error("These are more hosts than Pulumi can keep a record of. Move some to a NodePool.");
  return output;
}

main().then(
  (output) => process.stdout.write(`${output}\n`, () => process.exit(0)),
  ({ message }: Error) => process.stderr.write(`${message}\n`, () => process.exit(1)),
);
