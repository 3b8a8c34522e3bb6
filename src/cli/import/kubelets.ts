// The kubelets' settings: those that all nodes share, and each node's own.
import { isDeepStrictEqual } from "node:util";
import type { Installation } from "../../driver/kubeadm/installation";
import { RESERVATION_SETTING_NAMES } from "../../renderers/node/kubelet-reservation";
import { EVICTION_HARD } from "../../renderers/node/kubelet-config";
import type { Document } from "../../spec/parse/documents";
import type { NetworkSpec } from "../../spec/resolve/network";
import { KUBELET_CONFIG } from "../../spec/upstream/document-policies";
import { otherFields, otherFlags, unlessEmpty } from "./draft";
import * as stock from "./stock-flags";

/** kubeadm spells out every field that is unset. */
const isUnset = (value: unknown, path: string): boolean =>
  value === "" || value === "0s" || (path.startsWith("logging.") && (value === 0 || value === "0"));

function configOf({ kubeletConfig: given, kubeletFlags: flags = {} }: Installation, network: NetworkSpec): Document {
  const { apiVersion, kind, containerRuntimeEndpoint, serverTLSBootstrap, providerID, registerWithTaints, ...rest } =
    given;
  const usual = {
    ...KUBELET_CONFIG.forced,
    ...{ clusterDNS: [network.dnsServiceAddress], clusterDomain: network.dnsDomain },
    // Ours finds that file by itself.
    resolvConf: "/run/systemd/resolve/resolv.conf",
  };
  const config = otherFields(rest, usual, isUnset);
  const isReserving = RESERVATION_SETTING_NAMES.some((name) => name in config || name in flags);
  const dropsSignals = config.evictionHard && !config.mergeDefaultEvictionSettings;
  return {
    ...(!isReserving && { systemReserved: {} }),
    ...(!Object.keys(config).some((field) => field.startsWith("shutdownGracePeriod")) && { shutdownGracePeriod: "0s" }),
    ...config,
    ...(Boolean(dropsSignals) && {
      evictionHard: {
        ...Object.fromEntries(Object.keys(EVICTION_HARD).map((signal) => [signal, null])),
        ...(config.evictionHard as object),
      },
    }),
  };
}

/** Takes out of each what all have alike, and gives that. */
function takeCommon(all: Document[]): Document | undefined {
  const common = Object.entries(all[0]!).filter(([key, value]) =>
    all.every((each) => isDeepStrictEqual(each[key], value)),
  );
  for (const each of all) for (const [key] of common) delete each[key];
  return unlessEmpty(Object.fromEntries(common));
}

/** Labels and taints that a kubelet registered with are on its Node, and stay there. */
export function kubeletsOf(
  hosts: Installation[],
  network: NetworkSpec,
): { kubelet: Document; byNode: Map<string, Document> } {
  const configs = hosts.map((host) => configOf(host, network));
  const flags = hosts.map(({ kubeletFlags = {} }) => otherFlags(kubeletFlags, stock.KUBELET));
  const kubelet = { config: takeCommon(configs), flags: takeCommon(flags) };
  const own = hosts.map(({ name, kubeletFlags, kubeletConfig }, index): [string, Document] => [
    name,
    {
      providerId: kubeletFlags?.["provider-id"]?.[0] ?? kubeletConfig.providerID,
      kubelet: { config: unlessEmpty(configs[index]!), flags: unlessEmpty(flags[index]!) },
    },
  ]);
  return { kubelet, byNode: new Map(own) };
}
