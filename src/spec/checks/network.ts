import { NodeState } from "../../args";
import { contains, familyOf, overlap, prefixLength } from "../addresses";
import type { ClusterInput } from "../parse/cluster";
import type { Place } from "../parse/combinators";
import { isBlank } from "../parse/documents";
import { valuesOf } from "../parse/flags";
import { resolveAddons } from "../resolve/addons";
import { flannelRanges, maskFlagOf, NODE_RANGE_PREFIX, resolveNetwork } from "../resolve/network";
import { everyLayer } from "./layers";

const MASKS = ["node-cidr-mask-size", "node-cidr-mask-size-ipv4", "node-cidr-mask-size-ipv6"];
const LONGEST_NODE_PREFIX = { IPv4: 29, IPv6: 125 };

function checkRoom(input: ClusterInput, range: string, root: Place): void {
  const flag = maskFlagOf(resolveNetwork(input), range);
  const mask = root.at("controllerManager", "flags", flag);
  if (!mask.isSettled()) return;
  const size = Number(valuesOf(input.controllerManager?.flags, flag)[0] ?? NODE_RANGE_PREFIX[familyOf(range)]);
  const bits = size - prefixLength(range);
  const count = Object.keys(input.nodes ?? {}).length;
  if (size > LONGEST_NODE_PREFIX[familyOf(range)]) {
    mask.refuse(`must be a whole number from 8 to ${LONGEST_NODE_PREFIX[familyOf(range)]}`);
  } else if (bits < 0 || bits > 16) {
    mask.refuse("must be from 0 to 16 more than the prefix length of network.podCidrs");
  } else if (count > 2 ** bits) {
    root
      .at("network", "podCidrs")
      .refuse(`has room for ${2 ** bits} of the ${count} nodes, at a /${size} each; choose a larger range`);
  }
}

export function checkMasks(input: ClusterInput, root: Place): void {
  if (!root.at("network", "podCidrs").isSettled()) return;
  const network = resolveNetwork(input);
  const used = network.podCidrs.map((range) => maskFlagOf(network, range));
  for (const flag of MASKS.filter((name) => !used.includes(name) && input.controllerManager?.flags?.[name]))
    root.at("controllerManager", "flags", flag).refuse(`is set by kubestrap; use ${used.join(" and ")}`);
  for (const range of network.podCidrs) checkRoom(input, range, root);
}

export function checkRanges(input: ClusterInput, root: Place): void {
  const network = resolveNetwork(input);
  const settled = (field: "podCidrs" | "serviceCidrs"): string[] =>
    root.at("network", field).isSettled() ? network[field] : [];
  const ranges = { podCidrs: settled("podCidrs"), serviceCidrs: settled("serviceCidrs") };
  if (ranges.podCidrs.some((pods) => ranges.serviceCidrs.some((services) => overlap(pods, services)))) {
    root.at("network", "podCidrs").refuse("overlaps network.serviceCidrs; choose ranges that are apart");
  }
  for (const [field, some] of Object.entries(ranges)) {
    const isInside = (address?: string): boolean => some.some((range) => address && contains(range, address));
    const inside = Object.entries(input.nodes ?? {})
      .filter(([, { address, secondaryAddress }]) => isInside(address) || isInside(secondaryAddress))
      .map(([name]) => name);
    if (inside.length > 0) {
      root
        .at("network", field)
        .refuse(`holds the address of ${inside.slice(0, 5).join(", ")}; set it to a range that no host uses`);
    }
  }
}

