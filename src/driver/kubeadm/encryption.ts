// The keys with which a kubeadm cluster encrypts, if it does.
import { parse } from "yaml";
import type { AskedHost } from "../host-session";
import { flagsOf, hostPathOf, type Installation, readFiles } from "./installation";

export interface Encryption {
  /** By name. The first encrypts. */
  keys: [name: string, secret: string][];
  resources: string[];
}

interface Rule {
  resources: string[];
  providers: { secretbox?: { keys: { name: string; secret: string }[] }; identity?: object }[];
}

export const OTHER_ENCRYPTION =
  "The API servers encrypt in a way that cannot be adopted. Have one rule that covers secrets, with secretbox first " +
  "and identity alone after it, and rewrite the objects; or decrypt them all, and remove the flag.";

/** `null` if it encrypts in any way but ours. */
export async function readEncryption(host: AskedHost, { pods }: Installation): Promise<Encryption | undefined | null> {
  const pod = pods["kube-apiserver"]!;
  const [named] = flagsOf(pod)["encryption-provider-config"] ?? [];
  if (!named) return undefined;
  const path = hostPathOf(pod, named) ?? named;
  const text = (await readFiles(host, [path]))[path] ?? "";
  const [rule, ...more]: Rule[] = parse(text, { logLevel: "silent" })?.resources ?? [];
  const [first, ...others] = rule?.providers ?? [];
  if (
    !first?.secretbox ||
    more.length > 0 ||
    others.some(({ identity }) => !identity) ||
    !rule!.resources.includes("secrets")
  )
    return null;
  return { keys: first.secretbox.keys.map(({ name, secret }) => [name, secret]), resources: rule!.resources };
}
