// The `stage` of a pool, and that of a control plane.
import { factLine, factsIn, parseFacts, type Report, textOf } from "../protocol/host-report";
import type { ControlPlaneStageJob, StageJob, WorkerToStage } from "../protocol/jobs";
import type { Ledger, Staged } from "../protocol/ledger";
import { SERVING_FILES, stillFits } from "../protocol/serving-pair";
import type { Values } from "../protocol/verb-data";
import { kubeletServer } from "../renderers/certificates";
import type { Dialer } from "./dialer";
import { idOf, onHost } from "./host-session";
import { atOnce, MOST_AT_ONCE } from "./lanes";
import type { Progress } from "./progress";
import { refuseDeadAgent } from "./ssh-agent";
import { judge } from "./survey";

/** Gives the host's facts. */
export async function stageControlPlane(
  job: ControlPlaneStageJob,
  dialer: Dialer,
  progress: Progress,
): Promise<string> {
  await refuseDeadAgent();
  let facts: Report = new Map();
  progress.expect(1);
  await onHost(job, dialer, progress, async (host) => {
    await judge(host, job.versions);
    facts = factsIn(await host.run("stage"));
    return "new files are staged";
  });
  return [...facts].map((fact) => factLine(...fact)).join("\n");
}

async function withServingPair({ serving, caKey }: StageJob, worker: WorkerToStage, report: Report): Promise<Values> {
  const { names, target, values } = worker;
  const held = textOf(report, "serving-certificate");
  if (stillFits(held, names, serving)) return { keptFiles: Object.values(SERVING_FILES) };
  const { commonName, organization } = kubeletServer(target.node);
  const subject = { user: commonName, groups: [organization!], servedNames: names };
  // Its library would add a third to the start of every run.
  const { issueLeaf } = await import("./leaf-certificate.js");
  const pair = await issueLeaf({ certificate: serving.issuer, key: caKey }, subject, new Date(serving.until));
  const issued = { [SERVING_FILES.certificate]: pair.certificate + serving.chain, [SERVING_FILES.key]: pair.key };
  return {
    stagedContents: values.stagedContents!.map(([path, content]) => [path, issued[path] ?? content]),
    issuedAt: Math.max(values.issuedAt ?? 0, Math.floor(Date.now() / 1000)),
  };
}

export async function stage(
  job: StageJob,
  last: Ledger<Staged>,
  dialer: Dialer,
  progress: Progress,
): Promise<Ledger<Staged>> {
  const ledger = Object.fromEntries(job.workers.map((worker) => [idOf(worker), last[idOf(worker)]]));
  const differing = job.workers.filter((worker) => last[idOf(worker)]?.digest !== worker.digest);
  const work = (worker: WorkerToStage): Promise<void> =>
    onHost(worker, dialer, progress, async (host) => {
      const report = await judge(host, worker.versions);
      const stdout = await host.run("stage", await withServingPair(job, worker, report));
      const facts = parseFacts(stdout, worker.target.node, job.caBundle, job.serving.issuer);
      const live = textOf(report, "kubernetes-version");
      const nextVersion = live && live !== worker.versions.worker ? worker.versions.worker : undefined;
      ledger[idOf(worker)] = { digest: worker.digest, facts: { ...facts, nextVersion } };
      return "new files are staged";
    });
  progress.expect(differing.length);
  await atOnce(differing, MOST_AT_ONCE, work, progress.mayGoOn);
  return ledger;
}
