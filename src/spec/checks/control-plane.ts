import { usersFilesOf } from "../host-paths";
import type { ClusterInput } from "../parse/cluster";
import type { Place } from "../parse/combinators";
import { itemsIn, valuesOf } from "../parse/flags";
import { lookUp } from "../upstream/conform";
import { companionsOf, minorOf } from "../upstream/versions";

const PODS = {
  apiServer: "kube-apiserver",
  controllerManager: "kube-controller-manager",
  scheduler: "kube-scheduler",
} as const;

/** A pod sees none of the host's files, so a path that worked under another installer would crash it here. */
export function checkFileFlags(input: ClusterInput, root: Place): void {
  for (const option of Object.keys(PODS) as (keyof typeof PODS)[]) {
    const { flags = {}, files = {}, podPatch } = input[option] ?? {};
    if (!["files", "podPatch"].every((field) => root.at(option, field).isSettled())) continue;
    const folder = `${usersFilesOf(PODS[option])}/`;
    for (const name of Object.keys(flags).filter((flag) => /-(file|config|manifest)$/.test(flag))) {
      const isMissing = (path: string): boolean =>
        path.startsWith(folder) ? !Object.hasOwn(files, path.slice(folder.length)) : path !== "" && !podPatch;
      if (valuesOf(flags, name).some(isMissing)) {
        root
          .at(option, "flags", name)
          .refuse(`names a file that the pod lacks; put it in ${option}.files, and name it as ${folder}<name>`);
      }
    }
  }
}

export function checkEtcdFlags({ etcd, artifacts, kubernetesVersion }: ClusterInput, root: Place): void {
  if (!kubernetesVersion || !root.at("artifacts", "binaries", "etcd", "version").isSettled()) return;
  const minor = minorOf(artifacts?.binaries?.etcd?.version ?? companionsOf(kubernetesVersion).etcd);
  for (const name of Object.keys(etcd?.flags ?? {}))
    lookUp("flags/etcd", name, "flag", root.at("etcd", "flags", name).under(minor));
}

export function checkApiServer({ apiServer }: ClusterInput, root: Place): void {
  const { flags = {}, authorization, admission = [] } = apiServer ?? {};
  const place = root.at("apiServer", "flags");
  for (const name of Object.keys(flags).filter((flag) => authorization && flag.startsWith("authorization-"))) {
    place.at(name).refuse("cannot be used with apiServer.authorization; say it there");
  }
  const enabled = [...itemsIn(valuesOf(flags, "enable-admission-plugins")), ...admission.map(({ name }) => name)];
  const both = itemsIn(valuesOf(flags, "disable-admission-plugins")).filter((name) => enabled.includes(name));
  if (both.length > 0) {
    place
      .at("disable-admission-plugins")
      .refuse(`names ${both.join(", ")}, which is also turned on; keep one of the two`);
  }
}

/** What a plugin had encrypted could not be read once its resource left the list, or while control planes differed on it. */
export function checkKms({ encryption }: ClusterInput, root: Place): void {
  const hasPlugin = Object.values(encryption?.keyring?.keys ?? {}).some(({ kmsSocket }) => kmsSocket);
  if (hasPlugin && encryption!.resources?.some((resource) => resource !== "secrets"))
    root
      .at("encryption", "resources")
      .refuse("cannot be used with a KMS plugin, which covers Secrets alone; remove it");
}
