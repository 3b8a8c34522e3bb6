import type { ClusterInput } from "../parse/cluster";
import type { Place } from "../parse/combinators";
import { identityOfObject } from "../parse/manifests";
import { ADDON_OPTIONS, type AddonName, resolveAddons } from "../resolve/addons";

const ADDON_OBJECTS: Record<AddonName, RegExp> = {
  kubeProxy: /^(ServiceAccount|ConfigMap|DaemonSet\.apps) kube-system kube-proxy$/,
  flannel: /^(ServiceAccount|ConfigMap|DaemonSet\.apps) kube-system kube-flannel$/,
  coreDns:
    /^(ServiceAccount|ConfigMap|Deployment\.apps|PodDisruptionBudget\.policy) kube-system coredns$|^Service kube-system kube-dns$/,
  networkPolicies: / kube-system kubestrap-network-policies(-secret-env)?$/,
  metricsServer: / kube-system kubestrap-metrics-server(-secret-env)?$/,
  metrics: / kube-system kubestrap-metrics$/,
};

const OWN_OBJECTS =
  /^\S+ \S+ kubestrap:|^ConfigMap kube-system kubelet-config-|^Secret kube-system (coredns|kube-flannel|kube-proxy)-secret-(files|env)$/;

/** Two definitions of one object would overwrite each other on every run. */
export function checkManifests(input: ClusterInput, root: Place): void {
  const addons = (Object.keys(resolveAddons(input)) as AddonName[]).filter((name) =>
    root.at(...ADDON_OPTIONS[name], "enabled").isSettled(),
  );
  const holders = new Map<string, string>();
  for (const [name, objects] of Object.entries(input.manifests ?? {})) {
    for (const [index, object] of objects.entries()) {
      const identity = identityOfObject(object);
      const addon = addons.find((candidate) => ADDON_OBJECTS[candidate].test(identity));
      const place = root.at("manifests", name, index);
      if (addon) place.refuse(`is part of an add-on; use ${ADDON_OPTIONS[addon].join(".")}, or turn that off`);
      else if (OWN_OBJECTS.test(identity)) place.refuse("has a name that kubestrap keeps for itself; use another");
      else if (holders.has(identity)) place.refuse(`is the same object as ${holders.get(identity)}; keep one`);
      holders.set(identity, place.path);
    }
  }
}
