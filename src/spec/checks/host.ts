import { dirname } from "node:path/posix";
import { Reboot } from "../../args";
import { REGISTRIES, REGISTRY_CA } from "../host-paths";
import type { ClusterInput } from "../parse/cluster";
import { type Place, suggestion } from "../parse/combinators";
import type { RegistrySpec } from "../parse/containerd";
import type { MaintenanceInput } from "../parse/maintenance";
import { LACKS_HOST } from "../parse/ssh";
import { merge } from "../resolve/merge";
import { isSettledInAll, type Layer, layersOf } from "./layers";

function checkMounts(layers: Layer[]): void {
  if (layers.some(([{ kubelet }]) => kubelet?.image) || !isSettledInAll(layers, "kubelet", "image")) return;
  const [settings, place] = layers.find(([{ kubelet }]) => kubelet?.extraMounts) ?? [];
  if (settings?.kubelet?.extraMounts?.length) {
    place!.at("kubelet", "extraMounts").refuse("is for a kubelet in a container; set kubelet.image, or remove it");
  }
}

function checkBastion(layers: Layer[]): void {
  if (layers.some(([{ ssh }]) => ssh?.bastion?.host) || !isSettledInAll(layers, "ssh", "bastion", "host")) return;
  const [, place] = layers.find(([{ ssh }]) => ssh?.bastion) ?? [];
  place?.at("ssh", "bastion", "host").refuse(LACKS_HOST);
}

/** What it inherits is left unused, so that one pool can differ. */
function checkUnmanaged(layers: Layer[]): void {
  const depth = layers.findIndex(([{ containerd }]) => containerd?.managed !== undefined);
  if (layers[depth]?.[0].containerd!.managed !== false) return;
  for (const [{ host }, place] of layers) {
    for (const [path, { restarts }] of Object.entries(host?.files ?? {})) {
      if (!restarts?.includes("containerd")) continue;
      place
        .at("host", "files", path, "restarts")
        .refuse("cannot restart a containerd with managed off; set it on the other pools");
    }
  }
  for (const [{ containerd = {} }, place] of layers.slice(0, depth + 1)) {
    for (const field of ["config", "runtimes", "defaultRuntime"] as const) {
      if (containerd[field] === undefined) continue;
      place.at("containerd", field).refuse("has no effect with managed off; put it in the host's own config.toml");
    }
  }
}

function checkLogins(layers: Layer[]): void {
  const registriesOf = ([{ containerd }]: Layer): Record<string, RegistrySpec> => containerd?.registries ?? {};
  for (const [name, { username, password }] of Object.entries(merge(...layers.map(registriesOf).reverse()))) {
    const missing = ["containerd", "registries", name, username ? "password" : "username"];
    if (Boolean(username) === Boolean(password) || !isSettledInAll(layers, ...missing)) continue;
    const [, place] = layers.find((layer) => registriesOf(layer)[name])!;
    place.at(...missing).refuse("is missing; a login needs both username and password");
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
    for (const name of ["hosts.toml", REGISTRY_CA]) {
      files
        .get(`${REGISTRIES}/${registry}/${name}`)
        ?.refuse("is written for containerd.registries too; keep one of the two");
    }
  }
}

function checkMaintenance(layers: Layer[], { nodePool }: ClusterInput): void {
  const given = layers.filter(([{ host }]) => host?.maintenance);
  const place = given.at(-1)?.[1].at("host", "maintenance");
  if (nodePool?.isSelfJoining) {
    // The cluster's is for its own hosts.
    const [{ host }, pool] = layers[1]!;
    if (host?.maintenance)
      pool
        .at("host", "maintenance")
        .refuse("needs a login, which hosts from userData lack; replace those hosts instead");
    return;
  }
  if (!place || !isSettledInAll(layers, "host", "maintenance")) return;
  const {
    id,
    script,
    reboot = Reboot.Never,
  } = merge<MaintenanceInput>(...given.map(([{ host }]) => host!.maintenance).reverse());
  if (id === undefined) place.at("id").refuse("is missing; give any name that no earlier maintenance had");
  else if (!script && reboot === Reboot.Never) place.refuse("has nothing to do; give a script, or set reboot");
}

/** What is wrong only once a node's, its pool's and the cluster's settings are put together. */
export function checkHosts(input: ClusterInput, root: Place): void {
  for (const name of Object.keys(input.nodes ?? {})) {
    const layers = layersOf(input, name, root);
    for (const check of [checkBastion, checkMounts, checkUnmanaged, checkLogins, checkRuntime, checkFiles])
      check(layers);
    checkMaintenance(layers, input);
  }
}
