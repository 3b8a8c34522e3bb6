// The secrets that change what is rendered.
import { isWithin } from "../argument-patterns";
import { DOCUMENT_FILES } from "../host-paths";
import type { ClusterInput } from "../parse/cluster";
import { isMap } from "../parse/combinators";
import { type Document, valueAt } from "../parse/documents";
import { holdsCredential } from "./credentials";
import { isAddress, isSetting } from "./harmless";
import { isMarked, withoutLayer, type WithSecrets } from "./paths";
import { namesVariable } from "./policies";

function isSecret(input: ClusterInput, ...keys: string[]): boolean {
  return isMarked(input, ...keys) || holdsCredential({ [keys.at(-1)!]: valueAt(input, ...keys) });
}

/** The fields of a pool's kubelet configuration that nodes may not read in its ConfigMap. */
export function secretKubeletFields(input: ClusterInput, pool: string, config: Document): string[] {
  return Object.keys(config).filter((field) =>
    [[], ["pools", pool]].some((layer) => isSecret(input, ...layer, "kubelet", "config", field)),
  );
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return isSetting(value) || isAddress(value) ? [] : [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** What must not reach the journal, of a node's kubelet configuration. */
export function secretKubeletTexts(input: ClusterInput, node: string, pool: string, config: Document = {}): string[] {
  const layers = [[], ["pools", pool], ["nodes", node]];
  return Object.entries(config).flatMap(([field, value]) =>
    layers.some((layer) => isSecret(input, ...layer, "kubelet", "config", field)) ? textsIn(value) : [],
  );
}

export interface AddonSecrets {
  config: boolean;
  variables: [container: string, name: string][];
}

type Named = { name: string; value?: unknown; env?: unknown };

const namedIn = (list: unknown): Named[] => (Array.isArray(list) ? (list.filter(isMap) as Named[]) : []);

/** Nothing, if it has none. */
export function addonSecrets(input: ClusterInput, option: string[]): AddonSecrets | undefined {
  const variables = ["containers", "initContainers"].flatMap((field) => {
    const keys = [...option, "podPatch", "spec", field];
    return namedIn(valueAt(input, ...keys)).flatMap(({ name: container, env }) =>
      namedIn(env)
        .filter(({ value }) => typeof value === "string" && !namesVariable(value))
        .filter((entry) => isMarked(input, ...keys, container, "env", entry.name, "value") || holdsCredential(entry))
        .map(({ name }): [string, string] => [container, name]),
    );
  });
  const config = isSecret(input, ...option, "config");
  return config || variables.length > 0 ? { config, variables } : undefined;
}

/** By their paths within the component's directory. */
export function secretFilesOf(input: ClusterInput, option: "apiServer" | "controllerManager" | "scheduler"): string[] {
  const own = Object.keys(input[option]?.files ?? {}).filter((name) => isSecret(input, option, "files", name));
  const documents = Object.entries(DOCUMENT_FILES).filter(([field]) => isSecret(input, option, field));
  return [...own.map((name) => `files/${name}`), ...documents.map(([, name]) => name)];
}

const URLS = ["artifacts mirror", "artifacts|host binaries * url", "binaries * url", "kubeletBinary url"];

/** Whether a download of this node, or of a HostService, may come from a secret URL. */
export function hasSecretUrls({ secrets = [] }: WithSecrets, node?: string, pool?: string): boolean {
  return secrets.some((path) => {
    const isOthers = (path[0] === "nodes" && path[1] !== node) || (path[0] === "pools" && path[1] !== pool);
    return !isOthers && URLS.some((pattern) => isWithin(withoutLayer(path), pattern));
  });
}
