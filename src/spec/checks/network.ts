import { contains, overlap, prefixLength } from "../addresses";
import { isBlank } from "../documents";
import { valuesOf } from "../flags";
import type { Place } from "../parser";
import { NODE_RANGE_PREFIX, resolveAddons, resolveNetwork } from "../resolve";
import type { ClusterInput } from "../schema";
import { everyLayer } from "./layers";

const MASK = "node-cidr-mask-size";

function checkRoom(input: ClusterInput, podCidr: string, root: Place): void {
  const mask = root.at("controllerManager", "flags", MASK);
  if (!mask.isSettled()) return;
  const size = Number(valuesOf(input.controllerManager?.flags, MASK)[0] ?? NODE_RANGE_PREFIX);
  const bits = size - prefixLength(podCidr);
  const count = Object.keys(input.nodes ?? {}).length;
  if (bits < 0 || bits > 16) {
    mask.refuse("must be from 0 to 16 more than the prefix length of network.podCidrs");
  } else if (count > 2 ** bits) {
    root
      .at("network", "podCidrs")
      .refuse(`has room for ${2 ** bits} of the ${count} nodes, at a /${size} each; choose a larger range`);
  }
}

export function checkRanges(input: ClusterInput, root: Place): void {
  const { podCidr, serviceCidr } = resolveNetwork(input);
  const settled = (field: string, range: string): string | undefined =>
    root.at("network", field).isSettled() ? range : undefined;
  const ranges = { podCidrs: settled("podCidrs", podCidr), serviceCidrs: settled("serviceCidrs", serviceCidr) };
  const nodes = Object.entries(input.nodes ?? {});
  if (ranges.podCidrs && ranges.serviceCidrs && overlap(podCidr, serviceCidr)) {
    root.at("network", "podCidrs").refuse("overlaps network.serviceCidrs; choose ranges that are apart");
  }
  if (ranges.podCidrs) checkRoom(input, podCidr, root);
  for (const [field, range] of Object.entries(ranges)) {
    const inside = nodes
      .filter(([, { address }]) => range && address && contains(range, address))
      .map(([name]) => name);
    if (inside.length > 0) {
      root
        .at("network", field)
        .refuse(`holds the address of ${inside.slice(0, 5).join(", ")}; set it to a range that no host uses`);
    }
  }
}

/** A pasted document may repeat what has an option of its own, as long as the two agree. */
export function checkRepeats(input: ClusterInput, root: Place): void {
  const { podCidr, dnsDomain } = resolveNetwork(input);
  const agree = (given: unknown, place: Place, option: string, value: string): void => {
    if (!isBlank(given) && given !== value && root.at("network", option).isSettled()) {
      place.refuse(`is set by kubestrap; use network.${option}`);
    }
  };
  for (const [{ kubelet }, place] of everyLayer(input, root)) {
    agree(kubelet?.config?.clusterDomain, place.at("kubelet", "config", "clusterDomain"), "dnsDomain", dnsDomain);
  }
  const { kubeProxy, flannel } = input.network ?? {};
  agree(kubeProxy?.config?.clusterCIDR, root.at("network", "kubeProxy", "config", "clusterCIDR"), "podCidrs", podCidr);
  agree(flannel?.config?.Network, root.at("network", "flannel", "config", "Network"), "podCidrs", podCidr);
}

export function checkFlannel(input: ClusterInput, root: Place): void {
  const isOff = /^[0f]/i.test(valuesOf(input.controllerManager?.flags, "allocate-node-cidrs")[0] ?? "");
  if (isOff && resolveAddons(input).flannel && root.at("network", "flannel", "enabled").isSettled()) {
    root
      .at("controllerManager", "flags", "allocate-node-cidrs")
      .refuse("is needed by flannel; remove it, or turn flannel off");
  }
}
