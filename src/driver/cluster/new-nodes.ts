// Tests the nodes that have joined. They have no earlier state to be held against, so every check must pass.
import type { RosterEntry } from "../../protocol/cluster-work";
import type { RosterJob } from "../../protocol/jobs";
import type { Api, Nodes } from "../api";
import type { Dialer } from "../dialer";
import { refuseFailed, surveyNodes } from "../gate/survey-node";
import type { LiveNode } from "../kubernetes";
import { annotateNodes, noteOn } from "../node-notes";

/** More would only show the same. */
const MOST_TESTED = 10;

/** Spread over the list, in which each pool's nodes stand together. */
export function someOf<T>(nodes: T[]): T[] {
  return nodes.filter((_, index) => index % Math.ceil(nodes.length / MOST_TESTED) === 0);
}

const UNTESTED = "untested";

/** Before their Nodes count as seen. It marks them, so that a run that fails leaves them to the next. */
export async function pickNewNodes(
  api: Api,
  entries: RosterEntry[],
  nodes: Nodes,
  isEstablished: boolean,
): Promise<RosterEntry[]> {
  const isNew = (node?: LiveNode): boolean =>
    node !== undefined && (!isEstablished || !noteOn(node, "generation") || Boolean(noteOn(node, UNTESTED)));
  const fresh = api.skips("new-nodes") ? [] : entries.filter(({ name }) => isNew(nodes.get(name)));
  const picked = someOf(fresh);
  if (isEstablished)
    await annotateNodes(
      api,
      picked.map(({ name }) => name),
      UNTESTED,
      "yes",
    );
  return picked;
}

export async function testNewNodes(
  api: Api,
  job: RosterJob,
  picked: RosterEntry[],
  dialer: Dialer,
  isEstablished: boolean,
): Promise<void> {
  const results = await surveyNodes(api, job, picked, dialer);
  const passed = picked.flatMap(({ name }, index) => (results[index]!.account ? [] : name));
  if (isEstablished) await annotateNodes(api, passed, UNTESTED);
  refuseFailed(
    results,
    "These new nodes do not work:",
    "They stay in the cluster. Correct the cause, and run pulumi up.",
  );
}
