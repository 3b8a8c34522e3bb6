// What a cluster hands to its NodePools. Other stacks store it, and may run another release, so fields are only added.
import type { ArgumentPath } from "../argument-patterns";
import type { Keyring } from "../resolve/keyrings";
import type { KeyringRecord } from "../transitions/keyrings";
import { type Parser, refine, text } from "./combinators";
import type { Lifetime } from "./pki";
import type { ResolvedSsh } from "./ssh";

export const POOL_ACCESS_FORMAT = 1;

/** The cluster's arguments that hold for its pools too. */
export const INHERITED = [
  ...(["kubernetesVersion", "network", "artifacts", "externalCloudProvider"] as const),
  ...(["host", "kubelet", "containerd", "rollout"] as const),
];

export const POOL_KEYRINGS = ["kubernetes-ca", "service-account"] as const;
export type PoolKeyring = (typeof POOL_KEYRINGS)[number];

export interface PoolAccess {
  format: number;
  clusterId: string;
  /** As the cluster's program gave them. `secrets` says which parts are secret, and earlier releases lack it. */
  inherited: Record<string, { value?: unknown; isSecret: boolean; secrets?: ArgumentPath[] }>;
  controlPlanes: { name: string; address: string }[];
  /** The names and addresses in the API's certificates, but for the control planes'. */
  apiNames: string[];
  /** The control plane that runs a pool's commands. */
  first: { node: string; address: string; identity: string; instance?: string; ssh: ResolvedSsh };
  keyrings: Record<PoolKeyring, Keyring & KeyringRecord>;
  ca: { bundle: string; anchors: string; certificate: string; key: string; servedChain?: string };
  lifetime: Lifetime;
}

function parsed(json: string): Partial<PoolAccess> | undefined {
  try {
    return JSON.parse(json);
  } catch {
    // The error would quote a secret.
    return undefined;
  }
}

export const poolAccess: Parser<PoolAccess> = refine(text, (json, place) => {
  const access = parsed(json);
  if (!access?.format) return place.refuse("must be the poolAccess output of a Cluster");
  return access.format > POOL_ACCESS_FORMAT
    ? place.refuse("is from a newer kubestrap; upgrade the package in this stack")
    : (access as PoolAccess);
});
