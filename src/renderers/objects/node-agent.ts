import type { types } from "@pulumi/kubernetes";
import { API_PORT } from "../../spec/addresses";
import type { AddonName } from "../../spec/resolve/addons";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { shortHash } from "../format/hashes";
import { toJson } from "../format/serialize";
import { withSettings } from "./addon-settings";
import { type KubernetesObject, systemObject } from "./object";

type Container = types.input.core.v1.Container;

export function fieldVariable(name: string, fieldPath: string): types.input.core.v1.EnvVar {
  return { name, valueFrom: { fieldRef: { fieldPath } } };
}

export interface NodeAgent {
  name: string;
  addon: AddonName;
  /** How it programs the kernel, such as `iptables`. */
  rules?: string;
  /** Mounted at `/etc/<name>`. A change restarts the pods. */
  files: Record<string, string>;
  /** Host paths by volume name, mounted in the same place. */
  hostPaths: Record<string, { path: string; type?: string; readOnly?: boolean }>;
  container: Omit<Container, "name">;
  /** Runs beside it, and sees its processes. */
  companion?: Container;
}

/** A DaemonSet on every node's own network, and what it reads. With `objectName`, a second one beside the first. */
export function nodeAgent(
  cluster: ClusterSpec,
  { name, addon, rules, files, hostPaths, container, companion }: NodeAgent,
  objectName = name,
): KubernetesObject[] {
  const labels = { "k8s-app": objectName };
  const mounted = Object.entries(hostPaths);
  const volumeMounts = [
    ...(Object.keys(files).length > 0 ? [{ name: "files", mountPath: `/etc/${name}`, readOnly: true }] : []),
    ...mounted.map(([volume, { path, readOnly }]) => ({ name: volume, mountPath: path, readOnly })),
  ];
  const pod = {
    metadata: { labels: { ...labels, "kubestrap/rules": rules } },
    spec: {
      containers: [{ ...container, name, volumeMounts }, ...(companion ? [companion] : [])],
      hostNetwork: true,
      nodeSelector: { "kubernetes.io/os": "linux" },
      priorityClassName: "system-node-critical",
      serviceAccountName: name,
      shareProcessNamespace: companion && true,
      tolerations: [{ operator: "Exists" }],
      volumes: mounted.map(([volume, { path, type }]) => ({ name: volume, hostPath: { path, type } })),
    },
  };
  const { template, objects } = withSettings(
    cluster,
    { name: objectName, addon, files, version: shortHash(toJson(files)) },
    pod,
  );
  const daemonSet = systemObject<types.input.apps.v1.DaemonSet>(objectName, {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    spec: {
      selector: { matchLabels: labels },
      updateStrategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: "10%" } },
      template,
    },
  });
  return [...objects, daemonSet];
}

export const XTABLES_LOCK = { "xtables-lock": { path: "/run/xtables.lock", type: "FileOrCreate" } };

/** The node's own way to the API works before kube-proxy does. */
export const LOCAL_API_VARIABLES = [
  { name: "KUBERNETES_SERVICE_HOST", value: "127.0.0.1" },
  { name: "KUBERNETES_SERVICE_PORT", value: String(API_PORT) },
];

export const POD_CREDENTIALS = "/var/run/secrets/kubernetes.io/serviceaccount";
