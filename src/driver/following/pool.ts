// Takes the hosts that booted from a pool's user data to its new version, as `roll` does those that are dialled.
import { type Document, documentOf, type Following } from "../../protocol/cluster-work";
import type { Dialled } from "../../protocol/jobs";
import { recordName } from "../../renderers/objects/node-pool";
import { OWNER } from "../../renderers/objects/object";
import { Api } from "../api";
import { apply, textOfDocument } from "../cluster/apply";
import type { Dialer } from "../dialer";
import { Turns } from "../gate/canary";
import { listNodes } from "../gate/changed-nodes";
import { NodeGone, NodeTrial } from "../gate/node-trial";
import type { HostSession } from "../host-session";
import { type LiveNode, type LiveObject, readinessOf, SYSTEM } from "../kubernetes";
import { countLanes, inLanes } from "../lanes";
import { annotateNodes, noteOn } from "../node-notes";
import { MOST_QUESTIONS, sharedHost } from "../shared-host";
import { followMetadata } from "./metadata";
import { nodeChannel } from "./node-channel";
import { rollRemotely } from "./remote-roll";

const versionOf = (node: LiveNode): string | undefined => noteOn(node, "pool-version");

const namesOf = (nodes: LiveNode[]): string[] => nodes.map(({ metadata }) => metadata.name);

/** New hosts go on booting from what they did, until those that run have passed with the next. */
async function publishAsNext(api: Api, objects: Document[]): Promise<void> {
  const name = recordName(api.owner);
  const secret = objects.find(({ kind, metadata }) => kind === "Secret" && metadata.name === name)!;
  const wanted: LiveObject = JSON.parse(textOfDocument(secret));
  const [live] = await api.until("the API", () => api.list(`secret/${name} ${SYSTEM} --ignore-not-found`));
  const data = { script: live?.data?.script ?? wanted.data!.script, next: wanted.data!.script };
  const both = documentOf({ ...wanted, data } as LiveObject);
  await apply(
    api,
    "the pool's objects",
    objects.map((object) => (object === secret ? both : object)),
  );
}

async function rollNodes(
  host: HostSession,
  first: Dialled,
  dialer: Dialer,
  following: Following,
  nodes: LiveNode[],
  lanes: number,
): Promise<void> {
  const [shared, turns] = [sharedHost(first, dialer, undefined, MOST_QUESTIONS), new Turns()];
  const [api, failures]: [Api, string[]] = [new Api(shared), []];
  const setting = { controlPlane: first, gate: following.gate, dialer, api, takeTurn: () => turns.next() };
  const roll = async (live: LiveNode): Promise<void> => {
    const { name } = live.metadata;
    const node = { target: { ...first.target, node: name }, values: first.values };
    const channel = nodeChannel(api, node, (line) => host.say(`${name}: ${line}`));
    channel.say("Following its pool");
    try {
      await new NodeTrial(channel, { ...setting, node }).roll((hear) => rollRemotely(api, channel, hear));
      await followMetadata(api, live, following.metadata);
    } catch (error) {
      if (!(error instanceof NodeGone))
        failures.push(`${name} could not follow its pool:\n${(error as Error).message}`);
    }
    await shared.ask([
      "kubectl",
      "annotate",
      "--request-timeout=20s",
      "node",
      name,
      "kubestrap/question-",
      "kubestrap/answer-",
    ]);
  };
  await inLanes(nodes, lanes, roll, () => failures.length === 0 && !turns.isHalted).finally(shared.close);
  if (failures.length > 0) throw new Error([...failures, "New hosts still boot with the earlier settings."].join("\n"));
  if (turns.isHalted) throw new Error("Some hosts were left as they are, as the change failed in another pool.");
}

/** Applies the pool's `objects` too. Gives a sentence on the nodes that stay behind. */
export async function followPool(
  api: Api<HostSession>,
  first: Dialled,
  dialer: Dialer,
  following: Following,
  objects: Document[],
): Promise<string[]> {
  const ownNodes = (): Promise<LiveNode[]> =>
    api.until("the list of nodes", () => api.list<LiveNode>(`nodes --selector=${OWNER.label}=${api.owner}`));
  const isBehind = (node: LiveNode): boolean => versionOf(node) !== following.version;
  const isReachable = (node: LiveNode): boolean => /True|False/.test(readinessOf(node) ?? "");
  const asked = new Set<string>();
  let nodes = await ownNodes();
  // More may boot meanwhile.
  for (; ; nodes = await ownNodes()) {
    const due = nodes.filter(
      (node) => versionOf(node) && isBehind(node) && isReachable(node) && !asked.has(node.metadata.uid),
    );
    if (due.length === 0) break;
    if (asked.size === 0) await publishAsNext(api, objects);
    for (const { metadata } of due) asked.add(metadata.uid);
    await rollNodes(api.host, first, dialer, following, due, countLanes(following.maxUnavailable, nodes.length));
  }
  await apply(api, "the pool's objects", objects);
  await annotateNodes(api, namesOf(nodes.filter((node) => noteOn(node, "changed"))), "changed");
  return [
    ...warningAbout(
      nodes.filter((node) => versionOf(node) && isBehind(node)),
      "are down, and keep their settings",
      "Once they are back, set `repair` to a new value.",
    ),
    ...warningAbout(
      nodes.filter((node) => !versionOf(node)),
      "are still joining, or were set up by a release of kubestrap whose hosts take no changes",
      "Replace any that is not joining.",
    ),
  ];
}

function warningAbout(nodes: LiveNode[], state: string, remedy: string): string[] {
  return nodes.length > 0 ? [`These hosts ${state}: ${listNodes(namesOf(nodes))}. ${remedy}`] : [];
}
