// `roster`: makes the nodes and etcd's members those of the program, and waits until they can run pods.
import { Adoption } from "../../args";
import type { RosterEntry, RosterWork } from "../../protocol/cluster-work";
import type { RosterJob } from "../../protocol/jobs";
import { ifUnmet, type Nodes, type WorkingApi } from "../api";
import type { Dialer } from "../dialer";
import { sweepProbes } from "../gate/probe";
import type { HostSession } from "../host-session";
import { readinessOf } from "../kubernetes";
import { drainForState, testReturningNodes } from "../maintenance/node-state";
import { retireFlannel } from "../pod-network/retire-flannel";
import { awaitAddons, startDns } from "./addons";
import { apply, applyOnce } from "./apply";
import { beginWork } from "./begin";
import { awaitExtraAddons, changeExtraAddons } from "./extra-addons";
import { endHandovers } from "./handover";
import { dropDepartedAdmission, extendInventory, pruneObjects } from "./inventory";
import { ADOPTED, finishCommit, isCommitting } from "./kubeadms-objects";
import { ManifestTrial } from "./manifest-trial";
import { pickNewNodes, testNewNodes } from "./new-nodes";
import { deleteTokens } from "./new-workers";
import { awaitedAmong, awaitStagedNodes, updateNodes } from "./nodes";
import { withoutRivalled } from "./rival-addons";
import { finishRotations } from "./rotations";

export interface Outcome {
  /** The Nodes as it found them. */
  before: Nodes;
  ready: string[];
  /** What the user is warned of. */
  notices: string[];
}

const leftBehind = (sentences: string[]): string[] =>
  sentences.length > 0 ? ["These have left the program, and stay in the cluster:", ...sentences] : [];

/** Gives the Nodes that stay. */
async function settleNodes(api: WorkingApi, work: RosterJob, nodes: Nodes, dialer: Dialer): Promise<Nodes> {
  if (!api.host.values.joinsItself) await deleteTokens(api);
  await testReturningNodes(api, work, nodes, dialer);
  await updateNodes(api, work, nodes);
  const activeNodes = work.nodes.map(({ name }) => ({ node: name, address: "" }));
  await api.host.run("remove_nodes", { activeNodes });
  await drainForState(api, work, nodes);
  // Only one that the program lacks can have gone.
  return work.nodes.filter(({ name }) => nodes.has(name)).length < nodes.size ? api.nodes() : nodes;
}

const readyAmong = ({ nodes: entries }: RosterWork, nodes: Nodes): string[] =>
  entries.map(({ name }) => name).filter((name) => readinessOf(nodes.get(name)) === "True");

/** Gives the Nodes that stay, and those to test. */
async function settleCluster(
  api: WorkingApi,
  work: RosterJob,
  before: Nodes,
  isEstablished: boolean,
  dialer: Dialer,
): Promise<[Nodes, RosterEntry[]]> {
  const found = await awaitStagedNodes(api, work, before);
  await startDns(api, work);
  if (!isEstablished) await apply(api, "the add-ons", work.extraObjects);
  const fresh = await pickNewNodes(api, work.nodes, found, isEstablished);
  const nodes = await settleNodes(api, work, found, dialer);
  await awaitAddons(api, work.networkAddons, nodes);
  if (isEstablished) await endHandovers(api, work.iptablesAddons, nodes);
  // A new Deployment serves with one replica. An update must reach them all, or a bad one would pass for good.
  await awaitAddons(api, work.lateAddons, nodes, isEstablished ? undefined : "wait --for=condition=Available");
  return [nodes, fresh];
}

export async function clusterRoster(host: HostSession, whole: RosterJob, dialer: Dialer): Promise<Outcome> {
  const [api] = await beginWork(host);
  const [job, rivals] = await withoutRivalled(api, whole);
  const recorded = await extendInventory(api, job.inventory);
  const [mark, before] = [await api.read("establishedKey"), await api.nodes()];
  const isEstablished = Boolean(mark);
  const trial = await ManifestTrial.begin(api, job.manifests, isEstablished);
  let [nodes, fresh, spared]: [Nodes, RosterEntry[], string[]] = [before, [], []];
  try {
    // Nodes may need some of these to be Ready, while others may need Ready nodes.
    if (!isEstablished || awaitedAmong(job, before).length > 0)
      await applyOnce(api, job.manifests).catch(ifUnmet(undefined));
    spared = await dropDepartedAdmission(api, recorded, job);
    [nodes, fresh] = await settleCluster(api, job, before, isEstablished, dialer);
    await apply(api, "the manifests", job.manifests);
    await trial?.judge();
  } catch (error) {
    throw (await trial?.undo(error as Error)) ?? error;
  }
  if (isEstablished) await retireFlannel(api, job, dialer);
  const left = [...spared, ...(await pruneObjects(api, recorded, job))];
  await testNewNodes(api, job, fresh, dialer, isEstablished);
  if (!isEstablished && job.hasPodNetwork && job.hasServiceProxy) await awaitExtraAddons(api, job.extraObjects, nodes);
  const begun = isEstablished ? await changeExtraAddons(api, job.extraObjects, nodes) : [];
  await finishRotations(api, host.values.keyrings!, isEstablished);
  await sweepProbes(api);
  if (isCommitting(job.adoption, mark)) await finishCommit(api, job.hasServiceProxy);
  const nextMark = job.adoption === Adoption.Trial ? ADOPTED : "yes";
  if (mark !== nextMark) await api.write("establishedKey", nextMark);
  return {
    before,
    ready: readyAmong(job, nodes),
    notices: [...leftBehind(left), ...(trial?.notices ?? []), ...rivals, ...begun],
  };
}

export async function poolRoster(host: HostSession, job: RosterJob, dialer: Dialer): Promise<Outcome> {
  const [api] = await beginWork(host);
  const recorded = await extendInventory(api, job.inventory);
  await api.write("establishedKey", "yes");
  const before = await api.nodes();
  const found = await awaitStagedNodes(api, job, before);
  const fresh = await pickNewNodes(api, job.nodes, found, true);
  const nodes = await settleNodes(api, job, found, dialer);
  const left = await pruneObjects(api, recorded, job);
  await testNewNodes(api, job, fresh, dialer, true);
  await sweepProbes(api);
  return { before, ready: readyAmong(job, nodes), notices: leftBehind(left) };
}
