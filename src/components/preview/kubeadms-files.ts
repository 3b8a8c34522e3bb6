// The preview of an adoption. State has no record of kubeadm's files, so it reads them from the hosts.
import * as pulumi from "@pulumi/pulumi";
import { parse } from "yaml";
import type { Installation } from "../../driver/kubeadm/installation";
import { announce, forNodes } from "../../protocol/announcement";
import { changesIn } from "../../protocol/changes";
import { loginOf } from "../../protocol/connection";
import { nodeRendering } from "../../protocol/plan";
import { renderFrom } from "../../renderers/feeds";
import { toYaml } from "../../renderers/format/serialize";
import { wordsFile } from "../../renderers/format/systemd";
import { filesOf } from "../../renderers/generation";
import { ETCD_FILES, KUBELET_CONFIG, KUBELET_FILES, MANIFESTS } from "../../spec/host-paths";
import { PENDING } from "../../spec/parse/combinators";
import { withoutCredentials } from "../../spec/secrets/credentials";
import { hookOf } from "../engine/hook";
import { isMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";
import type { ResolvedSpec } from "../inputs/resolved-spec";
import { diffLines, print } from "./printed-diff";

const CONTROL_PLANE = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

const BRIEF_OUTAGE =
  "The API will be away for about a minute, as no other control plane can keep etcd's quorum. Pods run on.";

const hidden = <T>(value: T): T =>
  JSON.parse(JSON.stringify(withoutCredentials(value), (_, part) => (part === PENDING ? "(secret)" : part)));

const flagsFile = (flags: Record<string, string[]>): string =>
  wordsFile(
    "FLAGS",
    hidden(
      Object.keys(flags)
        .sort()
        .flatMap((name) => flags[name]!.map((value) => `--${name}=${value}`)),
    ),
  );

/** In the form and at the paths of ours, so that only what differs shows. */
export function comparableFiles(
  { texts, kubeletFlags = {} }: Installation,
  etcdFlags: Record<string, string[]>,
): Record<string, string> {
  const documents = [KUBELET_CONFIG, ...CONTROL_PLANE.slice(1).map((name) => `${MANIFESTS}/${name}.yaml`)];
  return Object.fromEntries([
    ...documents
      .filter((path) => texts[path])
      .map((path) => [path, toYaml(hidden(parse(texts[path]!, { uniqueKeys: false })))]),
    [`${KUBELET_FILES}/flags.env`, flagsFile(kubeletFlags)],
    ...(Object.keys(etcdFlags).length > 0 ? [[`${ETCD_FILES}/flags.env`, flagsFile(etcdFlags)]] : []),
  ]);
}

async function show(settings: ResolvedSpec, names: string[], subject: pulumi.Resource): Promise<void> {
  // SSH's library would slow every other preview.
  const [{ Dialer }, { withHost }, { atOnce, MOST_AT_ONCE }, { flagsOf, readInstallation }] = await Promise.all([
    import("../../driver/dialer.js"),
    import("../../driver/host-session.js"),
    import("../../driver/lanes.js"),
    import("../../driver/kubeadm/installation.js"),
  ]);
  const [dialer, found] = [new Dialer(() => undefined, 30), new Map<string, Installation | Error>()];
  await atOnce(names, MOST_AT_ONCE, async (node) => {
    const ssh = (await peek(settings.ssh(node))).known?.value;
    const target = { cluster: "", node, address: "", identity: "", timeout: 30 };
    const host = ssh
      ? withHost({ login: loginOf(ssh), target, values: {} }, dialer, readInstallation)
      : Promise.reject(new Error("its login is not known yet"));
    found.set(node, await host.catch((error: Error) => error));
  });
  await dialer.close();
  const [open, printed] = [(await settings.input.showable).open(), new Map<string, string>()];
  for (const name of names) {
    const host = found.get(name)!;
    if (host instanceof Error)
      await pulumi.log.warn(`kubeadm's files on ${name} cannot be shown: ${host.message}`, subject);
    else if (host.isTaken) continue;
    else {
      const old = comparableFiles(host, flagsOf(host.pods.etcd));
      const plan = renderFrom(open, nodeRendering(settings.input.immediate, name));
      const next = (plan ? filesOf(plan) : [])
        .filter(({ path }) => path in old)
        .map(({ path, content }) => [path, content]);
      if (plan)
        await print(
          diffLines(name, changesIn({ files: old }, { files: Object.fromEntries(next) }), printed).map((line) =>
            /^[-+~] /.test(line) ? `${line[0]} ${name}: ${line.slice(2)}` : line,
          ),
          subject,
        );
    }
    const restarts = [...(settings.isControlPlane(name) ? CONTROL_PLANE : []), "kubelet"];
    await pulumi.log.info(forNodes([name], announce({ drains: false, restarts, reloads: [] })), subject);
    if (name === settings.shape.first && settings.shape.controlPlanes.length < 3)
      await pulumi.log.warn(BRIEF_OUTAGE, subject);
  }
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