/** The API server's own Service needs its address and the first range to be of one family. */
export function checkFamilies(input: ClusterInput, root: Place): void {
  if (!["podCidrs", "serviceCidrs"].every((field) => root.at("network", field).isSettled())) return;
  const { podCidrs, serviceCidrs } = resolveNetwork(input);
  const [main, second] = podCidrs.map(familyOf);
  if (podCidrs.map(familyOf).join() !== serviceCidrs.map(familyOf).join()) {
    const field = input.network?.serviceCidrs && !input.network.podCidrs ? "podCidrs" : "serviceCidrs";
    root
      .at("network", field)
      .refuse("podCidrs and serviceCidrs must have the same IP families, in the same order; give both");
    return;
  }
  for (const [name, { address, secondaryAddress, state }] of Object.entries(input.nodes ?? {})) {
    const secondary = root.at("nodes", name, "secondaryAddress");
    if (address && familyOf(address) !== main) {
      root
        .at("nodes", name, "address")
        .refuse(
          `must be ${main}, as the first of network.podCidrs is; change the ranges, or move it to secondaryAddress`,
        );
    } else if (secondaryAddress && familyOf(secondaryAddress) === main) {
      secondary.refuse(
        `must be an ${main === "IPv4" ? "IPv6" : "IPv4"} address, as a node has one address of each family`,
      );
    } else if (second && !secondaryAddress && state !== NodeState.Lost && secondary.isSettled()) {
      secondary.refuse(`is missing; give the host's ${second} address, as pods have both families`);
    }
  }
}

/** A pasted document may repeat what has an option of its own, as long as the two agree. */
export function checkRepeats(input: ClusterInput, root: Place): void {
  const network = resolveNetwork(input);
  const agree = (given: unknown, place: Place, option: string, value: unknown): void => {
    if (!isBlank(given) && given !== value && root.at("network", option).isSettled()) {
      place.refuse(`is set by kubestrap; use network.${option}`);
    }
  };
  for (const [{ kubelet }, place] of everyLayer(input, root)) {
    agree(
      kubelet?.config?.clusterDomain,
      place.at("kubelet", "config", "clusterDomain"),
      "dnsDomain",
      network.dnsDomain,
    );
  }
  const { kubeProxy, flannel } = input.network ?? {};
  agree(
    kubeProxy?.config?.clusterCIDR,
    root.at("network", "kubeProxy", "config", "clusterCIDR"),
    "podCidrs",
    network.podCidrs.join(),
  );
  const given: Record<string, unknown> = flannel?.config ?? {};
  for (const [field, value] of Object.entries(flannelRanges(network)))
    agree(given[field], root.at("network", "flannel", "config", field), "podCidrs", value);
}

function checkMtu(input: ClusterInput, root: Place): void {
  const { mtu, podCidrs } = resolveNetwork(input);
  const place = root.at("network", "mtu");
  if (mtu && !resolveAddons(input).flannel) place.refuse("has no effect with flannel off; set it in your own network");
  else if (mtu && mtu < 1280 && podCidrs.map(familyOf).includes("IPv6")) place.refuse("must be at least 1280 for IPv6");
}

export function checkFlannel(input: ClusterInput, root: Place): void {
  checkMtu(input, root);
  if (input.network?.policies?.enabled && !resolveAddons(input).flannel)
    root
      .at("network", "policies", "enabled")
      .refuse("has no effect with flannel off; enforce them in your own network");
  const isOff = /^[0f]/i.test(valuesOf(input.controllerManager?.flags, "allocate-node-cidrs")[0] ?? "");
  if (isOff && resolveAddons(input).flannel && root.at("network", "flannel", "enabled").isSettled()) {
    root
      .at("controllerManager", "flags", "allocate-node-cidrs")
      .refuse("is needed by flannel; remove it, or turn flannel off");
  }
}

export function checkVirtualIp(input: ClusterInput, root: Place): void {
  const vip = input.virtualIp?.address;
  if (!vip) return;
  const refuse = (what: string): undefined =>
    root.at("virtualIp", "address").refuse(`is ${what}; give a free address on the control planes' network`);
  for (const [name, { address, secondaryAddress, state }] of Object.entries(input.nodes ?? {}))
    if (state !== NodeState.Lost && [address, secondaryAddress].includes(vip)) refuse(`the address of ${name}`);
  for (const field of ["podCidrs", "serviceCidrs"] as const)
    if (root.at("network", field).isSettled() && resolveNetwork(input)[field].some((range) => contains(range, vip)))
      refuse(`in network.${field}`);
}
