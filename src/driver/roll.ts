// A pool's `roll`.
import { factsIn } from "../protocol/host-report";
import type { RollJob, WorkerToRoll } from "../protocol/jobs";
import { encodeLedger, type Ledger, ledgerId, MAX_OUTPUT, type Rolled } from "../protocol/ledger";
import type { Dialer } from "./dialer";
import { idOf, onHost } from "./host-session";
import { atOnce, countLanes, inLanes, MOST_AT_ONCE } from "./lanes";
import type { Progress } from "./progress";
import { refuseOlderApiServers } from "./survey/versions";

export async function roll(
  job: RollJob,
  last: Ledger<Rolled>,
  dialer: Dialer,
  progress: Progress,
): Promise<Ledger<Rolled>> {
  const done = { ...last };
  const staged = job.workers.filter((worker) => last[idOf(worker)]?.nonce !== worker.values.nonce);
  const work = (worker: WorkerToRoll): Promise<void> =>
    onHost(worker, dialer, progress, async (host) => {
      await host.run("join");
      if (worker.nextVersion) await refuseOlderApiServers(host, worker.nextVersion);
      const configVersion = factsIn(await host.run("roll")).get("config-version") ?? "";
      done[idOf(worker)] = { nonce: worker.values.nonce!, configVersion };
      return worker.isNew ? "joined" : "rolled";
    });
  progress.expect(staged.length);
  const [joining, running] = [staged.filter(({ isNew }) => isNew), staged.filter(({ isNew }) => !isNew)];
  await Promise.all([
    atOnce(joining, MOST_AT_ONCE, work, progress.isFlawless),
    inLanes(running, countLanes(job.maxUnavailable, job.workers.length), work, progress.isFlawless),
  ]);
  const entries = [
    ...job.workers.map((worker) => [idOf(worker), { ...done[idOf(worker)]!, receipt: worker.receipt }] as const),
    ...job.paused.map((name) => ledgerId(name)).flatMap((id) => (last[id] ? [[id, last[id]] as const] : [])),
  ];
  const ledger = Object.fromEntries(entries);
  // Only previews read receipts. Those of a great many unlike workers would leave no room for the rest.
  if (encodeLedger(ledger).length <= MAX_OUTPUT) return ledger;
  return Object.fromEntries(entries.map(([id, entry]) => [id, { ...entry, receipt: undefined }]));
}
