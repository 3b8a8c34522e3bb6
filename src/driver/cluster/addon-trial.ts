// Changes the add-ons of a running cluster: each in one place first, then everywhere, and back again if that does harm.
import type { Document } from "../../protocol/cluster-work";
import { isWorkload, nameOf } from "../../renderers/objects";
import { type Api, ifUnmet, type Nodes } from "../api";
import { type Check, examine, type Findings } from "../gate/examination";
import { NodeExaminer, RECOVERY_SECONDS, remedyFor } from "../gate/node-examiner";
import { assertWorkloadReady, shortfallOf, type Workload } from "../gate/workloads";
import { type LiveObject, readinessOf } from "../kubernetes";
import { type Addon, AddonCanary, clearTrials, settingsOf, undoAbandonedTrials } from "./addon-canary";
import { refuseAbandonedNodes } from "./addon-placement";
import { describeAddon, describePod } from "./addons";
import { apply, dryRun } from "./apply";
import { find } from "./origins";
import { Snapshot } from "./snapshot";

interface Change {
  wanted: Document;
  live: Addon;
}

/** Other annotations only restart its pods. */
function essenceOf({ spec: { template } }: Addon): string {
  return JSON.stringify([
    template.spec,
    template.metadata.labels,
    template.metadata.annotations?.["kubestrap/files-version"],
  ]);
}

const rulesOf = ({ spec }: Addon): string | undefined => spec.template.metadata.labels?.["kubestrap/rules"];

/** Its second copy has been tried by now. kubeadm's has none of our annotations, and keeps its mode. */
const isHandover = (live: Addon, next: Addon): boolean =>
  rulesOf(next) === "iptables" &&
  live.spec.template.metadata.annotations?.["kubestrap/files-version"] !== undefined &&
  !/^(iptables|ipvs)$/.test(rulesOf(live) ?? "");

/** flannel comes last, as its canary may be cut off. */
async function findChanges(api: Api, documents: Document[], nodes: Nodes): Promise<Change[]> {
  const workloads = documents.filter(isWorkload);
  let [running] = await find(api, workloads);
  if (await undoAbandonedTrials(api, running)) [running] = await find(api, workloads);
  const named = <T extends LiveObject | Document>(some: T[], { metadata }: LiveObject): T =>
    some.find((each) => each.metadata.name === metadata.name)!;
  const wanted = running.map((live) => named(workloads, live));
  const next = wanted.length > 0 ? await dryRun<Addon>(api, "the add-ons", wanted) : [];
  for (const live of running as Addon[]) refuseAbandonedNodes(live, named(next, live), nodes);
  return (running as Addon[])
    .filter((live) => essenceOf(live) !== essenceOf(named(next, live)) && !isHandover(live, named(next, live)))
    .map((live) => ({ live, wanted: named(wanted, live) }))
    .sort(
      (first, second) =>
        +(first.live.metadata.name === "kube-flannel") - +(second.live.metadata.name === "kube-flannel"),
    );
}

/** Nodes that differ in these cannot exchange packets. */
function tunnelOf(objects: Pick<LiveObject, "kind" | "data">[]): string {
  const holder = objects.find(({ data }) => data?.["net-conf.json"]);
  const text = Buffer.from(
    holder?.data?.["net-conf.json"] ?? "",
    holder?.kind === "Secret" ? "base64" : "utf8",
  ).toString();
  return (
    text
      .match(/"(Type|Port|VNI|GBP|DirectRouting|ListenPort|ListenPortV6|PSK|Mode)": ?[^,}\n]+/gi)
      ?.sort()
      .join() ?? ""
  );
}

class AddonTrial {
  private readonly examiner: NodeExaminer;
  private readonly node: string;

  constructor(
    private readonly api: Api,
    private readonly documents: Document[],
    private readonly before: Snapshot,
    private readonly nodes: Nodes,
  ) {
    this.examiner = new NodeExaminer(api, api.host);
    this.node = api.host.target.node;
  }

