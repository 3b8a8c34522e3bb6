// `roster`: makes the nodes and etcd's members those of the program, and waits until they can run pods.
import type { RosterWork } from "../../protocol/cluster-work";
import type { HostSession } from "../host-session";
import { readinessOf } from "../kubernetes";
import { awaitAddons, startDns } from "./addons";
import { type Api, ifUnmet, type Nodes } from "./api";
import { apply, applyOnce } from "./apply";
import { beginWork } from "./begin";
import { endHandovers } from "./handover";
import { dropDepartedAdmission, extendInventory, pruneObjects } from "./inventory";
import { deleteTokens } from "./new-workers";
import { awaitStagedNodes, updateNodes } from "./nodes";
import { finishRotations } from "./rotations";

export interface Outcome {
  ready: string[];
  /** A sentence for each object that has left the program, and stays. */
  left: string[];
}

/** Gives the Nodes that stay. */
async function settleNodes(api: Api, work: RosterWork, nodes: Nodes): Promise<Nodes> {
  if (!api.host.values.joinsItself) await deleteTokens(api);
  await updateNodes(api, work.nodes, nodes);
  const activeNodes = work.nodes.map(({ name }) => ({ node: name, address: "" }));
  await api.host.run("remove_nodes", { activeNodes });
  // Only one that the program lacks can have gone.
  return work.nodes.filter(({ name }) => nodes.has(name)).length < nodes.size ? api.nodes() : nodes;
}

const readyAmong = ({ nodes: entries }: RosterWork, nodes: Nodes): string[] =>
  entries.map(({ name }) => name).filter((name) => readinessOf(nodes.get(name)) === "True");

export async function clusterRoster(host: HostSession, work: RosterWork): Promise<Outcome> {
  const [api] = await beginWork(host);
  const recorded = await extendInventory(api, work.inventory);
  // Nodes may need some of these to be Ready, while others may need Ready nodes.
  await applyOnce(api, work.manifests).catch(ifUnmet(undefined));
  const spared = await dropDepartedAdmission(api, recorded, work);
  const found = await awaitStagedNodes(api, work);
  await startDns(api, work);
  const nodes = await settleNodes(api, work, found);
  await awaitAddons(api, work.networkAddons, nodes);
  const isEstablished = Boolean(await api.read("establishedKey"));
  if (isEstablished) await endHandovers(api, work.iptablesAddons, nodes);
  // A new Deployment serves with one replica. An update must reach them all, or a bad one would pass for good.
  await awaitAddons(api, work.lateAddons, nodes, isEstablished ? undefined : "wait --for=condition=Available");
  await apply(api, "the manifests", work.manifests);
  const left = [...spared, ...(await pruneObjects(api, recorded, work))];
  await finishRotations(api, host.values.keyrings!, isEstablished);
  if (!isEstablished) await api.write("establishedKey", "yes");
  return { ready: readyAmong(work, nodes), left };
}

export async function poolRoster(host: HostSession, work: RosterWork): Promise<Outcome> {
  const [api] = await beginWork(host);
  const recorded = await extendInventory(api, work.inventory);
  await api.write("establishedKey", "yes");
  const nodes = await settleNodes(api, work, await awaitStagedNodes(api, work));
  return { ready: readyAmong(work, nodes), left: await pruneObjects(api, recorded, work) };
}
