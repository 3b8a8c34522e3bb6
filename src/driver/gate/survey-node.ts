// The checks of a node that is not changing.
import type { RosterEntry } from "../../protocol/cluster-work";
import type { Dialled, RosterJob } from "../../protocol/jobs";
import type { GateCheck } from "../../spec/parse/skip-checks";
import { Api } from "../api";
import type { Dialer } from "../dialer";
import { type LiveNode, readinessOf } from "../kubernetes";
import { MOST_QUESTIONS, sharedHost } from "../shared-host";
import type { Findings } from "./examination";
import { NodeExaminer, type Occasion, remedyFor } from "./node-examiner";

interface Survey extends Findings {
  /** A line for each failure. */
  account: string;
}

/** `api` is for a worker, as a control plane is tested through its own. */
export async function surveyNode(
  node: Dialled,
  dialer: Dialer,
  api: Api | undefined,
  occasion: Occasion,
): Promise<Survey> {
  const host = sharedHost(node, dialer);
  try {
    const examiner = new NodeExaminer(api ?? new Api(host), host, !api);
    const findings = await examiner.record(occasion);
    return { ...findings, account: findings.failures.size > 0 ? await examiner.describe(findings) : "" };
  } finally {
    host.close();
  }
}

/** What the user brings may come only after this command. */
function beyondReach(node: LiveNode | undefined, { hasOwnServices }: RosterJob): GateCheck[] {
  const awaitsCloud = node?.spec.taints?.some(({ key }) => key.endsWith("/uninitialized"));
  if (readinessOf(node) !== "True" || awaitsCloud) return ["ready", "node-pressure"];
  return hasOwnServices ? [] : ["dns", "services"];
}

/** Every check that is within reach must pass, and is waited for. */
export async function surveyNodes(api: Api, job: RosterJob, picked: RosterEntry[], dialer: Dialer): Promise<Survey[]> {
  if (picked.length === 0) return [];
  api.host.say(`Testing ${picked.map(({ name }) => name).join(", ")}`);
  const [nodes, first] = [await api.nodes(), sharedHost(job, dialer, undefined, MOST_QUESTIONS)];
  const { skippedChecks, controlPlanes = [] } = job.values;
  const test = ({ name, login, target }: RosterEntry): Promise<Survey> => {
    const through = controlPlanes.some((each) => each.name === name) ? undefined : new Api(first);
    const occasion = { seconds: target.timeout, without: beyondReach(nodes.get(name), job) };
    return surveyNode({ login, target, values: { skippedChecks } }, dialer, through, occasion);
  };
  return Promise.all(picked.map(test)).finally(first.close);
}

export function refuseFailed(surveys: Survey[], heading: string, advice: string): void {
  const failed = surveys.filter(({ account }) => account);
  if (failed.length === 0) return;
  throw new Error([heading, ...failed.map(({ account }) => account), advice, remedyFor(failed[0]!)].join("\n").trim());
}
