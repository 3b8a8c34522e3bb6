// Nodes whose state is `maintenance`, and those that return from it.
import type { RosterJob } from "../../protocol/jobs";
import type { Nodes, WorkingApi } from "../api";
import type { Dialer } from "../dialer";
import { refuseFailed, surveyNodes } from "../gate/survey-node";
import { annotateNodes, noteOn } from "../node-notes";
import { DRAINED } from "./marks";

/** Only once, as whoever works there may start pods of their own. */
export async function drainForState(api: WorkingApi, { maintenance }: RosterJob, nodes: Nodes): Promise<void> {
  const isDue = (name: string): boolean =>
    nodes.has(name) && !(noteOn(nodes.get(name), DRAINED) && nodes.get(name)!.spec.unschedulable);
  const names = maintenance?.drained.filter(isDue) ?? [];
  if (names.length === 0) return;
  await api.host.run("drain_nodes", { activeNodes: names.map((node) => ({ node, address: "" })) });
  await annotateNodes(api, names, DRAINED, "yes");
}

/** Before their cordons are lifted. */
export async function testReturningNodes(api: WorkingApi, job: RosterJob, nodes: Nodes, dialer: Dialer): Promise<void> {
  const returning = job.nodes.filter(({ name }) => noteOn(nodes.get(name), DRAINED));
  refuseFailed(
    await surveyNodes(api, job, returning, dialer),
    "These nodes do not work after their maintenance:",
    "They stay cordoned. Correct the cause, and run pulumi up.",
  );
  await annotateNodes(
    api,
    returning.map(({ name }) => name),
    DRAINED,
  );
}
