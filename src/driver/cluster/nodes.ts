// Gives the Nodes the program's labels, annotations and taints, once they are Ready.
import { documentOf, type RosterEntry, type RosterWork } from "../../protocol/cluster-work";
import { metadataHash, nodeObject } from "../../renderers/objects/node";
import { ownedBy } from "../../renderers/objects/object";
import { type LiveNode, readinessOf } from "../kubernetes";
import { type Api, ifUnmet, type Nodes, outputOf } from "../api";
import { isHalfMaintained } from "../maintenance/marks";
import { hasSeen, noteOn } from "../node-notes";
import { apply } from "./apply";

/** Only those that were staged in this run: one that is down for its own reasons must not stop a change elsewhere. */
export function awaitedAmong(work: RosterWork, nodes: Nodes): RosterEntry[] {
  return work.nodes.filter(
    ({ name, nonce }) => !hasSeen(nodes.get(name), nonce) && readinessOf(nodes.get(name)) !== "True",
  );
}

export async function awaitStagedNodes(api: Api, work: RosterWork, nodes: Nodes): Promise<Nodes> {
  const waiting = awaitedAmong(work, nodes);
  // The user's own network may come only after this command.
  if (!work.hasPodNetwork || waiting.length === 0) return nodes;
  api.host.say(`Waiting up to ${api.timeout} s for ${waiting.length} nodes to be Ready`);
  const names = waiting.map(({ name }) => `node/${name}`);
  // A Node that has yet to register fails the wait at once.
  await api.until(
    "the nodes to register",
    () => api.kubectl(`wait --for=condition=Ready --request-timeout=0 --timeout=${api.timeout}s`, names),
    (last) => `Not every node is Ready after ${api.timeout} s:\n${last}\nSee why with: kubectl describe nodes`,
  );
  return api.nodes();
}

/** Taints are one list, which controllers write too, so ours are changed singly and remembered in an annotation. */
async function updateTaints(api: Api, node: LiveNode, { name, metadata: { taints } }: RosterEntry): Promise<void> {
  const ours = noteOn(node, "taints") ?? "";
  if (ours === taints.join(" ")) return;
  for (const taint of ours.split(" ").filter((old) => old && !taints.includes(old)))
    await api.kubectl("taint node", [name, `${taint}-`]).catch(ifUnmet(""));
  const live = (node.spec.taints ?? []).map(({ key, value, effect }) => `${key}${value ? `=${value}` : ""}:${effect}`);
  const missing = taints.filter((taint) => !live.includes(taint.replace("=:", ":")));
  if (missing.length > 0)
    await api.until(`the taints of ${name}`, () => api.kubectl("taint --overwrite node", [name, ...missing]));
}

export async function updateNodes(
  api: Api,
  work: Pick<RosterWork, "nodes" | "maintenance">,
  nodes: Nodes,
): Promise<void> {
  const documents = [];
  for (const entry of work.nodes) {
    const { name, nonce, metadata } = entry;
    const node = nodes.get(name);
    // Applying to a Node that is not there would make an empty one.
    if (!node) continue;
    await updateTaints(api, node, entry);
    // Left by its state `maintenance`, or by a removal that was interrupted and then taken back.
    if (
      node.spec.taints?.some(({ key }) => key === "node.kubernetes.io/unschedulable") &&
      !isHalfMaintained(node, work)
    )
      await outputOf(api.host.ask(["uncordon", name]));
    if (!hasSeen(node, nonce) || noteOn(node, "metadata") !== metadataHash(metadata))
      documents.push(documentOf(ownedBy(api.owner, nodeObject(name, nonce, metadata))));
  }
  await apply(api, "the nodes' labels", documents);
}
