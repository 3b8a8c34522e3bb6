// Lets in the workers that wait for a bootstrap token.
import { type Document, documentOf, type JoiningNode, type ObjectsWork } from "../../protocol/cluster-work";
import { bootstrapToken, TOKEN_HOURS } from "../../renderers/objects/access";
import { ownedBy, OWNER } from "../../renderers/objects/object";
import { addressOf, SYSTEM } from "../kubernetes";
import { type Api, type Nodes, outputOf, type WorkingApi } from "../api";
import { hasSeen } from "../node-notes";

/** One that has registered may listen on the tunnel's port by now. */
async function refuseBlocked({ host }: Api, { waiting, tunnelPort }: ObjectsWork, nodes: Nodes): Promise<void> {
  const fresh = waiting.filter(
    ({ name, address, isUnclaimed }) => isUnclaimed && addressOf(nodes.get(name)) !== address,
  );
  if (fresh.length === 0 || host.values.skippedChecks?.includes("firewall")) return;
  const question = ["blocked", "10250/tcp", ...(tunnelPort ? [`${tunnelPort}/udp`] : [])];
  const answer = await outputOf(host.ask(question, fresh.map(({ address }) => `${address}\n`).join("")));
  const blocked = new Map([...answer.matchAll(/^(\S+) (.+)$/gm)].map(([, address, ports]) => [address, ports]));
  const lines = fresh
    .filter(({ address }) => blocked.has(address))
    .map(
      ({ name, address }) =>
        `- ${name} at ${address} cannot be reached from ${host.target.node} on ${blocked.get(address)}. Open that between nodes.`,
    );
  if (lines.length === 0) return;
  const remedy =
    "If one is off, make it paused or lost. If this check is wrong for your network, name it in skipChecks: firewall.";
  throw new Error(["No new worker was let in:", ...lines.sort(), remedy].join("\n"));
}

function refuseTakenNames(waiting: JoiningNode[], nodes: Nodes, owner: string): void {
  const refusals = waiting.flatMap(({ name }) => {
    const other = nodes.get(name)?.metadata.labels?.[OWNER.label] ?? owner;
    const whose = other === OWNER.value ? "its own program" : other;
    return other === owner
      ? []
      : `The cluster already has a node ${name}, which belongs to ${whose}. Give this one another name.`;
  });
  if (refusals.length > 0) throw new Error(refusals.join("\n"));
}

/** Makes way for those on new hosts, and gives their tokens. */
export async function admitWorkers(api: WorkingApi, work: ObjectsWork, nodes: Nodes): Promise<Document[]> {
  await refuseBlocked(api, work, nodes);
  refuseTakenNames(work.waiting, nodes, api.owner);
  const waiting = work.waiting.filter(({ name, nonce }) => !hasSeen(nodes.get(name), nonce));
  const activeNodes = waiting
    .filter(({ name, mayBeNew }) => mayBeNew && nodes.get(name)?.metadata.labels?.[OWNER.label] === api.owner)
    .map(({ name, address, instance }) => ({ node: name, address, instance }));
  if (activeNodes.length > 0) await api.host.run("retire_workers", { activeNodes });
  const expiry = new Date(api.now() + TOKEN_HOURS * 3_600_000).toISOString().replace(/\.\d+/, "");
  return waiting.map(({ name, token }) => documentOf(ownedBy(api.owner, bootstrapToken(name, token!, expiry))));
}

export async function deleteTokens(api: Api): Promise<void> {
  const selectors = `--selector=${OWNER.label}=${api.owner} --field-selector=type=bootstrap.kubernetes.io/token`;
  await api.until("used tokens to be deleted", () => api.kubectl(`delete secrets ${SYSTEM} --wait=false ${selectors}`));
}
