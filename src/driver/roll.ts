// The `roll` of a pool, and that of a control plane.
import { factLine, factsIn } from "../protocol/host-report";
import type { ControlPlaneRollJob, Dialled, RollJob, WorkerToRoll } from "../protocol/jobs";
import { encodeLedger, type Ledger, ledgerId, MAX_OUTPUT, type Rolled } from "../protocol/ledger";
import { Api } from "./api";
import type { Dialer } from "./dialer";
import { type Turn, Turns } from "./gate/canary";
import { changedNodes } from "./gate/changed-nodes";
import { NodeTrial, type TrialSetting } from "./gate/node-trial";
import { type HostSession, idOf, onHost } from "./host-session";
import { atOnce, countLanes, inLanes, MOST_AT_ONCE } from "./lanes";
import type { Progress } from "./progress";
import { MOST_QUESTIONS, sharedHost } from "./shared-host";
import { refuseOlderApiServers } from "./survey/versions";

function rollOnTrial(host: HostSession, setting: TrialSetting & { node: Dialled }): Promise<string> {
  const trial = new NodeTrial(sharedHost(setting.node, setting.dialer, host.say), setting);
  return trial.roll((hear) => host.run("roll", { isJudged: "yes" }, hear));
}

export async function rollControlPlane(job: ControlPlaneRollJob, dialer: Dialer, progress: Progress): Promise<string> {
  const own = sharedHost(job, dialer);
  const api = new Api(own);
  // Those before it by name have had their turn.
  const earlier = job.values.controlPlanes!.map(({ name }) => name).filter((name) => name < job.target.node);
  const takeTurn = async (): Promise<Turn> => {
    const changed = earlier.length > 0 ? await changedNodes(api) : [];
    return { isCanary: !changed?.some((name) => earlier.includes(name)), end: () => {} };
  };
  const lines = [factLine("receipt", job.receipt)];
  progress.expect(1);
  await onHost(job, dialer, progress, async (host) => {
    const setting = { node: job, controlPlane: job, api, gate: job.gate, dialer, takeTurn };
    const facts = factsIn(await rollOnTrial(host, setting).finally(own.close));
    lines.push(...(["config-version", "generation"] as const).map((name) => factLine(name, facts.get(name) ?? "")));
    return "up to date";
  });
  return lines.join("\n");
}

export async function roll(
  job: RollJob,
  last: Ledger<Rolled>,
  dialer: Dialer,
  progress: Progress,
): Promise<Ledger<Rolled>> {
  const done = { ...last };
  const staged = job.workers.filter((worker) => last[idOf(worker)]?.nonce !== worker.values.nonce);
  const { controlPlane, gate } = job;
  const [first, turns] = [sharedHost(controlPlane, dialer, undefined, MOST_QUESTIONS), new Turns()];
  const setting = {
    controlPlane,
    gate,
    dialer,
    api: new Api(first),
    takeTurn: (isAlone?: boolean) => turns.next(isAlone),
  };
  const work = (worker: WorkerToRoll): Promise<void> =>
    onHost(worker, dialer, progress, async (host) => {
      await host.run("join");
      if (worker.nextVersion) await refuseOlderApiServers(host, worker.nextVersion);
      const stdout = await (worker.isNew ? host.run("roll") : rollOnTrial(host, { ...setting, node: worker }));
      const configVersion = factsIn(stdout).get("config-version") ?? "";
      done[idOf(worker)] = { nonce: worker.values.nonce!, configVersion };
      return worker.isNew ? "joined" : "up to date";
    });
  progress.expect(staged.length);
  const [joining, running] = [staged.filter(({ isNew }) => isNew), staged.filter(({ isNew }) => !isNew)];
  await Promise.all([
    atOnce(joining, MOST_AT_ONCE, work, progress.isFlawless),
    inLanes(
      running,
      countLanes(job.maxUnavailable, job.workers.length),
      work,
      () => progress.isFlawless() && !turns.isHalted,
    ),
  ]);
  first.close();
  const entries = [
    ...job.workers.map((worker) => [idOf(worker), { ...done[idOf(worker)]!, receipt: worker.receipt }] as const),
    ...job.paused.map((name) => ledgerId(name)).flatMap((id) => (last[id] ? [[id, last[id]] as const] : [])),
  ];
  const ledger = Object.fromEntries(entries);
  // Only previews read receipts. Those of a great many unlike workers would leave no room for the rest.
  if (encodeLedger(ledger).length <= MAX_OUTPUT) return ledger;
  return Object.fromEntries(entries.map(([id, entry]) => [id, { ...entry, receipt: undefined }]));
}
