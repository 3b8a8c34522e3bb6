// containerd ignores a key that it does not know, so its settings are checked against its own types.
import type { ClusterInput } from "../parse/cluster";
import { isMap, type Place } from "../parse/combinators";
import { type Document, isBlank, valueAt } from "../parse/documents";
import { resolveAddons } from "../resolve/addons";
import { conform } from "../upstream/conform";
import { CONTAINERD_CONFIG, CRI_RUNTIME, RUNC_RUNTIME } from "../upstream/document-policies";
import { companionsOf, CONTAINERD_MINORS, minorOf, NEWEST_MINOR, tableOf } from "../upstream/versions";
import { everyLayer } from "./layers";

const SERVER = "io.containerd.grpc.v1.cri";

/** Version 2 had all of CRI's settings in one plugin. Gives the configuration without those that have moved. */
function refuseMoved(config: Document, place: Place): Document {
  const given = valueAt(config, "plugins", SERVER);
  if (!isMap(given)) return config;
  const plugins = tableOf("containerd/Plugins", place.minor);
  const kept = Object.entries(given).filter(([key]) => {
    const here = place.at("plugins", SERVER, key);
    const homes = [...plugins].filter(([id, type]) => id.includes(".cri") && tableOf(type, place.minor).has(key));
    // One that has an option of its own has been refused already.
    if (`plugins/${SERVER}/${key}` in CONTAINERD_CONFIG.reserved!) return false;
    if (homes.length === 0 || homes.some(([id]) => id === SERVER)) return true;
    here.refuse(`has no effect here; move it under ${homes[0]![0]}`);
    return false;
  });
  return { ...config, plugins: { ...(config.plugins as object), [SERVER]: Object.fromEntries(kept) } };
}

function checkConfig(config: Document, hasFlannel: boolean, place: Place): void {
  conform(refuseMoved(config, place), "containerd/Config", place);
  const disabled = Array.isArray(config.disabled_plugins) ? config.disabled_plugins : [];
  for (const [index, name] of disabled.entries()) {
    if (typeof name !== "string") continue;
    if (/\bcri\b/.test(name)) place.at("disabled_plugins", index).refuse("is needed by the kubelet; remove it");
    else if (!name.includes("."))
      place.at("disabled_plugins", index).refuse("must be a whole name, such as io.containerd.nri.v1.nri");
  }
  for (const key of hasFlannel ? ["conf_dir", "conf_template"] : []) {
    const keys = ["plugins", CRI_RUNTIME, "cni", key];
    if (!isBlank(valueAt(config, ...keys)))
      place.at(...keys).refuse("is set by kubestrap; remove it, or turn flannel off");
  }
}

export function checkContainerd(input: ClusterInput, root: Place): void {
  const { version = companionsOf(input.kubernetesVersion ?? NEWEST_MINOR).containerd } =
    input.artifacts?.binaries?.containerd ?? {};
  const isKnown = root.at("artifacts", "binaries", "containerd", "version").isSettled();
  const minor = CONTAINERD_MINORS.find((each) => isKnown && each === minorOf(version));
  const hasFlannel = Boolean(resolveAddons(input).flannel) && root.at("network", "flannel", "enabled").isSettled();
  for (const [{ containerd: { config, runtimes = {} } = {} }, layer] of everyLayer(input, root)) {
    const place = layer.at("containerd").under(minor);
    if (config) checkConfig(config, hasFlannel, place.at("config"));
    for (const [name, { runtime_type: type = RUNC_RUNTIME.runtime_type, options }] of Object.entries(runtimes)) {
      if (type === RUNC_RUNTIME.runtime_type)
        conform(options, "containerd/RuncOptions", place.at("runtimes", name, "options"));
    }
  }
}
