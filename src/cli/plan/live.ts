// `plan --live`: logs in as the stack's state says, and only reads.
import { Dialer, WHILE_BUSY } from "../../driver/dialer";
import { withHost } from "../../driver/host-session";
import { atOnce, MOST_AT_ONCE } from "../../driver/lanes";
import {
  dialledOf,
  firstControlPlanesIn,
  type Resource,
  resourcesIn,
  type StoredHost,
  targetsIn,
} from "../stack-state";
import { stackOf } from "../urn";
import { endingPods, type Impact, impactOf } from "./impact";
import { readCluster } from "./live-cluster";
import type { Plan } from "./plan";
import type { Preview } from "./preview";

/** A large cluster takes a while to list its pods. */
const DEADLINE_SECONDS = 120;

/** By node. A host that does not answer has no entry. */
async function filledVolumesOf(hosts: StoredHost[], dialer: Dialer): Promise<Map<string, string>> {
  const filled = new Map<string, string>();
  await atOnce(hosts, MOST_AT_ONCE, async (stored) => {
    const answer = await withHost(dialledOf(stored, DEADLINE_SECONDS), dialer, (host) =>
      host.ask(["filled-volumes"]),
    ).catch(() => undefined);
    if (answer && !answer.hasFailed) filled.set(stored.record.node, answer.stdout);
  });
  return filled;
}

/** Either would pass for a cluster in which no pod ends. */
function refuseUnfitState({ steps: [step] }: Preview, resources: Resource[]): void {
  const [previewed, stored] = [step, resources[0]].map((resource) => resource && stackOf(resource.urn));
  if (previewed && stored && previewed !== stored)
    throw new Error(`The preview is of ${previewed}, and the state of ${stored}. Choose that with --stack and --cwd.`);
  if (resources.some(({ urn, inputs }) => urn.endsWith("/roster") && inputs?.connection && inputs.stdin))
    throw new Error(
      "--live cannot read the state of an earlier release. Leave it out until pulumi up has run with this one.",
    );
}

export async function liveImpact(preview: Preview, plan: Plan, state: string): Promise<Impact> {
  const resources = resourcesIn(state);
  refuseUnfitState(preview, resources);
  const [dialer, hosts] = [new Dialer(WHILE_BUSY, DEADLINE_SECONDS), targetsIn(resources)];
  const impacts: Impact[] = [];
  try {
    for (const [component, first] of firstControlPlanesIn(resources)) {
      const live = await withHost(first, dialer, readCluster).catch(({ message }: Error) => {
        throw new Error(`The cluster of ${component} cannot be read through ${first.target.node}: ${message}`);
      });
      const ending = endingPods(plan, component, live);
      const nodes = new Set(ending.flatMap(({ pod }) => (pod.emptyDirs ? pod.node : [])));
      const asked = hosts.filter(({ record }) => record.cluster === first.target.cluster && nodes.has(record.node));
      impacts.push(impactOf(plan, component, live, ending, await filledVolumesOf(asked, dialer)));
    }
  } finally {
    await dialer.close();
  }
  return {
    pods: impacts.flatMap(({ pods }) => pods),
    budgets: impacts.flatMap(({ budgets }) => budgets),
    data: impacts.flatMap(({ data }) => data),
  };
}
