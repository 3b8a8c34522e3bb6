// Waits for the add-ons, and says why one does not run.
import type { RosterWork } from "../../protocol/cluster-work";
import { KUBE_PROXY_HEALTH_PORT } from "../../spec/upstream/document-policies";
import { kubectl, readinessOf, SYSTEM } from "../kubernetes";
import { type Api, ifUnmet, type Nodes, outputOf } from "../api";
import { apply } from "./apply";

async function linesOf({ host }: Api, words: string): Promise<string[]> {
  const { stdout, stderr } = await kubectl(host, `${words} ${SYSTEM}`);
  return (stdout + stderr).split("\n").filter(Boolean);
}

/** Its last warnings, and the end of its log. */
export async function describePod(api: Api, pod: string, ...heading: string[]): Promise<string> {
  const events = (await linesOf(api, `events --for=${pod} --types=Warning --no-headers`)).filter(
    (line) => !line.startsWith("No events"),
  );
  return api.redact([...heading, ...events.slice(-3), ...(await linesOf(api, `logs ${pod} --tail=10`))].join("\n"));
}

/** By the first of its pods that is not ready, which is seldom the one that kubectl would choose. */
export async function describeAddon(api: Api, addon: string): Promise<string> {
  const isUnready = new RegExp(`^${addon.split("/")[1]}-\\S+ +0/`);
  const row = (await linesOf(api, "get pods --no-headers --output=wide")).find((line) => isUnready.test(line));
  if (row) return describePod(api, `pod/${row.split(" ")[0]}`, row);
  return api.redact((await linesOf(api, `logs ${addon} --tail=10 --pod-running-timeout=1s`)).join("\n"));
}

/** `how` is kubectl's command for the wait. */
export async function awaitAddons(api: Api, addons: string[], nodes: Nodes, how = "rollout status"): Promise<void> {
  const { host, timeout } = api;
  const isWhole =
    !host.values.paused?.length && [...nodes.values()].every((node) => (readinessOf(node) ?? "True") === "True");
  if (!isWhole) {
    for (const addon of addons) host.say(`Not waiting for ${addon}, as some nodes are paused or not Ready.`);
    return;
  }
  for (const addon of addons) {
    host.say(`Waiting up to ${timeout} s for ${addon}`);
    const { hasFailed } = await kubectl(host, `${how} ${addon} ${SYSTEM} --request-timeout=0 --timeout=${timeout}s`);
    if (!hasFailed) continue;
    const hint = `See: kubectl --namespace kube-system describe ${addon}`;
    throw new Error(`${addon} is not running after ${timeout} s. ${hint}\n${await describeAddon(api, addon)}`);
  }
}

/** Any earlier, both replicas would land on one node, and hang on a connection that kube-proxy cannot yet serve. */
export async function startDns(api: Api, { hasServiceProxy, lateObjects }: RosterWork): Promise<void> {
  const probe = (): Promise<string> =>
    outputOf(api.host.ask(["probe", `http://127.0.0.1:${KUBE_PROXY_HEALTH_PORT}/healthz`]));
  if (hasServiceProxy) await api.until(`kube-proxy on ${api.host.target.node}`, probe).catch(ifUnmet(""));
  await apply(api, "the DNS server", lateObjects);
}
