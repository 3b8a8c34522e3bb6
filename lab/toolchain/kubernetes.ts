import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isAtLeast } from "../../src/spec/upstream/versions";
import { run } from "../shell";
import { condaPrefix } from "./conda";
import { goBinaries, goCommand, type GoRecipe } from "./go";

const MODULE = "k8s.io/kubernetes";

/** The releases that the lab is tested with. The last is built from source, which takes ten minutes. */
export const RELEASES = { packaged: ["1.33.4", "1.34.3"], built: ["1.37.3"] };

export const IN_IMAGES = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet"];

/** Kubernetes names its own libraries by folder. Each is published apart, as v0.<minor>.<patch>. */
export async function kubernetesModules(version: string): Promise<Pick<GoRecipe, "requires" | "replaces">> {
  const module = `${MODULE}@v${version}`;
  const { GoMod } = JSON.parse(await run([await goCommand(), "list", "-m", "-json", module], { cwd: tmpdir() }));
  const libraries = (await readFile(GoMod, "utf8")).match(/\S+(?= => \.\/staging)/g) ?? [];
  return { requires: [module], replaces: libraries.map((path) => `${path}=${path}@v0${version.slice(1)}`) };
}

/** What upstream's build tells the linker, so that a program knows its release. */
export function versionStamps(version: string): Record<string, string> {
  const [gitMajor = "", gitMinor = ""] = version.split(".");
  const stamps = Object.entries({ gitMajor, gitMinor, gitVersion: `v${version}` });
  const packages = ["k8s.io/component-base/version", "k8s.io/client-go/pkg/version"];
  return Object.fromEntries(packages.flatMap((path) => stamps.map(([name, value]) => [`${path}.${name}`, value])));
}

/** A directory with a release's programs: conda-forge's where it has them, and otherwise built here. */
export async function kubernetes(version: string): Promise<string> {
  if (!isAtLeast(version, "1.35.0")) {
    const packages = ["server", "node", "client"].map((part) => `kubernetes-${part}=${version}`);
    return join(await condaPrefix(`kubernetes-${version}`, packages), "bin");
  }
  return goBinaries(`kubernetes-${version}`, {
    ...(await kubernetesModules(version)),
    binaries: Object.fromEntries([...IN_IMAGES, "kubectl", "kubeadm"].map((name) => [name, `${MODULE}/cmd/${name}`])),
    variables: versionStamps(version),
  });
}
