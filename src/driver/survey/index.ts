// Judges a node's next generation by what its host reports, with the rules of a preview and what only the hosts can know.
import { NodeState } from "../../args";
import { factsIn, type Report, textOf } from "../../protocol/host-report";
import type { Candidate } from "../../protocol/jobs";
import { type Fate, judgeVoters } from "../../spec/transitions/membership";
import type { HostSession } from "../host-session";
import { refusalsOfKeyrings } from "./keyrings";
import { refusalsForPools } from "./pools";
import { refusalsOfEtcd, refusalsOfKubernetes } from "./versions";

function refusalsOfVoters({ values: { controlPlanes = [] } }: HostSession, report: Report): string[] {
  const voters = [...textOf(report, "voters").matchAll(/^(\S*) (\w+)$/gm)].map(([, name, fate]): [string, Fate] => [
    name!,
    fate as Fate,
  ]);
  const wanted = controlPlanes.filter(({ state }) => state !== NodeState.Lost).map(({ name }) => name);
  return judgeVoters(voters, wanted).refusals;
}

/** Gives the host's report, or throws. */
export async function judge(host: HostSession, versions: Candidate["versions"]): Promise<Report> {
  const report = factsIn(await host.run("survey"));
  if (!report.has("kubernetes-version")) return report;
  const hasMember = report.has("etcd-version") && versions.etcd !== undefined && !report.has("restore-pending");
  const hasJoined = report.has("joined");
  const refusals = [
    ...(await refusalsOfKubernetes(host, report, versions)),
    ...(hasJoined ? await refusalsOfKeyrings(host, report) : []),
    ...(hasMember ? [...(await refusalsOfEtcd(host, report, versions.etcd!)), ...refusalsOfVoters(host, report)] : []),
    ...(hasMember && hasJoined ? await refusalsForPools(host, versions.controlPlane) : []),
  ];
  if (refusals.length === 0) return report;
  throw new Error(
    [
      `Preflight found problems on ${host.target.node}:`,
      ...refusals.map((refusal) => `- ${refusal}`),
      "Nothing that runs was changed, here or on any other host.",
    ].join("\n"),
  );
}
