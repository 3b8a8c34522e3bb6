import { type KubernetesObject, rightsOf } from "./object";

/** A node waits for a controller-manager to lead before it drains itself. */
const CONTROLLERS_LEASE = {
  apiGroups: ["coordination.k8s.io"],
  resources: ["leases"],
  resourceNames: ["kube-controller-manager"],
  verbs: ["get"],
};

/**
 * Lets nodes read our ConfigMaps: the pools', and those that the add-ons' pods mount. The node authorizer allows the
 * latter too, but a kubelet often asks before it has seen the pod, and then starts the pod two seconds late.
 */
export function nodeReads(objects: KubernetesObject[], role = "kubestrap:node-reads"): KubernetesObject[] {
  const names = objects.filter(({ kind }) => kind === "ConfigMap").map(({ metadata }) => metadata.name);
  const rule = {
    apiGroups: [""],
    resources: ["configmaps"],
    resourceNames: ["kube-root-ca.crt", ...names],
    verbs: ["get", "list", "watch"],
  };
  return rightsOf("system:nodes", role, [rule, CONTROLLERS_LEASE]);
}
