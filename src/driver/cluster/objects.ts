// `objects`: applies a cluster's or a NodePool's own objects, and a bootstrap token for each worker that waits for one.
import type { ObjectsWork } from "../../protocol/cluster-work";
import { textOf } from "../../protocol/host-report";
import type { ObjectsJob } from "../../protocol/jobs";
import type { Dialer } from "../dialer";
import { followPool } from "../following/pool";
import type { HostSession } from "../host-session";
import { refuseOlderApiServers } from "../survey/versions";
import { applyOnTrial } from "./addon-trial";
import { apply } from "./apply";
import { beginWork } from "./begin";
import { beginHandovers } from "./handover";
import { extendInventory } from "./inventory";
import { isCommitting, takeKubeadmsAddons } from "./kubeadms-objects";
import { admitWorkers } from "./new-workers";
import { awaitPublishedCas, isRotating } from "./rotations";
import { letKubeProxyCatchUp } from "./service-proxy";

export async function clusterObjects(host: HostSession, work: ObjectsWork): Promise<void> {
  const [api, report] = await beginWork(host);
  await refuseOlderApiServers(host, work.kubernetesVersion!);
  if (isRotating(host.values.keyrings!["kubernetes-ca"])) await awaitPublishedCas(api, textOf(report, "ca-bundle"));
  const nodes = await api.nodes();
  const tokens = await admitWorkers(api, work, nodes);
  await extendInventory(api, work.inventory);
  const mark = await api.read("establishedKey");
  const isEstablished = Boolean(mark);
  if (isCommitting(work.adoption, mark)) await takeKubeadmsAddons(api, [...work.objects, ...work.lateObjects]);
  else if (isEstablished) await beginHandovers(api, work, nodes);
  if (!work.iptablesAddons.includes("kube-proxy")) await letKubeProxyCatchUp(api, work.objects, nodes);
  const objects = [...work.objects, ...tokens];
  if (isEstablished && !api.skips("add-ons")) await applyOnTrial(api, objects, nodes, work.lateObjects);
  else await apply(api, "the cluster's objects", objects);
  // Clients come as soon as this has ended.
  if (report.has("virtual-ip")) await host.run("await_virtual_ip");
}

/** Gives what the user is warned of. */
export async function poolObjects(host: HostSession, work: ObjectsJob, dialer: Dialer): Promise<string[]> {
  const [api] = await beginWork(host);
  if (host.values.joinsItself && (await host.ask(["has", "openssl"])).hasFailed)
    throw new Error(
      "Control planes need openssl to approve the certificates of hosts that join by userData. Install it on each.",
    );
  await host.run("departures");
  const tokens = await admitWorkers(api, work, await api.nodes());
  await extendInventory(api, work.inventory);
  if (work.following) return followPool(api, work, dialer, work.following, work.objects);
  await apply(api, "the pool's objects", [...work.objects, ...tokens]);
  return [];
}
