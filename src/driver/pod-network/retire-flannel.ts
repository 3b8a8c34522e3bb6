// Stops flannel once every node is on the user's network, and starts it again if that network cannot do without it.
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

/** With `"yes"`, it selects no node. */
function applyRetired(api: Api, live: LiveObject, retired?: "yes"): Promise<string> {
  const spec = { template: { spec: { nodeSelector: { "kubestrap/flannel-retired": retired ?? null } } } };
  const text = JSON.stringify(merge<object>(JSON.parse(appliedText(live)), { spec }), (_, value) => value ?? undefined);
  return api.until("the API", () => api.kubectl(APPLY, [], text));
}

async function stopAndJudge(api: Api, hosts: SharedHost[], live: LiveObject): Promise<void> {
  const examiners = someOf(hosts).map((host) => new NodeExaminer(api, host));
  await Promise.all(examiners.map((examiner) => examiner.record()));
  await applyRetired(api, live, "yes");
  await api.until("flannel to stop", async () => {
    if ((await api.list(`pods ${SYSTEM} --selector=k8s-app=kube-flannel`)).length > 0) throw new Unmet("it has pods");
  });
  await atOnce(hosts, MOST_AT_ONCE, (host) => outputOf(host.ask(["bypass-flannel"])));
  const verdicts = await Promise.all(examiners.map(async (examiner) => [examiner, await examiner.compare()] as const));
  const [examiner, harm] = verdicts.find(([, { failures }]) => failures.size > 0) ?? [];
  if (!harm) return;
  const lines = ["Your pod network does not work without flannel:", await examiner!.describe(harm), remedyFor(harm)];
  throw new Error(lines.join("\n").trim());
}

/** The inventory deletes its objects afterwards. */
export async function retireFlannel(api: Api, job: RosterJob, dialer: Dialer): Promise<void> {
  const words = `${FLANNEL} ${SYSTEM} --ignore-not-found --show-managed-fields`;
  const [live] = job.flannelCleanups ? await api.until("the API", () => api.list(words)) : [];
  if (!live?.metadata.labels?.[OWNER.label]) return;
  api.host.say("Stopping flannel, and testing the pod network without it");
  const values = { skippedChecks: job.values.skippedChecks };
  const hosts = job.nodes.map(({ login, target }) => sharedHost({ login, target, values }, dialer, api.host.say));
  const first = sharedHost(job, dialer, undefined, MOST_QUESTIONS);
  try {
    await stopAndJudge(new Api(first), hosts, live).catch(async ({ message }: Error) => {
      await applyRetired(api, live);
      throw new Error(
        `${message}\nflannel runs again, and carries the pods' packets between nodes. Mend your network's routes and run ` +
          "pulumi up, or turn flannel back on.",
      );
    });
    await atOnce(hosts, MOST_AT_ONCE, async (host) => {
      await outputOf(host.ask(["clear-flannel"]));
      for (const command of job.flannelCleanups!) await host.ask(["cleanup", ...command]);
    });
  } finally {
    for (const host of [first, ...hosts]) host.close();
  }
}
