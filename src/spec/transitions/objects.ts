// Which objects stay in the cluster when they leave `manifests`.
import type { Manifest } from "../parse/manifests";

export const DATA_KINDS = [
  ...["Namespace", "CustomResourceDefinition", "PersistentVolume", "PersistentVolumeClaim"],
  ...["VolumeSnapshot", "VolumeSnapshotContent"],
];

/** `consents` is `deleteWithData`. */
export function mayLoseData(
  { kind, metadata: { name, namespace = "default" } }: Pick<Manifest, "kind" | "metadata">,
  consents: string[],
): boolean {
  const names = [`${namespace}/${name}`, ...(namespace === "default" ? [name] : [])];
  return names.some((rest) => consents.includes(`${kind.toLowerCase()}/${rest}`));
}
