// The second copies that move add-ons from nftables to iptables. `src/driver/cluster/handover.ts` says why, and when.
import { familyOf } from "../../spec/addresses";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { merge } from "../../spec/resolve/merge";
import { patchPod } from "../format/pod-patch";
import { flannelAgent } from "./flannel";
import { kubeProxyAgent } from "./kube-proxy";
import { type NodeAgent, nodeAgent } from "./node-agent";
import type { KubernetesObject } from "./object";

export const HANDOVER_LABEL = "kubestrap/handover";

/** The first has the usual ports. */
const OTHER_PORTS = {
  healthzBindAddress: "127.0.0.1:10246",
  metricsBindAddress: "127.0.0.1:10247",
  bindAddressHardFail: false,
};

/** Each is there once its add-on has written its rules. */
const NAT_CHAINS: Record<string, string> = {
  "kube-proxy": "KUBE-MARK-MASQ",
  "kube-flannel": "FLANNEL-POSTRTG",
};

function agentsOnIptables(cluster: ClusterSpec): NodeAgent[] {
  const { kubeProxy, flannel } = cluster.addons;
  const agents = [
    ...(kubeProxy ? [kubeProxyAgent(cluster, OTHER_PORTS)] : []),
    ...(flannel ? [flannelAgent(cluster)] : []),
  ];
  return agents.filter(({ rules }) => rules === "iptables");
}

const iptablesFor = (range: string): string => (familyOf(range) === "IPv4" ? "iptables" : "ip6tables");

/**
 * A flannel that starts empties the chain which it shares with its copy, and only then fills it. So the copy keeps a rule
 * of its own, for a while after the last flannel has counted as ready.
 */
function masquerading({ network }: ClusterSpec): object {
  const script = (commandOf: (rule: (action: string) => string) => string): string[] =>
    network.podCidrs.map((range) =>
      commandOf(
        (action) =>
          `${iptablesFor(range)} -w -t nat ${action} POSTROUTING -s ${range} ! -d ${range} -m comment --comment kubestrap-handover -j MASQUERADE`,
      ),
    );
  const running = (lines: string[]): object => ({ exec: { command: ["/bin/sh", "-c", lines.join("\n")] } });
  return {
    postStart: running(script((rule) => `${rule("-C")} || ${rule("-A")} || exit`)),
    preStop: running(["sleep 10", ...script((rule) => rule("-D"))]),
  };
}

function handover(cluster: ClusterSpec, agent: NodeAgent): KubernetesObject[] {
  const iptables = iptablesFor(cluster.network.podCidrs[0]!);
  const container = {
    name: agent.name,
    // It must take no room, and no port, from what runs.
    ...{ resources: null, ports: null, startupProbe: null, livenessProbe: null },
    readinessProbe: {
      ...{ httpGet: null, tcpSocket: null, periodSeconds: 2, timeoutSeconds: 10 },
      exec: { command: [iptables, "-w", "-t", "nat", "-S", NAT_CHAINS[agent.name]] },
    },
    ...(agent.addon === "flannel" && { lifecycle: masquerading(cluster) }),
    volumeMounts: [{ name: "no-nft", mountPath: "/usr/sbin/nft" }],
  };
  const patch = { spec: { containers: [container], volumes: [{ name: "no-nft", hostPath: { path: "/dev/null" } }] } };
  return nodeAgent(cluster, agent, `${agent.name}-handover`).map((object) => {
    const { spec } = object as { spec?: { template: object } };
    const changed = spec && { ...spec, template: patchPod(spec.template, patch, cluster.minor) };
    const labelled = merge<object>(object, { metadata: { labels: { [HANDOVER_LABEL]: agent.name } } });
    return { ...(labelled as KubernetesObject), spec: changed };
  });
}

export function iptablesAddons(cluster: ClusterSpec): string[] {
  return agentsOnIptables(cluster).map(({ name }) => name);
}

export function handovers(cluster: ClusterSpec): KubernetesObject[] {
  return agentsOnIptables(cluster).flatMap((agent) => handover(cluster, agent));
}
