// `network`: before the first node moves to flannel, starts that on every node, where it carries both networks' packets.
import { factsIn } from "../../protocol/host-report";
import type { NetworkJob } from "../../protocol/jobs";
import { workloadsIn } from "../../renderers/objects";
import { inventoryLine } from "../../renderers/objects/inventory";
import { awaitAddons } from "../cluster/addons";
import { apply } from "../cluster/apply";
import { beginWork } from "../cluster/begin";
import { extendInventory } from "../cluster/inventory";
import type { Dialer } from "../dialer";
import { type HostSession, onHost } from "../host-session";
import { SYSTEM } from "../kubernetes";
import type { Progress } from "../progress";

export const FLANNEL = "daemonset/kube-flannel";

async function begin(host: HostSession, { objects: flannel, names }: NetworkJob): Promise<void> {
  if (!factsIn(await host.run("survey")).has("joined")) return;
  const [api] = await beginWork(host);
  const [running] = await api.until("the API", () => api.list(`${FLANNEL} ${SYSTEM} --ignore-not-found`));
  if (Boolean(running) === flannel.length > 0 || !(await api.read("establishedKey"))) return;
  const nodes = await api.nodes();
  const others = [...nodes.keys()].filter((name) => !names.includes(name));
  if (others.length > 0)
    throw new Error(
      `These would stay on the old pod network, and be cut off: ${others.join(", ")}. Only this component's active nodes can move.\n` +
        "Make them active or remove them, and destroy any NodePool, in an earlier pulumi up. No node has moved.",
    );
  if (running) return;
  await extendInventory(api, flannel.map(inventoryLine));
  await apply(api, "flannel", flannel);
  await awaitAddons(api, workloadsIn(flannel), nodes);
}

export async function beginNetworkMove(job: NetworkJob, dialer: Dialer, progress: Progress): Promise<string> {
  progress.expect(1);
  await onHost(job, dialer, progress, (host) => begin(host, job).then(() => "the pod network is prepared"));
  return "";
}
