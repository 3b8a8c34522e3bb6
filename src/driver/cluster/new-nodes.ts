// Tests the nodes that have joined. They have no earlier state to be held against, so every check must pass.
import type { RosterEntry } from "../../protocol/cluster-work";
import type { RosterJob } from "../../protocol/jobs";
import type { GateCheck } from "../../spec/parse/skip-checks";
import { Api, type Nodes } from "../api";
import type { Dialer } from "../dialer";
import { remedyFor } from "../gate/node-examiner";
import { surveyNode } from "../gate/survey-node";
import { type LiveNode, readinessOf } from "../kubernetes";
import { MOST_QUESTIONS, sharedHost } from "../shared-host";
import { noteOn } from "./nodes";

/** More would only show the same. */
const MOST_TESTED = 10;

const UNTESTED = "kubestrap/untested";

/** Before their Nodes count as seen. It marks them, so that a run that fails leaves them to the next. */
export async function pickNewNodes(
  api: Api,
  entries: RosterEntry[],
  nodes: Nodes,
  isEstablished: boolean,
): Promise<RosterEntry[]> {
  const isNew = (node?: LiveNode): boolean =>
    node !== undefined && (!isEstablished || !noteOn(node, "generation") || Boolean(noteOn(node, "untested")));
  const fresh = api.skips("new-nodes") ? [] : entries.filter(({ name }) => isNew(nodes.get(name)));
  // Spread over the list, in which each pool's nodes stand together.
  const picked = fresh.filter((_, index) => index % Math.ceil(fresh.length / MOST_TESTED) === 0);
  if (isEstablished) await mark(api, picked, `${UNTESTED}=yes`);
  return picked;
}

async function mark(api: Api, entries: RosterEntry[], note: string): Promise<void> {
  const names = entries.map(({ name }) => name);
  if (names.length > 0) await api.until("the API", () => api.kubectl("annotate --overwrite nodes", [...names, note]));
}

/** What the user brings may come only after this command. */
function beyondReach(node: LiveNode | undefined, { hasOwnServices }: RosterJob): GateCheck[] {
  const awaitsCloud = node?.spec.taints?.some(({ key }) => key.endsWith("/uninitialized"));
  if (readinessOf(node) !== "True" || awaitsCloud) return ["ready", "node-pressure"];
  return hasOwnServices ? [] : ["dns", "services"];
}

export async function testNewNodes(
  api: Api,
  job: RosterJob,
  picked: RosterEntry[],
  dialer: Dialer,
  isEstablished: boolean,
): Promise<void> {
  if (picked.length === 0) return;
  api.host.say(`Testing ${picked.map(({ name }) => name).join(", ")}`);
  const [nodes, first] = [await api.nodes(), sharedHost(job, dialer, undefined, MOST_QUESTIONS)];
  const { skippedChecks, controlPlanes = [] } = job.values;
  const test = ({ name, login, target }: RosterEntry): ReturnType<typeof surveyNode> => {
    const through = controlPlanes.some((each) => each.name === name) ? undefined : new Api(first);
    const occasion = { seconds: target.timeout, without: beyondReach(nodes.get(name), job) };
    return surveyNode({ login, target, values: { skippedChecks } }, dialer, through, occasion);
  };
  const results = await Promise.all(picked.map(test)).finally(first.close);
  if (isEstablished)
    await mark(
      api,
      picked.filter((_, index) => !results[index]!.account),
      `${UNTESTED}-`,
    );
  const failed = results.filter(({ account }) => account);
  if (failed.length === 0) return;
  const advice = "They stay in the cluster. Correct the cause, and run pulumi up.";
  throw new Error(
    ["These new nodes do not work:", ...failed.map(({ account }) => account), advice, remedyFor(failed[0]!)]
      .join("\n")
      .trim(),
  );
}
