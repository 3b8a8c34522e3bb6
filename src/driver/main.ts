// The driver: a job on stdin, its last ledger in the environment, the next or its facts on stdout, and an error on stderr.
import { text } from "node:stream/consumers";
import { decodeJob, type Job } from "../protocol/jobs";
import { currentLaunch } from "../protocol/launch";
import { encodeLedger, type Ledger, ledgerIn, MAX_OUTPUT } from "../protocol/ledger";
import { checkDepartures, clusterWork } from "./cluster";
import { Dialer } from "./dialer";
import { prepareAdoption } from "./kubeadm/adoption";
import { beginNetworkMove } from "./pod-network/begin-move";
import { Progress } from "./progress";
import { linkTo } from "./progress-link";
import { register } from "./register";
import { roll, rollControlPlane } from "./roll";
import { stage, stageControlPlane } from "./stage";

function printed(ledger: Ledger<object>): string {
  const output = encodeLedger(ledger);
  if (output.length <= MAX_OUTPUT) return output;
  throw new Error("These are more hosts than Pulumi can keep a record of. Move some to a NodePool.");
}

function work(job: Job, last: string | undefined, ...means: [Dialer, Progress]): Promise<Ledger<object> | string> {
  switch (job.verb) {
    case "register":
      return register(job, ledgerIn(last), ...means);
    case "stage-control-plane":
      return stageControlPlane(job, ...means);
    case "stage":
      return stage(job, ledgerIn(last), ...means);
    case "roll":
      return roll(job, ledgerIn(last), ...means);
    case "roll-control-plane":
      return rollControlPlane(job, ...means);
    case "departures":
      return checkDepartures(job, ...means);
    case "adoption":
      return prepareAdoption(job, ...means);
    case "network":
      return beginNetworkMove(job, ...means);
    default:
      return clusterWork(job, ...means);
  }
}

async function main(): Promise<string> {
  const link = linkTo(currentLaunch());
  const progress = new Progress(link.write);
  const job = decodeJob(await text(process.stdin));
  const output = await work(job, process.env.PULUMI_COMMAND_STDOUT, new Dialer(), progress).finally(link.close);
  // First, as a ledger has gaps for the hosts that failed.
  progress.conclude();
  return typeof output === "string" ? output : printed(output);
}

main().then(
  (output) => process.stdout.write(`${output}\n`, () => process.exit(0)),
  ({ message }: Error) => process.stderr.write(`${message}\n`, () => process.exit(1)),
);
