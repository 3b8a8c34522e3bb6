// kubeadm's kube-proxy and CoreDNS, as arguments. They count from the commit on.
import { parse } from "yaml";
import type { AskedHost } from "../../driver/host-session";
import type { PodSpec } from "../../driver/kubeadm/installation";
import { listed } from "../../driver/kubeadm/running-cluster";
import { type LiveObject, SYSTEM } from "../../driver/kubernetes";
import { usualCorefile } from "../../renderers/objects/core-dns";
import type { Document } from "../../spec/parse/documents";
import type { NetworkSpec } from "../../spec/resolve/network";
import { otherFields, unless } from "./draft";
import { podPatchOf, type StockPod } from "./pod-patch";

interface Addon extends LiveObject {
  spec: { replicas?: number; clusterIP?: string; template: { spec: PodSpec } };
}

const LINUX = { "kubernetes.io/os": "linux" };

const KUBE_PROXY: StockPod = {
  volumes: ["kube-proxy", "xtables-lock", "lib-modules"],
  variables: ["NODE_NAME"],
  resources: {},
  placement: { nodeSelector: LINUX, tolerations: [{ operator: "Exists" }], affinity: undefined },
};

const CORE_DNS: StockPod = {
  volumes: ["config-volume"],
  resources: { limits: { memory: "170Mi" }, requests: { cpu: "100m", memory: "70Mi" } },
  placement: {
    nodeSelector: LINUX,
    tolerations: [
      { key: "CriticalAddonsOnly", operator: "Exists" },
      { effect: "NoSchedule", key: "node-role.kubernetes.io/control-plane" },
    ],
  },
};

/** For these, a zero is a choice. kubeadm spells out every other field that is unset. */
const MAY_BE_ZERO =
  /^(conntrack\.(maxPerCore|min|tcp\w+Timeout)|\w+\.masqueradeBit|iptables\.localhostNodePorts|oomScoreAdj)$/;

const isUnset = (value: unknown, path: string): boolean =>
  !MAY_BE_ZERO.test(path) && ["", "0s", "0", 0, false].includes(value as string);

function kubeProxyConfig(text = "", { podCidrs }: NetworkSpec): Document {
  const { apiVersion, kind, ...given } = parse(text) ?? {};
  const usual = {
    bindAddress: "0.0.0.0",
    clusterCIDR: podCidrs.join(),
    clientConnection: { kubeconfig: "/var/lib/kube-proxy/kubeconfig.conf" },
  };
  // With a mode, NodePorts stay open on every address.
  return { mode: "iptables", ...otherFields(given, usual, isUnset) };
}

const wordsOf = (text = ""): string => text.split(/\s+/).filter(Boolean).join(" ");

export interface Addons {
  network: Document;
  images: { kubeProxy?: string; coreDns?: string };
  obstacles: string[];
}

export async function addonsOf(host: AskedHost, network: NetworkSpec): Promise<Addons> {
  const objects = await listed<Addon>(
    host,
    `${SYSTEM} daemonset/kube-proxy configmap/kube-proxy deployment/coredns configmap/coredns service/kube-dns`,
  );
  const named = (kind: string, name: string): Addon | undefined =>
    objects.find((object) => object.kind === kind && object.metadata.name === name);
  const [proxy, dns, service] = [
    named("DaemonSet", "kube-proxy"),
    named("Deployment", "coredns"),
    named("Service", "kube-dns"),
  ];
  const { Corefile, ...otherFiles } = named("ConfigMap", "coredns")?.data ?? {};
  const isStockDns =
    dns && service?.spec.clusterIP === network.dnsServiceAddress && Object.keys(otherFiles).length === 0;
  const kubeProxy = proxy && {
    config: kubeProxyConfig(named("ConfigMap", "kube-proxy")?.data?.["config.conf"], network),
    podPatch: podPatchOf(proxy.spec.template.spec, KUBE_PROXY),
  };
  const coreDns = isStockDns && {
    config: wordsOf(Corefile) === wordsOf(usualCorefile(network.dnsDomain)) ? undefined : Corefile,
    replicas: unless(dns.spec.replicas, 2),
    podPatch: podPatchOf(dns.spec.template.spec, CORE_DNS),
  };
  const imageOf = (addon?: Addon): string | undefined => addon?.spec.template.spec.containers[0]!.image;
  const moreFlags = proxy?.spec.template.spec.containers[0]!.command?.slice(1).filter(
    (word) => !/^--(config|hostname-override)=/.test(word),
  );
  return {
    network: { kubeProxy: kubeProxy ?? { enabled: false }, coreDns: coreDns || { enabled: false } },
    images: { kubeProxy: imageOf(proxy), coreDns: isStockDns ? imageOf(dns) : undefined },
    obstacles: (moreFlags ?? []).map(
      (word) => `The DaemonSet kube-proxy has ${word.split("=")[0]}. Move that into its ConfigMap.`,
    ),
  };
}
