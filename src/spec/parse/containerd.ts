import { DNS_NAME } from "../addresses";
import { CONTAINERD_CONFIG, RUNC_RUNTIME } from "../upstream/document-policies";
import { registryHost, url } from "./artifacts";
import {
  anyMap,
  boolean,
  integer,
  keyedMap,
  list,
  map,
  matching,
  object,
  type Parsed,
  type Parser,
  refine,
  secretLine,
  text,
  trimmed,
} from "./combinators";
import { anyDocument, enforce, fromToml } from "./documents";
import { certificates } from "./pem";

// A RuntimeClass names its handler by a DNS label.
const runtimeName = matching(new RegExp(`^(?!.*\\.)${DNS_NAME}$`), "a name of lowercase letters, digits and dashes");

const runtimeFields = object({
  runtime_type: trimmed,
  runtime_path: trimmed,
  options: anyMap,
  pod_annotations: list(text),
  container_annotations: list(text),
  privileged_without_host_devices: boolean,
  privileged_without_host_devices_all_devices_allowed: boolean,
  cgroup_writable: boolean,
  disable_pause_image_pull: boolean,
  base_runtime_spec: trimmed,
  cni_conf_dir: trimmed,
  cni_max_conf_num: integer(0, 100),
  snapshotter: trimmed,
  sandboxer: trimmed,
  io_type: trimmed,
});

const runtime = enforce(refine(anyDocument(fromToml), runtimeFields), { forced: { options: RUNC_RUNTIME.options } });

const mirror = refine(url, (value, place) =>
  URL.canParse(value) ? value : place.refuse("must be a URL such as https://registry.example.com:5000"),
);

const registry = object({
  mirrors: list(mirror),
  ca: certificates,
  username: matching(/^[^:\p{Cc}]+$/u, "a user's name, with no colon"),
  password: secretLine,
  insecure: boolean,
});

export type RegistrySpec = Parsed<typeof registry>;

/** containerd's name for those that have no entry of their own. A login there would go to any of them. */
export const EVERY_REGISTRY = "_default";

const registryName: Parser<string> = (value, place) =>
  value === EVERY_REGISTRY || value === "*" ? EVERY_REGISTRY : registryHost(value, place);

const config = refine(anyDocument(fromToml), (value, place) =>
  value.version === 1 || value.version === 2
    ? place.at("version").refuse("is of containerd 1; convert the file with containerd config migrate")
    : value,
);

export const containerdSchema = object({
  managed: boolean,
  config: enforce(config, CONTAINERD_CONFIG),
  runtimes: map(runtimeName, runtime),
  defaultRuntime: runtimeName,
  registries: keyedMap<RegistrySpec>(registryName, (name) =>
    name === EVERY_REGISTRY ? object({ mirrors: list(mirror) }) : registry,
  ),
});

export type ContainerdSpec = Parsed<typeof containerdSchema>;
