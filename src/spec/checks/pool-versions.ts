import { Role } from "../../args";
import type { ClusterInput } from "../parse/cluster";
import { Place } from "../parse/combinators";
import { kubeletSchema } from "../parse/kubelet";
import { poolOf } from "../resolve/pool";
import { MAX_KUBELET_LAG, minorsBetween } from "../transitions/versions";
import { minorOf, rulesMinorOf } from "../upstream/versions";

/** The cluster's kubelet settings have been checked only against the cluster's minor. */
function checkInherited({ kubelet }: ClusterInput, pool: string, version: string, root: Place): void {
  const place = new Place(rulesMinorOf(version)).at("kubelet");
  kubeletSchema(kubelet, place);
  for (const { propertyPath, reason } of place.problems) {
    root.problems.push({
      propertyPath,
      reason: `${reason} (the pool ${pool} is on ${minorOf(version)}, so set it in the other pools)`,
    });
  }
}

export function checkPoolVersions(input: ClusterInput, root: Place): void {
  const { kubernetesVersion: own, nodes = {}, pools = {} } = input;
  const controlPlanes = Object.keys(nodes).filter((name) => nodes[name]!.role === Role.ControlPlane);
  for (const [pool, { kubernetesVersion: version }] of Object.entries(pools)) {
    if (!own || !version) continue;
    const place = root.at("pools", pool, "kubernetesVersion");
    const lag = minorsBetween(version, own);
    const controlPlane = controlPlanes.find((name) => poolOf(input, name) === pool);
    if (controlPlane) place.refuse(`is for workers, and ${controlPlane} is a control plane; put that in another pool`);
    else if (lag < 0) place.refuse("is a newer minor than the control plane's; upgrade kubernetesVersion first");
    else if (lag > MAX_KUBELET_LAG)
      place.refuse(`is over ${MAX_KUBELET_LAG} minors behind the control plane; upgrade this pool first`);
    else if (lag > 0 && root.at("kubelet").isSettled()) checkInherited(input, pool, version, root);
  }
}
