import type { types } from "@pulumi/kubernetes";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { shortHash } from "../format/hashes";
import { withSettings } from "./addon-settings";
import { type KubernetesObject, type ObjectFeeds, serviceAccount, systemObject } from "./object";
import { NEAR_CONTROL_PLANES } from "./placement";

export const CORE_DNS_FEEDS: ObjectFeeds = { "network coreDns config|podPatch|replicas": () => ["coredns"] };

// The name and label that other tools look for.
const labels = { "k8s-app": "kube-dns" };

const PORTS = [
  { name: "dns", port: 53, protocol: "UDP" },
  { name: "dns-tcp", port: 53, protocol: "TCP" },
  { name: "metrics", port: 9153, protocol: "TCP" },
];

export function usualCorefile(domain: string): string {
  return `.:53 {
  errors
  health {
    lameduck 5s
  }
  ready
  kubernetes ${domain} in-addr.arpa ip6.arpa {
    pods insecure
    fallthrough in-addr.arpa ip6.arpa
    ttl 30
  }
  prometheus :9153
  forward . /etc/resolv.conf {
    max_concurrent 1000
  }
  cache 30 {
    disable success ${domain}
    disable denial ${domain}
  }
  loop
  reload
  loadbalance
}
`;
}

/** All but the pods. The Service comes early, so that no other takes its address. */
export function coreDnsSetup(cluster: ClusterSpec): KubernetesObject[] {
  const rights = [
    { apiGroups: [""], resources: ["endpoints", "namespaces", "pods", "services"], verbs: ["list", "watch"] },
    { apiGroups: ["discovery.k8s.io"], resources: ["endpointslices"], verbs: ["list", "watch"] },
  ];
  const service = systemObject<types.input.core.v1.Service>(
    "kube-dns",
    {
      apiVersion: "v1",
      kind: "Service",
      spec: { clusterIP: cluster.network.dnsServiceAddress, selector: labels, ports: PORTS },
    },
    { labels: { ...labels, "kubernetes.io/cluster-service": "true", "kubernetes.io/name": "CoreDNS" } },
  );
  // Pools drain side by side, and would otherwise take every replica at once.
  const budget = systemObject<types.input.policy.v1.PodDisruptionBudget>("coredns", {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    spec: { maxUnavailable: 1, selector: { matchLabels: labels }, unhealthyPodEvictionPolicy: "AlwaysAllow" },
  });
  return [...serviceAccount("coredns", rights), ...podOf(cluster).objects, service, budget];
}

function podOf(cluster: ClusterSpec): ReturnType<typeof withSettings> {
  const ready = { path: "/ready", port: 8181 };
  const container: types.input.core.v1.Container = {
    name: "coredns",
    image: cluster.artifacts.images.coreDns,
    args: ["-conf", "/etc/coredns/Corefile"],
    ports: PORTS.map(({ port, ...rest }) => ({ ...rest, containerPort: port })),
    resources: { limits: { memory: "170Mi" }, requests: { cpu: "100m", memory: "70Mi" } },
    livenessProbe: {
      httpGet: { path: "/health", port: 8080 },
      initialDelaySeconds: 60,
      timeoutSeconds: 5,
      failureThreshold: 5,
    },
    readinessProbe: { httpGet: ready, periodSeconds: 1, timeoutSeconds: 5 },
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] },
      readOnlyRootFilesystem: true,
    },
    volumeMounts: [{ name: "files", mountPath: "/etc/coredns", readOnly: true }],
  };
  // Unlike anti-affinity, this lets both replicas run in a cluster of one node.
  const spread = {
    labelSelector: { matchLabels: labels },
    matchLabelKeys: ["pod-template-hash"],
    maxSkew: 1,
    nodeTaintsPolicy: "Honor",
    topologyKey: "kubernetes.io/hostname",
    whenUnsatisfiable: "DoNotSchedule",
  };
  const pod = {
    metadata: { labels },
    spec: {
      ...NEAR_CONTROL_PLANES,
      containers: [container],
      dnsPolicy: "Default",
      priorityClassName: "system-cluster-critical",
      securityContext: { seccompProfile: { type: "RuntimeDefault" } },
      serviceAccountName: "coredns",
      topologySpreadConstraints: [spread],
    },
  };
  const Corefile = cluster.addons.coreDns?.config ?? usualCorefile(cluster.network.dnsDomain);
  return withSettings(
    cluster,
    { name: "coredns", addon: "coreDns", files: { Corefile }, version: shortHash(Corefile) },
    pod,
  );
}

export function coreDnsDeployment(cluster: ClusterSpec): KubernetesObject {
  const deployment = {
    replicas: cluster.addons.coreDns!.replicas ?? 2,
    selector: { matchLabels: labels },
    strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } },
    template: podOf(cluster).template,
  };
  return systemObject<types.input.apps.v1.Deployment>(
    "coredns",
    { apiVersion: "apps/v1", kind: "Deployment", spec: deployment },
    { labels },
  );
}
