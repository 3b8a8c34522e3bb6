import { KUBELET_CONFIG } from "../upstream/document-policies";
import { KUBELET_FLAGS } from "../upstream/flag-policies";
import { image } from "./artifacts";
import { boolean, list, object, type Parsed, refine, required } from "./combinators";
import { document, fileText } from "./documents";
import { flags } from "./flags";
import { absolutePath, environment } from "./process";

const mount = object({
  source: required(absolutePath, "give the path on the host"),
  destination: absolutePath,
  readOnly: boolean,
});

const config = refine(document(KUBELET_CONFIG), (value, place) => {
  const resolver = place.at("resolvConf");
  if (typeof value.resolvConf === "string" && value.resolvConf.endsWith("/stub-resolv.conf")) {
    resolver.refuse("names systemd-resolved's stub, which pods cannot reach; remove it");
  }
  return value;
});

export const kubeletSchema = object({
  config,
  flags: flags(KUBELET_FLAGS),
  env: environment(
    /^(PATH|(REGISTRATION_|RESERVATION_|CONTAINER_)?FLAGS|(CPU|MEMORY)_MANAGER_SETTINGS|SYSTEM_RESERVED)$/,
  ),
  image,
  extraMounts: list(mount),
  cloudConfig: fileText,
});

export type KubeletSpec = Parsed<typeof kubeletSchema>;
