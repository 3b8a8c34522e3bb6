// The name servers that kubelets give to pods. A pasted configuration may have another cluster's.
import { isIP } from "node:net";
import { contains } from "../addresses";
import type { ClusterInput } from "../parse/cluster";
import type { Place } from "../parse/combinators";
import { itemsIn, valuesOf } from "../parse/flags";
import { resolveNetwork } from "../resolve/network";
import { everyLayer } from "./layers";

const LOOPBACK = /^(127\.|::1$|0\.0\.0\.0$)/;

/** Where node-local caches listen. */
const NODE_LOCAL = /^(169\.254\.|fe80:|fd00::\w+$)/i;

/** Installers give DNS the tenth address of a range, or kubespray the third. */
const LIKE_A_SERVICE = /^(10|100|172|192)\.\d+\.(0|128)\.(10|3)$|::(a|10)$/i;

function givenServers(input: ClusterInput, root: Place): [server: string, place: Place][] {
  return everyLayer(input, root).flatMap(([{ kubelet }, place]) => {
    const listed: unknown[] = Array.isArray(kubelet?.config?.clusterDNS) ? kubelet.config.clusterDNS : [];
    return [
      ...listed.map((server, index) => [server, place.at("kubelet", "config", "clusterDNS", index)]),
      ...itemsIn(valuesOf(kubelet?.flags, "cluster-dns")).map((server) => [
        server,
        place.at("kubelet", "flags", "cluster-dns"),
      ]),
    ].filter((entry): entry is [string, Place] => typeof entry[0] === "string");
  });
}

/** Those that are neither a Service of this cluster nor on a node. */
function outsideServers(input: ClusterInput, root: Place): [server: string, place: Place][] {
  if (!root.at("network", "serviceCidrs").isSettled()) return [];
  const { serviceCidrs } = resolveNetwork(input);
  const nodes = Object.values(input.nodes ?? {}).flatMap(({ address, secondaryAddress }) => [
    address,
    secondaryAddress,
  ]);
  return givenServers(input, root).filter(
    ([server]) =>
      isIP(server) &&
      !NODE_LOCAL.test(server) &&
      !nodes.includes(server) &&
      !serviceCidrs.some((range) => contains(range, server)),
  );
}

export function checkClusterDns(input: ClusterInput, root: Place): void {
  const remedy = `remove it, and pods get ${resolveNetwork(input).dnsServiceAddress}`;
  for (const [server, place] of givenServers(input, root)) {
    if (!isIP(server)) place.refuse(`must be an IP address; correct or ${remedy}`);
    else if (LOOPBACK.test(server)) place.refuse(`is on the loopback, which to a pod is the pod itself; ${remedy}`);
  }
  for (const [server, place] of outsideServers(input, root)) {
    if (LIKE_A_SERVICE.test(server))
      place.refuse(`is outside network.serviceCidrs, as if from another cluster; ${remedy}`);
  }
}

export function clusterDnsWarnings(input: ClusterInput, root: Place): string[] {
  return outsideServers(input, root).map(
    ([, { path }]) =>
      `${path} is neither a Service nor on a node. Pods find Services only if that server knows their names.`,
  );
}
