// The preview of an adoption. State has no record of kubeadm's files, so it reads them from the hosts.
import * as pulumi from "@pulumi/pulumi";
import { announce, forNodes } from "../../protocol/announcement";
import { type Change, changesIn } from "../../protocol/changes";
import { type Login, loginOf } from "../../protocol/connection";
import { nodeRendering } from "../../protocol/plan";
import { renderFrom } from "../../renderers/feeds";
import { filesOf } from "../../renderers/generation";
import type { ClusterInput } from "../../spec/parse/cluster";
import { hookOf } from "../engine/hook";
import { isMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";
import type { ResolvedSpec } from "../inputs/resolved-spec";
import { diffLines, print } from "./printed-diff";
import type { Texts } from "./redact";

const CONTROL_PLANE = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

const BRIEF_OUTAGE =
  "The API will be away for about a minute, as no other control plane can keep etcd's quorum. Pods run on.";

/** `open` is the arguments without their secrets. A line that only those make is left out of both sides. */
export function changesFromKubeadm(name: string, old: Texts, known: ClusterInput, open: ClusterInput): Change[] {
  const [whole, shown] = [known, open].map((input): Texts => {
    const plan = renderFrom(input, nodeRendering(known, name));
    const files = (plan ? filesOf(plan) : []).filter(({ path }) => path in old);
    return Object.fromEntries(files.map(({ path, content }) => [path, content as string]));
  }) as [Texts, Texts];
  const withoutSecrets = (path: string): [string, string] => {
    const [all, readable] = [whole[path]!.split("\n"), shown[path]!.split("\n")];
    const lines = old[path]!.split("\n").filter((line) => readable.includes(line) || !all.includes(line));
    return [path, lines.join("\n")];
  };
  const changes = changesIn({ files: Object.fromEntries(Object.keys(shown).map(withoutSecrets)) }, { files: shown });
  return changes.map((change) => ({ ...change, subject: `${name}: ${change.subject}` }));
}

async function loginsOf(settings: ResolvedSpec, names: string[]): Promise<[string, Login][]> {
  const all = await Promise.all(names.map((name) => peek(settings.ssh(name))));
  return all.flatMap(({ known }, index): [string, Login][] => (known ? [[names[index]!, loginOf(known.value)]] : []));
}

async function show(settings: ResolvedSpec, names: string[], subject: pulumi.Resource): Promise<void> {
  // SSH's library would slow every other preview.
  const { readFormerFiles } = await import("../../driver/kubeadm/former-files.js");
  const found = await readFormerFiles(await loginsOf(settings, names));
  const showable = await settings.input.showable;
  const [open, printed] = [showable.open(), new Map<string, string>()];
  for (const name of names.filter((each) => found.has(each))) {
    const old = found.get(name)!;
    if (old instanceof Error)
      await pulumi.log.warn(`kubeadm's files on ${name} cannot be shown: ${old.message}`, subject);
    else await print(diffLines("this cluster", changesFromKubeadm(name, old, showable.known, open), printed), subject);
    const restarts = [...(settings.isControlPlane(name) ? CONTROL_PLANE : []), "kubelet"];
    await pulumi.log.info(forNodes([name], announce({ drains: false, restarts, reloads: [] })), subject);
  }
  const { controlPlanes } = settings.shape;
  if (controlPlanes.length < 3 && controlPlanes.some((name) => found.has(name)))
    await pulumi.log.warn(BRIEF_OUTAGE, subject);
}

export function showKubeadmsFiles(
  name: string,
  settings: ResolvedSpec,
  nodes: string[],
  subject: pulumi.Resource,
): pulumi.ResourceHookBinding | undefined {
  if (!pulumi.runtime.isDryRun() || isMocked()) return undefined;
  const hook = hookOf(`kubestrap:${name}`, () => show(settings, nodes, subject), { onDryRun: true });
  return { beforeCreate: [hook], beforeUpdate: [hook] };
}
