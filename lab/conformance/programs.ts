import { goBinaries } from "../toolchain/go";
import { kubernetesModules, versionStamps } from "../toolchain/kubernetes";

export const KUBE_BENCH = "github.com/aquasecurity/kube-bench@v0.15.6";

/** Kubernetes' own tests, their runner, and the programs in the images that they start. */
export async function suitePrograms(kubernetesVersion: string): Promise<string> {
  return goBinaries(`conformance-${kubernetesVersion}`, {
    ...(await kubernetesModules(kubernetesVersion)),
    binaries: {
      ginkgo: "github.com/onsi/ginkgo/v2/ginkgo",
      agnhost: "k8s.io/kubernetes/test/images/agnhost",
      nonewprivs: "k8s.io/kubernetes/test/images/nonewprivs",
      "sample-apiserver": "k8s.io/sample-apiserver",
    },
    tests: { "e2e.test": "k8s.io/kubernetes/test/e2e" },
    variables: versionStamps(kubernetesVersion),
    unoptimized: true,
  });
}

export function kubeBench(): Promise<string> {
  return goBinaries("kube-bench", {
    requires: [KUBE_BENCH],
    binaries: { "kube-bench": KUBE_BENCH.split("@")[0]! },
    unoptimized: true,
  });
}
