import type { ClusterInput } from "../parse/cluster";
import { type Document, valueAt } from "../parse/documents";
import { type AddonSecrets, addonSecrets } from "../secrets/uses";

/** Where each add-on is in the arguments. */
export const ADDON_OPTIONS = {
  kubeProxy: ["network", "kubeProxy"],
  flannel: ["network", "flannel"],
  coreDns: ["network", "coreDns"],
  networkPolicies: ["network", "policies"],
  metricsServer: ["metricsServer"],
  metrics: ["metrics"],
};

export type AddonName = keyof typeof ADDON_OPTIONS;

type NetworkInput = NonNullable<ClusterInput["network"]>;

type OwnSettings<K> = K extends keyof NetworkInput ? NetworkInput[K] : unknown;

/** An add-on that is turned off is absent. */
export type Addons = { [K in AddonName]?: OwnSettings<K> & { podPatch?: Document; secrets?: AddonSecrets } };

export function resolveAddons(input: ClusterInput): Addons {
  const isOn = (name: AddonName): boolean =>
    Boolean(valueAt(input, ...ADDON_OPTIONS[name], "enabled") ?? name !== "metrics") &&
    (name !== "networkPolicies" || isOn("flannel"));
  const entries = (Object.keys(ADDON_OPTIONS) as AddonName[]).filter(isOn).map((name) => {
    const option = ADDON_OPTIONS[name];
    return [name, { ...(valueAt(input, ...option) as object), secrets: addonSecrets(input, option) }];
  });
  return Object.fromEntries(entries);
}
