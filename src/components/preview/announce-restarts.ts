// Says in a preview what a command will interrupt, and refuses there what its host would refuse.
import * as pulumi from "@pulumi/pulumi";
import { Drain, NetworkMigration } from "../../args";
import { announce, type Announcement, ANY_SERVICE, forNodes } from "../../protocol/announcement";
import type { Receipt } from "../../protocol/ledger";
import type { Verdict } from "../../spec/transitions/verdict";
import { judgeEtcd, judgeVersions, type NodeVersions } from "../../spec/transitions/versions";
import { hookOf } from "../engine/hook";
import { isMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";
import { type ExpectedReceipt, knownEntriesOf, receiptIn } from "./applied-record";

export type Forecast = Announcement & Verdict;

/** What else decides how a node takes a change. */
export interface Circumstances {
  node?: string;
  /** Default: never. */
  drain?: pulumi.Output<Drain>;
  /** Whether a control plane is paused. */
  hasPausedPeer?: boolean;
}

const FLANNEL = "network.flannel.enabled";

const NEEDS_CONSENT =
  `${FLANNEL} moves every pod to another network, and drains each node. Put it back, or set networkMigration: ` +
  "to connected if your network takes pods' addresses from each Node's podCIDRs, or else to disconnected, " +
  "by which you accept that pods on moved and unmoved nodes cannot reach each other until all have moved.";

const DISCONNECTS = "Pods on moved and unmoved nodes may not reach each other, until all have moved.";

export function refusal(argument: string): string {
  if (argument === FLANNEL) return NEEDS_CONSENT;
  return argument.startsWith("network.")
    ? `${argument} cannot change on a running cluster. Put it back, or make a new cluster.`
    : `A node's ${argument} cannot change. Put it back, or remove the node in one pulumi up and add it in the next.`;
}

function versionsIn(receipt: Partial<Receipt>): NodeVersions | undefined {
  const controlPlane = receipt["version control-plane"];
  return controlPlane ? { controlPlane, worker: receipt["version worker"] } : undefined;
}

/** An entry that is unknown will come from a new key, certificate or resource, so it counts as changed. */
export function forecast(
  live: Receipt,
  wanted: Partial<Receipt> | undefined,
  drain: Drain = Drain.Never,
  hasPausedPeer = false,
): Forecast {
  if (!wanted) return { drains: false, restarts: [ANY_SERVICE], reloads: [], refusals: [], warnings: [] };
  const changed = (kind: string): string[] =>
    Object.keys(wanted)
      .filter((entry) => entry.startsWith(`${kind} `) && entry in live && live[entry] !== wanted[entry])
      .map((entry) => entry.slice(kind.length + 1));

  const migration = changed("fixed").includes(FLANNEL) ? wanted["consent network"] : undefined;
  const takesContainerd = changed("fixed").includes("containerd.managed") && "restart containerd" in wanted;
  const allowed = [...(migration ? [FLANNEL] : []), ...(takesContainerd ? ["containerd.managed"] : [])];
  const restarts = [...new Set([...(takesContainerd ? ["containerd"] : []), ...changed("restart"), ...changed("own")])];
  const disturbsNode = restarts.includes("kubelet") || restarts.includes("containerd");
  const [from, to] = [versionsIn(live), versionsIn(wanted)];
  const [liveEtcd, wantedEtcd] = [live["version etcd"], wanted["version etcd"]];
  const verdicts = [
    ...(from && to ? [judgeVersions(from, to, hasPausedPeer)] : []),
    ...(liveEtcd && wantedEtcd ? [judgeEtcd(liveEtcd, wantedEtcd, hasPausedPeer)] : []),
  ];
  const isNewHost = changed("host").length > 0;
  if (isNewHost) allowed.push("providerId");
  const fixed = changed("fixed").filter(
    (argument) => wanted[`fixed ${argument}`] !== undefined && !allowed.includes(argument),
  );
  const mustDrain = changed("drain").length > 0 || Boolean(migration);
  return {
    drains: drain !== Drain.Never && (mustDrain || (drain === Drain.Always && disturbsNode)),
    restarts,
    reloads: changed("reload").filter((name) => !restarts.includes(name)),
    refusals: [...fixed.map(refusal), ...verdicts.flatMap(({ refusals }) => refusals)],
    warnings: [
      ...verdicts.flatMap(({ warnings }) => warnings),
      ...(migration === NetworkMigration.Disconnected ? [DISCONNECTS] : []),
    ],
  };
}

/** Only in previews: in an update, hosts decide for themselves. Pulumi's mocks cannot register a hook. */
export function beforePreviewedUpdate(
  name: string,
  subject: pulumi.Resource,
  judge: (args: pulumi.ResourceHookArgs) => Promise<Verdict>,
): pulumi.ResourceHookBinding | undefined {
  if (!pulumi.runtime.isDryRun() || isMocked()) return undefined;
  const check = async (args: pulumi.ResourceHookArgs): Promise<void> => {
    const { refusals, warnings } = await judge(args);
    if (refusals.length > 0) throw new Error(refusals.join("\n"));
    for (const warning of warnings) await pulumi.log.warn(warning, subject);
  };
  return { beforeUpdate: [hookOf(`kubestrap:${name}`, check, { onDryRun: true })] };
}

/** `displaced` gives the stdout of a command whose place this one takes, if there is one. */
export function forecastHooks(
  name: string,
  expected: ExpectedReceipt,
  subject: pulumi.Resource,
  { node, drain, hasPausedPeer }: Circumstances = {},
  displaced?: (urn: string) => Promise<string | undefined>,
): pulumi.ResourceHookBinding | undefined {
  const hooks = beforePreviewedUpdate(name, subject, async ({ urn, oldOutputs }) => {
    const own = (await peek<string | undefined>(pulumi.output(oldOutputs?.stdout))).known?.value;
    const stdout = own ?? (displaced ? await displaced(urn) : "");
    if (stdout === undefined) return { refusals: [], warnings: [] };
    const policy = drain && ((await peek(drain)).known?.value ?? Drain.Auto);
    const found = forecast(receiptIn(stdout), await knownEntriesOf(expected), policy, hasPausedPeer);
    const message = found.refusals.length === 0 && announce(found);
    if (message) await pulumi.log.info(node ? forNodes([node], message) : message, subject);
    return found;
  });
  return hooks && displaced ? { ...hooks, beforeCreate: hooks.beforeUpdate } : hooks;
}
