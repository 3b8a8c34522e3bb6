import type { ClusterInput } from "../parse/cluster";
import type { Place } from "../parse/combinators";
import { resolveShape } from "../resolve/shape";
import { minorOf, NEWEST_MINOR, SUPPORTED_MINORS } from "../upstream/versions";
import { clusterDnsWarnings } from "./cluster-dns";

/** What is legal, but unwise. */
export function warningsFor(input: ClusterInput, root: Place): string[] {
  const { controlPlanes, workers, active } = resolveShape(input);
  if (active.controlPlanes.length === 0)
    return ["No control plane is active, so no host is contacted and nothing changes."];
  const warnings = clusterDnsWarnings(input, root);
  if (input.kubernetesVersion && !SUPPORTED_MINORS.includes(minorOf(input.kubernetesVersion))) {
    warnings.push(
      `Kubernetes ${minorOf(input.kubernetesVersion)} is newer than this kubestrap, which follows the rules of ${NEWEST_MINOR} for it. Upgrade the package.`,
    );
  }
  if (workers.length === 0 && !input.scheduleOnControlPlanes && root.at("scheduleOnControlPlanes").isSettled()) {
    warnings.push("Ordinary pods can run nowhere. Add a worker, or set scheduleOnControlPlanes.");
  }
  if (controlPlanes.length % 2 === 0) {
    warnings.push(
      `${controlPlanes.length} control planes survive no more failures than ${controlPlanes.length - 1}. Use 1, 3 or 5.`,
    );
  }
  return warnings;
}
