// The add-ons that a cluster works without. `roster` brings each in on its own, and can take it out again.
import type { AddonName } from "../../spec/resolve/addons";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { METRICS_FEEDS, METRICS_PROXY, metricsProxy } from "./metrics";
import { METRICS_SERVER_FEEDS, metricsServer } from "./metrics-server";
import { networkPolicies, POLICY_AGENT, POLICY_FEEDS } from "./network-policies";
import { type KubernetesObject, rightsOf } from "./object";

const RENDERERS = { networkPolicies, metricsServer, metrics: metricsProxy };

export const EXTRA_FEEDS = [POLICY_FEEDS, METRICS_SERVER_FEEDS, METRICS_FEEDS];

export const ADDON_LABEL = "kubestrap/add-on";

export function extraAddonOf({ metadata }: KubernetesObject): AddonName | undefined {
  return metadata.labels?.[ADDON_LABEL] as AddonName | undefined;
}

export function extraAddons(cluster: ClusterSpec): KubernetesObject[] {
  return Object.entries(RENDERERS).flatMap(([name, render]) =>
    (cluster.addons[name as AddonName] ? render(cluster) : []).map((object) => ({
      ...object,
      metadata: { ...object.metadata, labels: { ...object.metadata.labels, [ADDON_LABEL]: name } },
    })),
  );
}

/** A host clears up after these, once it sees that they have gone. */
export function addonReads(): KubernetesObject[] {
  return rightsOf("system:nodes", "kubestrap:add-on-reads", [
    { apiGroups: ["apps"], resources: ["daemonsets"], resourceNames: [METRICS_PROXY, POLICY_AGENT], verbs: ["get"] },
  ]);
}
