// A pool's settings, merged over the cluster's.
import { Drain } from "../../args";
import { type ClusterInput, DEFAULT_POOL } from "../parse/cluster";
import type { Document } from "../parse/documents";
import { secretKubeletFields } from "../secrets/uses";
import { rulesMinorOf } from "../upstream/versions";
import { type BinaryChoice, resolveArtifacts } from "./artifacts";
import type { ClusterSpec } from "./cluster";
import { merge } from "./merge";

export interface PoolSpec {
  name: string;
  /** The cluster's and the pool's, without any node's own. */
  kubeletConfig: Document;
  secretKubeletFields: string[];
  kubernetesVersion?: string;
  kubeletBinary?: BinaryChoice;
  /** A NodePool's name for itself, in the cluster. */
  owner?: string;
  /** Its hosts boot from user data, so no command labels them or brings them a certificate. */
  isSelfJoining?: boolean;
}

export const CONSENTS = ["deleteUnmanagedPods", "deleteEmptyDirData"] as const;

/** What users add to the checks around a node's change. */
export interface GateSpec {
  soakSeconds?: number;
  readyWorkloads: string[];
  checkScript?: string;
  checkTimeout: number;
}

export interface RolloutSpec {
  gate: GateSpec;
  timeout: number;
  drain: Drain;
  drainTimeout: number;
  maxUnavailable: string;
  /** The options that let a drain delete data, of those that are on. */
  consents: string[];
}

export const DEFAULT_TIMEOUT = 240;
export const DEFAULT_DRAIN_TIMEOUT = 600;

/** The kubelet looks for pressure every ten seconds, and reports it within another ten. */
export const USUAL_SOAK_SECONDS = 30;

/** A pool's, or given none the cluster's. */
export function resolveRollout({ rollout, pools }: ClusterInput, pool?: string): RolloutSpec {
  const given = { ...rollout, ...(pool && pools?.[pool]?.rollout) };
  const { soakSeconds, readyWorkloads = [], checkScript, checkTimeoutSeconds = DEFAULT_DRAIN_TIMEOUT } = given;
  return {
    gate: { soakSeconds, readyWorkloads, checkScript, checkTimeout: checkTimeoutSeconds },
    timeout: given.timeoutSeconds ?? DEFAULT_TIMEOUT,
    drain: given.drain ?? Drain.Auto,
    drainTimeout: given.drainTimeoutSeconds ?? DEFAULT_DRAIN_TIMEOUT,
    maxUnavailable: given.maxUnavailable ?? "10%",
    consents: CONSENTS.filter((option) => given[option]),
  };
}

/** The cluster as a pool's nodes see it. kubectl and the add-ons follow the control plane, and all else the pool. */
export function seenFromPool(cluster: ClusterSpec, pool: PoolSpec): ClusterSpec {
  if (!pool.kubernetesVersion && !pool.kubeletBinary) return cluster;
  const { kubernetesVersion = cluster.kubernetesVersion } = pool;
  const { artifacts, artifactChoices: choices } = cluster;
  const shared = kubernetesVersion === cluster.kubernetesVersion ? choices.binaries?.kubelet : undefined;
  const binaries = { ...choices.binaries, kubelet: pool.kubeletBinary ?? shared };
  const { images, downloads } = resolveArtifacts(kubernetesVersion, { ...choices, binaries });
  return {
    ...cluster,
    kubernetesVersion,
    minor: rulesMinorOf(kubernetesVersion),
    artifacts: {
      images: { ...artifacts.images, haproxy: images.haproxy, pause: images.pause },
      downloads: { ...downloads, kubectl: artifacts.downloads.kubectl },
    },
  };
}

export function poolOf({ nodes }: ClusterInput, name: string): string {
  return nodes![name]!.pool ?? DEFAULT_POOL;
}

export function resolvePool(input: ClusterInput, name: string): PoolSpec {
  const { kubelet, pools, nodePool } = input;
  const { kubelet: own, kubernetesVersion, kubeletBinary } = pools?.[name] ?? {};
  const { owner, isSelfJoining } = nodePool ?? {};
  const kubeletConfig = merge<Document>(kubelet?.config, own?.config);
  return {
    name,
    kubeletConfig,
    secretKubeletFields: secretKubeletFields(input, name, kubeletConfig),
    kubernetesVersion,
    kubeletBinary,
    owner,
    isSelfJoining,
  };
}

export function resolvePools(input: ClusterInput): PoolSpec[] {
  const names = new Set([
    ...Object.keys(input.pools ?? {}),
    ...Object.keys(input.nodes!).map((name) => poolOf(input, name)),
  ]);
  return [...names].sort().map((name) => resolvePool(input, name));
}
