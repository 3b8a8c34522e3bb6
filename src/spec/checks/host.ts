import { dirname } from "node:path/posix";
import { type Place, suggestion } from "../parser";
import { REGISTRIES } from "../paths";
import type { ClusterInput } from "../schema";
import { isSettledInAll, type Layer, layersOf } from "./layers";

function checkMounts(layers: Layer[]): void {
  if (layers.some(([{ kubelet }]) => kubelet?.image) || !isSettledInAll(layers, "kubelet", "image")) return;
  const [settings, place] = layers.find(([{ kubelet }]) => kubelet?.extraMounts) ?? [];
  if (settings?.kubelet?.extraMounts?.length) {
    place!.at("kubelet", "extraMounts").refuse("is for a kubelet in a container; set kubelet.image, or remove it");
  }
}

function checkRuntime(layers: Layer[]): void {
  const [settings, place] = layers.find(([{ containerd }]) => containerd?.defaultRuntime) ?? [];
  const chosen = settings?.containerd?.defaultRuntime;
  if (!chosen || !isSettledInAll(layers, "containerd", "runtimes")) return;
  const names = ["runc", ...layers.flatMap(([{ containerd }]) => Object.keys(containerd?.runtimes ?? {}))];
  if (!names.includes(chosen)) {
    place!.at("containerd", "defaultRuntime").refuse(`is not in containerd.runtimes; ${suggestion(chosen, names)}`);
  }
}

function checkFiles(layers: Layer[]): void {
  const files = new Map(
    layers.flatMap(([{ host }, place]) =>
      Object.keys(host?.files ?? {}).map((path) => [path, place.at("host", "files", path)]),
    ),
  );
  for (const path of files.keys()) {
    for (let parent = dirname(path); parent !== "/"; parent = dirname(parent)) {
      files.get(parent)?.refuse(`is also the directory of ${path}; move one of the two`);
    }
  }
  for (const registry of layers.flatMap(([{ containerd }]) => Object.keys(containerd?.registries ?? {}))) {
    files
      .get(`${REGISTRIES}/${registry}/hosts.toml`)
      ?.refuse("is written for containerd.registries too; keep one of the two");
  }
}

/** What is wrong only once a node's, its pool's and the cluster's settings are put together. */
export function checkHosts(input: ClusterInput, root: Place): void {
  for (const name of Object.keys(input.nodes ?? {})) {
    const layers = layersOf(input, name, root);
    for (const check of [checkMounts, checkRuntime, checkFiles]) check(layers);
  }
}
