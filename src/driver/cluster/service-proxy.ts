// An API server that stops takes its address out of the Service `kubernetes`, and kube-proxy in nftables mode empties its chain.
// A kube-proxy that is replaced before it has seen the address return keeps that chain empty for good.
import { setTimeout as sleep } from "node:timers/promises";
import type { Document } from "../../protocol/cluster-work";
import { withPort } from "../../spec/addresses";
import { KUBE_PROXY_HEALTH_PORT } from "../../spec/upstream/document-policies";
import { addressOf, SYSTEM } from "../kubernetes";
import { type Api, ifUnmet, type Nodes } from "../api";
import { dryRunOnce } from "./apply";

/** The longest that its watch waits to reconnect. */
const RECONNECT_SECONDS = 65;

async function wouldReplace(api: Api, wanted: Document): Promise<boolean> {
  const [live] = await api.list(`daemonset/kube-proxy ${SYSTEM}`);
  const [next] = await dryRunOnce(api, [wanted]);
  return live?.metadata.generation !== next?.metadata.generation;
}

/** Whether kube-proxy there says that it has written no rule since. Each family has its own time. */
async function hasOlderRules({ host }: Api, address: string, time: number): Promise<boolean> {
  const { hasFailed, stdout } = await host.ask([
    "fetch",
    `http://${withPort(address, KUBE_PROXY_HEALTH_PORT)}/healthz`,
  ]);
  const families: Record<string, { lastUpdated: string }> =
    (!hasFailed && stdout.startsWith("{") && JSON.parse(stdout).status) || {};
  const times = Object.values(families).map(({ lastUpdated }) => Date.parse(lastUpdated));
  return times.length > 0 && Math.max(...times) < time;
}

export async function letKubeProxyCatchUp(api: Api, objects: Document[], nodes: Nodes): Promise<void> {
  const wanted = objects.find(({ kind, metadata }) => kind === "DaemonSet" && metadata.name === "kube-proxy");
  if (!wanted) return;
  const [slice] = await api
    .list("endpointslice/kubernetes --namespace=default --show-managed-fields")
    .catch(ifUnmet([]));
  const changed = Date.parse(slice?.metadata.managedFields?.[0]?.time ?? "");
  const isRecent = (): boolean => api.now() < changed + RECONNECT_SECONDS * 1000;
  if (!isRecent() || !(await wouldReplace(api, wanted).catch(ifUnmet(false)))) return;
  let pauses = 0;
  for (const address of [...nodes.values()].flatMap((node) => addressOf(node) ?? [])) {
    while (isRecent() && (await hasOlderRules(api, address, changed))) {
      if (pauses++ === 0)
        api.host.say(`Waiting up to ${RECONNECT_SECONDS} s for kube-proxy to find the API server again`);
      await sleep(1000);
    }
  }
}
