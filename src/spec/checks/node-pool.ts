import { Role } from "../../args";
import { familyOf, overlap } from "../addresses";
import type { ClusterInput } from "../parse/cluster";
import type { Place } from "../parse/combinators";
import type { PoolAccess } from "../parse/pool-access";
import { resolveNetwork } from "../resolve/network";

/** A worker's certificate holds its name and addresses. */
export function checkAgainstApi(
  { nodes = {}, nodePool }: ClusterInput,
  access: PoolAccess | undefined,
  root: Place,
): void {
  const taken = access
    ? [...access.apiNames, ...access.controlPlanes.flatMap(({ name, address }) => [name, address])]
    : [];
  for (const [name, node] of Object.entries(nodes)) {
    const place = root.at("nodes", name);
    if (node.role === Role.ControlPlane) place.at("role").refuse("is always worker in a NodePool; remove it");
    if (node.pool !== nodePool!.owner) place.at("pool").refuse("is always this NodePool; remove it");
    if ([name, node.address, node.secondaryAddress].some((own) => taken.includes(own!)))
      place.refuse("has a name or address of the cluster's API or control planes; use another");
  }
}

export function checkAddressRanges(input: ClusterInput, root: Place): void {
  const place = root.at("addressRanges");
  if (!place.isSettled() || !root.at("network").isSettled()) return;
  const { addressRanges = [] } = input.nodePool!;
  const { podCidrs, serviceCidrs } = resolveNetwork(input);
  for (const family of podCidrs.map(familyOf))
    if (!addressRanges.map(familyOf).includes(family))
      place.refuse(`has no ${family} range, and pods use ${family}; add the hosts' own`);
  if (addressRanges.some((own) => [...podCidrs, ...serviceCidrs].some((other) => overlap(own, other))))
    place.refuse("overlaps the cluster's ranges for pods or Services; give only the hosts' own");
}

const RESERVED = /^([^/]+\.)?(kubernetes|k8s)\.io\//;
const FOR_KUBELETS = /^([^/]+\.)?(kubelet|node)\.kubernetes\.io\/|^topology\.kubernetes\.io\/(zone|region)$/;

/** A host that joins by itself has only its kubelet's rights. */
export function checkOwnLabels({ pools, nodePool }: ClusterInput, root: Place): void {
  for (const key of Object.keys(pools?.[nodePool!.owner]?.labels ?? {}))
    if (RESERVED.test(key) && !FOR_KUBELETS.test(key))
      root
        .at("labels", key)
        .refuse("is one that a node may not give itself; use a prefix of your own, or node.kubernetes.io");
}
