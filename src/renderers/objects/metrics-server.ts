import type { types } from "@pulumi/kubernetes";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { withSettings } from "./addon-settings";
import * as make from "./object";
import type { KubernetesObject, ObjectFeeds } from "./object";
import { NEAR_CONTROL_PLANES } from "./placement";

/** Unlike upstream's, so that a user's own overwrites nothing but the APIService. */
export const METRICS_SERVER = "kubestrap-metrics-server";

export const METRICS_API = "v1beta1.metrics.k8s.io";

export const METRICS_SERVER_FEEDS: ObjectFeeds = {
  "metricsServer enabled": () => undefined,
  "metricsServer podPatch": () => [METRICS_SERVER],
};

const labels = { "k8s-app": METRICS_SERVER };
const PORT = 10250;
const READ = ["get", "list", "watch"];

function access(): KubernetesObject[] {
  const own = make.account(METRICS_SERVER);
  const rights = [
    { apiGroups: [""], resources: ["nodes/metrics"], verbs: ["get"] },
    { apiGroups: [""], resources: ["nodes", "pods"], verbs: READ },
  ];
  const viewer = make.clusterObject<types.input.rbac.v1.ClusterRole>(
    "kubestrap:metrics-server:view",
    {
      apiVersion: `${make.RBAC}/v1`,
      kind: "ClusterRole",
      rules: [{ apiGroups: ["metrics.k8s.io"], resources: ["nodes", "pods"], verbs: READ }],
    },
    { labels: { [`${make.RBAC}/aggregate-to-view`]: "true" } },
  );
  return [
    ...make.serviceAccount(METRICS_SERVER, rights),
    make.binding("metrics-server:delegate", "system:auth-delegator", own),
    make.systemBinding("kubestrap:metrics-server:front-proxy", "extension-apiserver-authentication-reader", own),
    viewer,
  ];
}

/** It has no priority, which would let it push a user's pod off a full node. */
function podOf(cluster: ClusterSpec): ReturnType<typeof withSettings> {
  const asking = (path: string): object => ({ httpGet: { scheme: "HTTPS", port: PORT, path }, timeoutSeconds: 5 });
  const container: types.input.core.v1.Container = {
    name: METRICS_SERVER,
    image: cluster.artifacts.images.metricsServer,
    args: [
      ...["--cert-dir=/tmp", `--secure-port=${PORT}`, "--metric-resolution=15s"],
      ...["--kubelet-preferred-address-types=InternalIP", "--kubelet-use-node-status-port"],
    ],
    resources: { requests: { cpu: "50m", memory: "100Mi" } },
    livenessProbe: { ...asking("/livez"), initialDelaySeconds: 60, failureThreshold: 5 },
    readinessProbe: { ...asking("/readyz"), periodSeconds: 2, failureThreshold: 10 },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] }, readOnlyRootFilesystem: true },
    volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
  };
  const pod = {
    // Its emptyDir has only a certificate that it makes at each start.
    metadata: { labels, annotations: { "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" } },
    spec: {
      ...NEAR_CONTROL_PLANES,
      containers: [container],
      securityContext: { runAsNonRoot: true, runAsUser: 65534, seccompProfile: { type: "RuntimeDefault" } },
      serviceAccountName: METRICS_SERVER,
      volumes: [{ name: "tmp", emptyDir: {} }],
    },
  };
  return withSettings(cluster, { name: METRICS_SERVER, addon: "metricsServer", files: {}, version: "none" }, pod);
}

export function metricsServer(cluster: ClusterSpec): KubernetesObject[] {
  const { template, objects } = podOf(cluster);
  const deployment = make.systemObject<types.input.apps.v1.Deployment>(METRICS_SERVER, {
    apiVersion: "apps/v1",
    kind: "Deployment",
    spec: { selector: { matchLabels: labels }, template },
  });
  const service = make.systemObject<types.input.core.v1.Service>(METRICS_SERVER, {
    apiVersion: "v1",
    kind: "Service",
    spec: { selector: labels, ports: [{ name: "https", port: 443, protocol: "TCP", targetPort: PORT }] },
  });
  const api = make.clusterObject<types.input.apiregistration.v1.APIService>(METRICS_API, {
    apiVersion: "apiregistration.k8s.io/v1",
    kind: "APIService",
    spec: {
      ...{ group: "metrics.k8s.io", version: "v1beta1", groupPriorityMinimum: 100, versionPriority: 100 },
      service: { namespace: make.NAMESPACE, name: METRICS_SERVER },
      insecureSkipTLSVerify: true,
    },
  });
  return [...access(), ...objects, service, deployment, api];
}
