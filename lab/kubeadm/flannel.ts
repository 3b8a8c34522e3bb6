// The pod network that people add to a kubeadm cluster.
import { REGISTRY } from "../addresses";
import { BUILT } from "../toolchain/programs";
import { POD_RANGE } from "./configuration";

/** flanneld under the names that upstream's manifest gives it. */
export function flannelObjects(): object[] {
  const [namespace, labels, rbac] = ["kube-flannel", { app: "flannel" }, "rbac.authorization.k8s.io"];
  const rules = [
    { apiGroups: [""], resources: ["nodes", "pods"], verbs: ["get", "list", "watch"] },
    { apiGroups: [""], resources: ["nodes/status"], verbs: ["patch"] },
  ];
  const container = {
    name: "kube-flannel",
    image: `${REGISTRY}/flannel-io/flannel:v${BUILT.flannel}`,
    command: ["/opt/bin/flanneld", "--ip-masq", "--kube-subnet-mgr"],
    env: [{ name: "NODE_NAME", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }],
    securityContext: { capabilities: { add: ["NET_ADMIN", "NET_RAW"] } },
    volumeMounts: [
      { name: "run", mountPath: "/run/flannel" },
      { name: "config", mountPath: "/etc/kube-flannel" },
    ],
  };
  const volumes = [
    { name: "run", hostPath: { path: "/run/flannel" } },
    { name: "config", configMap: { name: "kube-flannel-cfg" } },
  ];
  const spec = {
    hostNetwork: true,
    serviceAccountName: "flannel",
    tolerations: [{ operator: "Exists" }],
    containers: [container],
    volumes,
  };
  const settings = JSON.stringify({ Network: POD_RANGE, Backend: { Type: "vxlan" } });
  return [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "flannel", namespace } },
    { apiVersion: `${rbac}/v1`, kind: "ClusterRole", metadata: { name: "flannel" }, rules },
    {
      ...{ apiVersion: `${rbac}/v1`, kind: "ClusterRoleBinding", metadata: { name: "flannel" } },
      roleRef: { apiGroup: rbac, kind: "ClusterRole", name: "flannel" },
      subjects: [{ kind: "ServiceAccount", name: "flannel", namespace }],
    },
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "kube-flannel-cfg", namespace },
      data: { "net-conf.json": settings },
    },
    {
      ...{ apiVersion: "apps/v1", kind: "DaemonSet", metadata: { name: "kube-flannel-ds", namespace } },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
  ];
}

/** What flannel's own CNI plugin would hand to `bridge`. The lab cannot build that plugin. */
export function flannelNetwork(subnet: string): string {
  const ipam = { type: "host-local", ranges: [[{ subnet }]] };
  const plugins = [
    { type: "bridge", isDefaultGateway: true, hairpinMode: true, mtu: 1450, ipam },
    { type: "portmap", capabilities: { portMappings: true } },
  ];
  return JSON.stringify({ name: "cbr0", cniVersion: "0.3.1", plugins });
}
