// An add-on that starts in iptables mode deletes its nftables rules before it has written others, and connections made
// in between would hang. So a second copy, which cannot delete them, writes the new ones first and stays until all have moved.
import type { ObjectsWork } from "../../protocol/cluster-work";
import { HANDOVER_LABEL } from "../../renderers/objects/handover";
import { type LivePod, readinessOf, SYSTEM } from "../kubernetes";
import { describeAddon } from "./addons";
import { type Api, ifUnmet, type Nodes, Unmet } from "../api";
import { apply } from "./apply";

/** The Ready nodes on which such a pod is ready. */
async function nodesRunning(api: Api, nodes: Nodes, selector: string): Promise<string[]> {
  const pods = await api.list<LivePod>(`pods ${SYSTEM}`, [`--selector=${selector}`]);
  const names = pods.filter((pod) => readinessOf(pod) === "True").map(({ spec }) => spec.nodeName!);
  return names.filter((name) => readinessOf(nodes.get(name)) === "True");
}

const onNftables = (addon: string): string => `k8s-app=${addon},kubestrap/rules notin (iptables,ipvs)`;

async function hasYetToMove(api: Api, nodes: Nodes, addon: string): Promise<boolean> {
  return (await api.until(`the pods of ${addon}`, () => nodesRunning(api, nodes, onNftables(addon)))).length > 0;
}

async function awaitRules(api: Api, nodes: Nodes, addon: string): Promise<void> {
  const attempt = async (): Promise<void> => {
    const old = await nodesRunning(api, nodes, onNftables(addon));
    const covered = await nodesRunning(api, nodes, `k8s-app=${addon}-handover`);
    const lacking = old.filter((name) => !covered.includes(name));
    if (lacking.length > 0) throw new Unmet(`it has written no rules on ${lacking.join(", ")}`);
  };
  await api.until(`${addon}'s iptables rules`, attempt, async (last) =>
    [
      `${addon} does not work in iptables mode: ${last}. Its nftables rules are still in force.`,
      "Correct the cause, or keep that mode in its config.",
      await describeAddon(api, `daemonset/${addon}-handover`),
    ].join("\n"),
  );
}

export async function beginHandovers(
  api: Api,
  { iptablesAddons, handovers }: ObjectsWork,
  nodes: Nodes,
): Promise<void> {
  const moving = [];
  for (const addon of iptablesAddons) {
    if (!(await hasYetToMove(api, nodes, addon))) continue;
    api.host.say(`Moving ${addon} from nftables to iptables`);
    const own = handovers.filter(({ metadata }) => metadata.labels![HANDOVER_LABEL] === addon);
    await apply(api, `the handover of ${addon}`, own);
    moving.push(addon);
  }
  for (const addon of moving) await awaitRules(api, nodes, addon);
}

/** One that was taken back has left rules, which its add-on deletes as it starts. */
export async function endHandovers(api: Api, iptablesAddons: string[], nodes: Nodes): Promise<void> {
  const copies = await api.until("the API", () => api.list(`daemonsets ${SYSTEM} --selector=${HANDOVER_LABEL}`));
  for (const addon of copies.map(({ metadata }) => metadata.labels![HANDOVER_LABEL]!)) {
    const isWanted = iptablesAddons.includes(addon);
    if (isWanted && (await hasYetToMove(api, nodes, addon))) {
      api.host.say(`${addon}-handover stays until ${addon} has moved on every node.`);
      continue;
    }
    const removal = `delete daemonsets,configmaps,secrets ${SYSTEM} --selector=${HANDOVER_LABEL}=${addon} --cascade=foreground`;
    await api.until(`${addon}-handover to end`, () => api.kubectl(removal));
    if (!isWanted) await api.kubectl(`rollout restart daemonset/${addon} ${SYSTEM}`).catch(ifUnmet(""));
  }
}
