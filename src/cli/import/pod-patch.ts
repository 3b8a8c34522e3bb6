// What someone has added to one of kubeadm's pods, as a `podPatch`.
import type { PodSpec } from "../../driver/kubeadm/installation";
import type { Document } from "../../spec/parse/documents";
import { pruned, unless, unlessEmpty } from "./draft";

export interface StockPod {
  /** Those that ours has in another form, or has no use for. */
  volumes: string[];
  variables?: string[];
  resources: Document;
  /** Fields of the pod's spec that are carried over if they differ. */
  placement?: Document;
}

export function podPatchOf(pod: PodSpec, stock: StockPod): Document | undefined {
  const [{ name, env = [], resources = {}, volumeMounts = [] }, ...others] = pod.containers as [
    PodSpec["containers"][0],
  ];
  const isAdded = (volume: { name: string }): boolean => !stock.volumes.includes(volume.name);
  const own = pruned({
    env: unlessEmpty(env.filter((variable) => !stock.variables?.includes(variable.name))),
    resources: unless(resources, stock.resources),
    volumeMounts: unlessEmpty(volumeMounts.filter(isAdded)),
  });
  const placement = Object.entries(stock.placement ?? {}).map(([field, usual]) => [field, unless(pod[field], usual)]);
  return pruned({
    spec: {
      ...Object.fromEntries(placement),
      containers: unlessEmpty([...(own ? [{ name, ...own }] : []), ...others]),
      initContainers: pod.initContainers,
      hostAliases: pod.hostAliases,
      imagePullSecrets: pod.imagePullSecrets,
      volumes: unlessEmpty((pod.volumes ?? []).filter(isAdded)),
    },
  });
}
