// The driver's work on the cluster itself. It prints facts, and keeps no ledger.
import { Adoption } from "../../args";
import { factLine, noticesLine } from "../../protocol/host-report";
import type { DeparturesJob, ObjectsJob, RosterJob } from "../../protocol/jobs";
import type { Nodes } from "../api";
import type { Dialer } from "../dialer";
import { onHost } from "../host-session";
import { maintainHosts } from "../maintenance/hosts";
import type { Progress } from "../progress";
import { clusterObjects, poolObjects } from "./objects";
import { clusterRoster, poolRoster } from "./roster";

export async function checkDepartures(job: DeparturesJob, dialer: Dialer, progress: Progress): Promise<string> {
  progress.expect(1);
  await onHost(job, dialer, progress, (host) => host.run("departures").then(() => "no pod's data will be lost"));
  return "";
}

export async function clusterWork(job: ObjectsJob | RosterJob, dialer: Dialer, progress: Progress): Promise<string> {
  const isPool = Boolean(job.values.poolId);
  const facts = job.receipt ? [factLine("receipt", job.receipt)] : [];
  let found: Nodes | undefined;
  if (job.adoption === Adoption.GiveBack) return facts.join("\n");
  progress.expect(1);
  await onHost(job, dialer, progress, async (host) => {
    if (job.verb === "objects") {
      const notices = await (isPool ? poolObjects(host, job, dialer) : clusterObjects(host, job).then(() => []));
      if (notices.length > 0) facts.push(noticesLine(notices));
      return "add-ons are applied";
    }
    const { before, ready, notices } = await (isPool ? poolRoster : clusterRoster)(host, job, dialer);
    found = before;
    facts.push(...ready.map((name) => factLine(`ready.${name}`, "yes")));
    if (notices.length > 0) facts.push(noticesLine(notices));
    return "nodes and manifests are up to date";
  });
  // With logins of its own, as this host may reboot too.
  if (found) await maintainHosts(job as RosterJob, found, dialer, progress);
  return facts.join("\n");
}
