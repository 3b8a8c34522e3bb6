import type { ClusterSpec } from "../../spec/resolve";
import { accessRules } from "./access";
import { coreDnsDeployment, coreDnsSetup } from "./core-dns";
import { flannel } from "./flannel";
import { kubeProxy } from "./kube-proxy";
import type { KubernetesObject } from "./object";

export interface ClusterObjects {
  /** Applied once the control planes run, before any worker joins. */
  early: KubernetesObject[];
  /** Applied once pods can reach Services. */
  late: KubernetesObject[];
}

export function renderObjects(cluster: ClusterSpec): ClusterObjects {
  return {
    early: [...accessRules(), ...kubeProxy(cluster), ...flannel(cluster), ...coreDnsSetup(cluster)],
    late: [coreDnsDeployment(cluster)],
  };
}

/** As kubectl names it. */
export function nameOf({ kind, metadata }: KubernetesObject): string {
  return `${kind.toLowerCase()}/${metadata.name}`;
}

export function workloadsIn(objects: KubernetesObject[]): string[] {
  return objects.filter(({ kind }) => kind === "DaemonSet" || kind === "Deployment").map(nameOf);
}
