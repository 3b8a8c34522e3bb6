// `kubestrap drift` and `kubestrap status`, and their exit codes.
import { exportStack, resourcesIn, targetsIn } from "../stack-state";
import { addChecks } from "./checks";
import { ailments, describeDrift, describeStatus, findings } from "./describe";
import { driftOf, type Status, statusOf } from "./report";

export interface HostOptions {
  stack?: string;
  cwd?: string;
  json?: boolean;
  "read-only"?: boolean;
}

function isUnwell(report: Status): boolean {
  return ailments(report).length > 0 || report.dueCertificates.length > 0;
}

export async function runHostCommand(command: "drift" | "status", options: HostOptions): Promise<number> {
  const { stack, cwd, json } = options;
  const resources = resourcesIn(await exportStack(stack, cwd));
  const targets = targetsIn(resources);
  if (targets.length === 0) throw new Error("This stack has no node or HostService. Choose another with --stack.");
  const finish = <T extends { error?: string }>(
    reports: T[],
    describe: (all: T[]) => string,
    isBad: (one: T) => boolean,
  ): number => {
    console.log(json ? JSON.stringify(reports, null, 2) : describe(reports));
    return reports.some(({ error }) => error) ? 1 : reports.some(isBad) ? 2 : 0;
  };
  if (command === "drift")
    return finish(await driftOf(targets), describeDrift, (report) => findings(report).length > 0);
  const reports = await statusOf(targets);
  if (!options["read-only"]) await addChecks(resources, targets, reports);
  return finish(reports, describeStatus, isUnwell);
}
