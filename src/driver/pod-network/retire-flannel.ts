// Takes flannel off the hosts once every node is on the user's network, unless that network cannot do without it.
import type { RosterJob } from "../../protocol/jobs";
import { OWNER } from "../../renderers/objects/object";
import { merge } from "../../spec/resolve/merge";
import { Api, outputOf, Unmet } from "../api";
import { appliedText } from "../cluster/applied-fields";
import { APPLY } from "../cluster/apply";
import { someOf } from "../cluster/new-nodes";
import type { Dialer } from "../dialer";
import { NodeExaminer, remedyFor } from "../gate/node-examiner";
import { type LiveObject, SYSTEM } from "../kubernetes";
import { atOnce, MOST_AT_ONCE } from "../lanes";
import { MOST_QUESTIONS, type SharedHost, sharedHost } from "../shared-host";
import { FLANNEL } from "./begin-move";

const PODS = `pods ${SYSTEM} --selector=k8s-app=kube-flannel`;

/** Nothing restarts, and pods may be cut off for all this time. */
const PATIENCE_SECONDS = 20;

/** Deletes flannel's routes on these hosts. A flanneld that starts adds them again. */
async function tryBypass(api: Api, hosts: SharedHost[], where: string): Promise<void> {
  const examiners = someOf(hosts).map((host) => new NodeExaminer(api, host));
  await Promise.all(examiners.map((examiner) => examiner.record()));
  await atOnce(hosts, MOST_AT_ONCE, (host) => outputOf(host.ask(["bypass-flannel"])));
  const judge = async (examiner: NodeExaminer): Promise<string[]> => {
    const findings = await examiner.compare({ seconds: PATIENCE_SECONDS });
    return findings.failures.size > 0 ? [await examiner.describe(findings), remedyFor(findings)] : [];
  };
  const [account, remedy] = (await Promise.all(examiners.map(judge))).flat();
  if (account)
    throw new Error([`Your pod network does not work without flannel, ${where}:`, account, remedy].join("\n").trim());
}

/** It stays, and selects no node, so that a run that is killed finds it again. */
async function stop(api: Api, live: LiveObject): Promise<void> {
  const spec = { template: { spec: { nodeSelector: { "kubestrap/flannel-retired": "yes" } } } };
  const text = JSON.stringify(merge<object>(JSON.parse(appliedText(live)), { spec }));
  await api.until("flannel to stop", async () => {
    await api.kubectl(APPLY, [], text);
    if ((await api.list(PODS)).length > 0) throw new Unmet("it has pods");
  });
}

/** The inventory deletes its objects afterwards. */
export async function retireFlannel(api: Api, job: RosterJob, dialer: Dialer): Promise<void> {
  const words = `${FLANNEL} ${SYSTEM} --ignore-not-found --show-managed-fields`;
  const [live] = job.flannelCleanups ? await api.until("the API", () => api.list(words)) : [];
  if (!live?.metadata.labels?.[OWNER.label]) return;
  api.host.say("Testing the pod network without flannel");
  const values = { skippedChecks: job.values.skippedChecks };
  const hosts = job.nodes.map(({ login, target }) => sharedHost({ login, target, values }, dialer, api.host.say));
  const first = sharedHost(job, dialer, undefined, MOST_QUESTIONS);
  try {
    try {
      await tryBypass(new Api(first), hosts.slice(0, 1), `on ${hosts[0]!.target.node} alone`);
      await tryBypass(new Api(first), hosts.slice(1), "on every node");
    } catch (error) {
      await api.until("flannel to start anew", () => api.kubectl(`delete ${PODS} --wait=false`));
      const outcome =
        "flannel goes on carrying the pods' packets. Fix your routes and run pulumi up, or turn flannel back on.";
      throw new Error(`${(error as Error).message}\n${outcome}`);
    }
    await stop(api, live);
    await atOnce(hosts, MOST_AT_ONCE, async (host) => {
      await outputOf(host.ask(["clear-flannel"]));
      for (const command of job.flannelCleanups!) await host.ask(["cleanup", ...command]);
    });
  } finally {
    for (const host of [first, ...hosts]) host.close();
  }
}