  async run(changes: Change[], applyAll: () => Promise<void>): Promise<void> {
    const { failures } = await this.examiner.record();
    try {
      const hasNetwork = !(["ready", "new-pod", "dns", "services"] as const).some((name) => failures.has(name));
      for (const change of changes)
        if (hasNetwork || change.live.kind === "DaemonSet") await this.tryInOnePlace(change);
      await applyAll();
      await clearTrials(this.api);
      for (const change of changes) await this.awaitEverywhere(change);
      await this.refuse(
        `The change of ${changes.map(({ live }) => live.metadata.name).join(" and ")}, on every node,`,
        await this.examiner.compare(),
      );
    } catch (error) {
      throw new Error([(error as Error).message, ...(await this.undo(changes))].join("\n"));
    }
  }

  private async tryInOnePlace({ wanted, live }: Change): Promise<void> {
    const { api, documents } = this;
    const { name } = live.metadata;
    const [canary, isDaemonSet] = [new AddonCanary(api, wanted), live.kind === "DaemonSet"];
    if (isDaemonSet && !(await canary.pods()).some((pod) => readinessOf(pod) === "True")) return;
    api.host.say(`Trying the new ${name} ${isDaemonSet ? `on ${this.node}` : "in a pod of its own"}`);
    await canary.start(live, documents);
    const subject = `The change of ${name}, ${isDaemonSet ? `on ${this.node} alone` : "in a pod that served nobody"},`;
    const started = await examine([canary.check], { seconds: api.timeout });
    const log = (): Promise<string> | string => (canary.pod ? describePod(api, `pod/${canary.pod.metadata.name}`) : "");
    await this.refuse(subject, started, log);
    const settings = settingsOf(name, documents).map(({ rest }) => JSON.parse(rest));
    if (started.passed.size === 0 || (name === "kube-flannel" && tunnelOf(settings) !== tunnelOf(this.before.objects)))
      return;
    await this.refuse(
      subject,
      await this.examiner.compare({ dnsServer: name === "coredns" ? canary.pod!.status.podIP : undefined }),
      log,
    );
  }

  /** One that was not ready may need this run's change of a worker, so that is left to `roster`. */
  private rolloutCheck({ wanted, live }: Change): Check[] {
    const down = [...this.nodes.values()].filter((node) => readinessOf(node) !== "True").length;
    const run = async (): Promise<void> => {
      const [now] = (await find(this.api, [wanted]))[0] as Workload[];
      await assertWorkloadReady(this.api, now ?? live, this.nodes, this.before.takenAt);
    };
    return shortfallOf(live, down) ? [] : [{ name: "add-ons", run }];
  }

  private async awaitEverywhere(change: Change): Promise<void> {
    const [{ api }, addon] = [this, nameOf(change.live)];
    api.host.say(`Waiting up to ${api.timeout} s for ${addon}`);
    const findings = await examine(this.rolloutCheck(change), { seconds: api.timeout });
    await this.refuse(`The change of ${change.live.metadata.name}, as it spread,`, findings, () =>
      describeAddon(api, addon),
    );
  }

  private async refuse(subject: string, findings: Findings, log = (): Promise<string> | string => ""): Promise<void> {
    if (findings.failures.size === 0) return;
    const lines = [`${subject} did harm:`, await this.examiner.describe(findings), await log(), remedyFor(findings)];
    throw new Error(lines.filter(Boolean).join("\n"));
  }

  private async undo(changes: Change[]): Promise<string[]> {
    const done = await this.before.restore();
    await clearTrials(this.api).catch(ifUnmet(undefined));
    for (const change of changes)
      await examine(this.rolloutCheck(change), { seconds: RECOVERY_SECONDS, isUndone: true });
    return [
      ...done,
      ...(await this.examiner.afterUndo()),
      "No node keeps the add-ons' change. Correct or revert it, and run pulumi up.",
    ];
  }
}

/** Applies `objects`, and with them those of `lateObjects` that run and change. */
export async function applyOnTrial(
  api: Api,
  objects: Document[],
  nodes: Nodes,
  lateObjects: Document[] = [],
): Promise<void> {
  const documents = [...objects, ...lateObjects];
  const changes = await findChanges(api, documents, nodes);
  const late = changes.map(({ wanted }) => wanted).filter((wanted) => lateObjects.includes(wanted));
  const applyAll = (): Promise<void> => apply(api, "the cluster's objects", [...objects, ...late]);
  if (changes.length === 0) return applyAll();
  const affected = changes.flatMap(({ wanted }) => [...settingsOf(wanted.metadata.name, documents), wanted]);
  await new AddonTrial(api, documents, await Snapshot.of(api, affected), nodes).run(changes, applyAll);
}
