import type { types } from "@pulumi/kubernetes";
import type { Feeds } from "../feeds";

type Metadata = types.input.meta.v1.ObjectMeta;
type Rule = types.input.rbac.v1.PolicyRule;
type Subject = types.input.rbac.v1.Subject;

export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string> };
}

/** Marks what this component made, and may therefore remove. */
export const OWNER = { label: "kubestrap/owner", value: "cluster" };

export const NAMESPACE = "kube-system";
export const RBAC = "rbac.authorization.k8s.io";

/** `T` is the object's type in `@pulumi/kubernetes`. */
export function clusterObject<T extends { apiVersion?: unknown; kind?: unknown; metadata?: unknown }>(
  name: string,
  body: T & { apiVersion: string; kind: string },
  metadata: Omit<Metadata, "labels" | "namespace"> & Partial<KubernetesObject["metadata"]> = {},
): KubernetesObject {
  return { ...body, metadata: { ...metadata, name, labels: { ...metadata.labels, [OWNER.label]: OWNER.value } } };
}

export const systemObject: typeof clusterObject = (name, body, metadata) =>
  clusterObject(name, body, { ...metadata, namespace: NAMESPACE });

/** For a NodePool's objects. */
export function ownedBy(owner: string, object: KubernetesObject): KubernetesObject {
  return { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, [OWNER.label]: owner } } };
}

export function systemBinding(name: string, role: string, subject: Subject): KubernetesObject {
  return systemObject<types.input.rbac.v1.RoleBinding>(name, {
    apiVersion: `${RBAC}/v1`,
    kind: "RoleBinding",
    roleRef: { apiGroup: RBAC, kind: "Role", name: role },
    subjects: [subject],
  });
}

/** Gives a group these rights in kube-system. */
export function rightsOf(groupName: string, name: string, rules: Rule[]): KubernetesObject[] {
  return [
    systemObject<types.input.rbac.v1.Role>(name, { apiVersion: `${RBAC}/v1`, kind: "Role", rules }),
    systemBinding(name, name, group(groupName)),
  ];
}

export function group(name: string): Subject {
  return { apiGroup: RBAC, kind: "Group", name };
}

export function user(name: string): Subject {
  return { apiGroup: RBAC, kind: "User", name };
}

export function binding(name: string, role: string, subject: Subject): KubernetesObject {
  return clusterObject<types.input.rbac.v1.ClusterRoleBinding>(`kubestrap:${name}`, {
    apiVersion: `${RBAC}/v1`,
    kind: "ClusterRoleBinding",
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
    subjects: [subject],
  });
}

export function clusterRole(name: string, rules: Rule[]): KubernetesObject {
  return clusterObject<types.input.rbac.v1.ClusterRole>(name, { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", rules });
}

export function account(name: string): Subject {
  return { kind: "ServiceAccount", name, namespace: NAMESPACE };
}

/** A service account, with a built-in role, with rules of its own, or with no rights. */
export function serviceAccount(name: string, rights?: string | Rule[]): KubernetesObject[] {
  const own = systemObject<types.input.core.v1.ServiceAccount>(name, { apiVersion: "v1", kind: "ServiceAccount" });
  if (!rights) return [own];
  const short = name.replace(/^kubestrap-/, "");
  const role = typeof rights === "string" ? rights : `kubestrap:${short}`;
  const ownRole = typeof rights === "string" ? [] : [clusterRole(role, rights)];
  return [own, ...ownRole, binding(short, role, account(name))];
}

export function configMap(
  name: string,
  data: Record<string, string>,
  annotations?: Record<string, string>,
): KubernetesObject {
  return systemObject<types.input.core.v1.ConfigMap>(
    name,
    { apiVersion: "v1", kind: "ConfigMap", data },
    { annotations },
  );
}

/** Each gives how the names of the objects that it may change begin. */
export type ObjectFeeds = Feeds<string[]>;
