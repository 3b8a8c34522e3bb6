// Reads what kubeadm has set up on one host. It changes nothing.
import { parse } from "yaml";
import type { Login } from "../../protocol/connection";
import type { Dialled } from "../../protocol/dialled";
import { KUBELET_CERTIFICATE, KUBELET_CONFIG, KUBELET_DATA, KUBERNETES, MANIFESTS } from "../../spec/host-paths";
import type { Document } from "../../spec/parse/documents";
import { outputOf } from "../api";
import type { AskedHost } from "../host-session";

export const PKI = `${KUBERNETES}/pki`;
export const KUBEADM_FLAGS = `${KUBELET_DATA}/kubeadm-flags.env`;

export const COMPONENTS = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const;
export type Component = (typeof COMPONENTS)[number];

/** For each keyring, its public file and its private one. */
export const KEY_FILES = {
  kubernetesCa: [`${PKI}/ca.crt`, `${PKI}/ca.key`],
  etcdCa: [`${PKI}/etcd/ca.crt`, `${PKI}/etcd/ca.key`],
  frontProxyCa: [`${PKI}/front-proxy-ca.crt`, `${PKI}/front-proxy-ca.key`],
  serviceAccount: [`${PKI}/sa.pub`, `${PKI}/sa.key`],
} as const;
export type KeyOption = keyof typeof KEY_FILES;
export const KEY_OPTIONS = Object.keys(KEY_FILES) as KeyOption[];

export const KUBESPRAY_FILES = ["/etc/etcd.env", `${KUBERNETES}/kubelet.env`];

export interface Container {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
  env?: { name: string }[];
  resources?: Document;
  volumeMounts?: { name: string; mountPath: string; subPath?: string }[];
}

export interface PodSpec extends Document {
  containers: Container[];
  volumes?: { name: string; hostPath?: { path: string } }[];
}

/** Each value of a flag, by its name. */
export type FlagLists = Record<string, string[]>;

export interface Installation {
  name: string;
  /** An earlier `up` has adopted it. The rest is then as kubeadm left it, but for the kubelet's flags. */
  isTaken: boolean;
  /** By path. None has a private key. */
  texts: Record<string, string>;
  /** Those of the private keys, and of kubespray's files, that exist. */
  present: string[];
  pods: Partial<Record<Component, PodSpec>>;
  kubeletFlags?: FlagLists;
  kubeletConfig: Document;
  dropIns: string[];
}

export const manifestOf = (component: Component): string => `${MANIFESTS}/${component}.yaml`;

/** A host that no cluster of ours has claimed. */
export function strangerAt(node: string, login: Login): Dialled {
  return { login, target: { cluster: "", node, address: "", identity: "", timeout: 60 }, values: {} };
}

export const controlPlanesIn = (hosts: Installation[]): Installation[] =>
  hosts.filter(({ pods }) => pods["kube-apiserver"]);

/** Of an image, or as a kubelet gives it. */
export const versionIn = (text = ""): string => /(?:^|:)v(\d+\.\d+\.\d+)/.exec(text)?.[1] ?? "";

export const apiVersionOf = (host?: Installation): string =>
  versionIn(host?.pods["kube-apiserver"]?.containers[0]!.image);

export function askAbout(host: AskedHost, ...question: string[]): Promise<string> {
  return outputOf(host.ask(["kubeadm", ...question]));
}

/** Those that exist, by path. */
export async function readFiles(host: AskedHost, paths: string[]): Promise<Record<string, string>> {
  const lines = [...(await askAbout(host, "read", ...paths)).matchAll(/^(.+) (\S*)$/gm)];
  return Object.fromEntries(lines.map(([, path, encoded]) => [path, Buffer.from(encoded!, "base64").toString()]));
}

/** A value may follow its flag as a word of its own, and a switch has none. */
export function flagsIn(words: string[]): FlagLists {
  const flags: FlagLists = {};
  for (const [index, word] of words.entries()) {
    const [, name, value] = /^--?([^=\s]+)(?:=([^]*))?$/.exec(word) ?? [];
    const next = words[index + 1];
    if (name) (flags[name.replaceAll("_", "-")] ??= []).push(value ?? (next && !next.startsWith("-") ? next : "true"));
  }
  return flags;
}

export function flagsOf(pod?: PodSpec): FlagLists {
  const { command = [], args = [] } = pod?.containers[0] ?? {};
  return flagsIn([...command, ...args]);
}

function parsed(name: string, path: string, text: string): Document {
  try {
    return parse(text, { uniqueKeys: false }) ?? {};
  } catch {
    // The parser's message would quote the file.
    throw new Error(`${path} on ${name} is not valid YAML. Correct it.`);
  }
}

export async function readInstallation(host: AskedHost): Promise<Installation> {
  const name = host.target.node;
  const keys = Object.values(KEY_FILES);
  const texts = await readFiles(host, [
    ...[...COMPONENTS.map(manifestOf), KUBELET_CONFIG, KUBEADM_FLAGS, KUBELET_CERTIFICATE, `${PKI}/apiserver.crt`],
    ...keys.map(([open]) => open),
  ]);
  const lines = async (...question: string[]): Promise<string[]> =>
    (await askAbout(host, ...question)).split("\n").filter(Boolean);
  const pods = COMPONENTS.filter((component) => texts[manifestOf(component)]).map((component) => [
    component,
    parsed(name, manifestOf(component), texts[manifestOf(component)]!).spec,
  ]);
  return {
    ...{ name, texts, pods: Object.fromEntries(pods) },
    isTaken: (await lines("holder")).join() === "kubestrap",
    present: await lines("present", ...keys.map(([, secret]) => secret), ...KUBESPRAY_FILES),
    kubeletFlags: await lines("kubelet").then(flagsIn, () => undefined),
    kubeletConfig: parsed(name, KUBELET_CONFIG, texts[KUBELET_CONFIG] ?? ""),
    dropIns: (await lines("drop-ins")).flatMap((line) => line.split(" ")),
  };
}

export const isInMount = (path: string, mountPath: string): boolean =>
  `${path}/`.startsWith(mountPath.replace(/\/?$/, "/"));

/** The path on the host of a file that a pod's flag names. */
export function hostPathOf(pod: PodSpec, path: string): string | undefined {
  const mount = (pod.containers[0]!.volumeMounts ?? [])
    .filter(({ mountPath }) => isInMount(path, mountPath))
    .sort((first, second) => second.mountPath.length - first.mountPath.length)[0];
  const source = pod.volumes?.find(({ name }) => name === mount?.name)?.hostPath?.path;
  return (
    source &&
    [source, mount!.subPath ?? "", path.slice(mount!.mountPath.length)]
      .join("/")
      .replace(/\/+/g, "/")
      .replace(/\/$/, "")
  );
}
