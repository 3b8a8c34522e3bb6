import { join } from "node:path";
import type { ClusterArgs } from "../../src";
import { merge } from "../../src/spec/resolve/merge";
import { REGISTRY } from "../addresses";
import type { Lab } from "../lab";
import { labSettings } from "../settings";
import { nodesFor, Stack } from "../stack";
import { BUILT } from "../toolchain/programs";
import type { Contender, Step } from "./contender";

export function eventLog(lab: Lab): string {
  return join(lab.directory, "events.jsonl");
}

interface Options {
  format1Library?: string;
  /** The event log that it needs costs time. */
  hasTimeline?: boolean;
}

/** Format 1's release had neither the checks nor these add-ons, and had another CoreDNS. */
function forFormat1(args: Partial<ClusterArgs>): Partial<ClusterArgs> {
  const { artifacts, rollout, network } = args;
  return {
    ...args,
    artifacts: merge(artifacts ?? {}, { images: { coreDns: `${REGISTRY}/coredns/coredns:v${BUILT.coreDns}` } }),
    metricsServer: undefined,
    rollout: { ...rollout, soakSeconds: undefined },
    network: { ...network, policies: undefined },
  };
}

/** Each cluster starts from an empty stack, so making keys and certificates is part of its time. */
export function kubestrap(lab: Lab, { format1Library, hasTimeline }: Options = {}): Contender {
  const stack = new Stack(lab, format1Library);
  let names: string[] = [];
  const log = hasTimeline ? ["--event-log", eventLog(lab)] : [];
  const logged = { env: { PULUMI_DEBUG_COMMANDS: "true" } };
  const up = async (): Promise<void> => void (await stack.run(["up", "--yes", "--skip-preview", ...log], logged));
  // kubeadm's cluster has none either.
  let args: Partial<ClusterArgs> = { metricsServer: { enabled: false } };
  const edit = async (change: Partial<ClusterArgs>): Promise<Step> => {
    args = merge(args, change);
    await stack.setConfig({ ...(format1Library ? forFormat1(args) : args), nodes: nodesFor(lab, names) });
    return up;
  };
  return {
    async prepare(version, { controlPlanes, workers }) {
      names = [...controlPlanes, ...workers].map(({ name }) => name);
      await edit(await labSettings(version));
    },
    create: up,
    planKubeletChange: (maxPods) => edit({ kubelet: { config: { maxPods } } }),
    planApiServerChange: (days) => edit({ apiServer: { flags: { "audit-log-maxage": days } } }),
    planUpgrade: async () => edit(await labSettings(lab.kubernetesVersion)),
    planNewWorker({ name }) {
      names.push(name);
      return edit({});
    },
    planReplacement(outgoing, incoming) {
      names[names.indexOf(outgoing.name)] = incoming.name;
      return edit({});
    },
    remove: async () => void (await stack.run(["destroy", "--yes", "--skip-preview"])),
    kubectl: "/var/lib/kubestrap/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf",
  };
}
