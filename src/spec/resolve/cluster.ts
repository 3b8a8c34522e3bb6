// Defaults for the whole cluster. Each function needs only its own part of the input to be known.
import { Adoption, type NetworkMigration } from "../../args";
import { API_PORT, type Endpoint } from "../addresses";
import type { ClusterInput, PkiInput } from "../parse/cluster";
import { rulesMinorOf } from "../upstream/versions";
import { type Addons, resolveAddons } from "./addons";
import { type ArtifactChoices, type Artifacts, resolveArtifacts } from "./artifacts";
import { type Keyrings, resolveKeyrings } from "./keyrings";
import { type NetworkSpec, resolveNetwork } from "./network";
import { resolveIdentity } from "./node";

export interface ClusterSpec {
  kubernetesVersion: string;
  /** The minor whose rules apply. */
  minor: string;
  network: NetworkSpec;
  artifacts: Artifacts;
  artifactChoices: ArtifactChoices;
  keyrings: Keyrings;
  addons: Addons;
  externalCloudProvider: boolean;
  adoption?: Adoption;
  networkMigration?: NetworkMigration;
  /** Present if an add-on has secrets, and the key is known. */
  fingerprintKey?: string;
}

/** Whether kubeadm must still be able to run the cluster. */
export function mayGoBack({ adoption }: { adoption?: Adoption }): boolean {
  return adoption === Adoption.Trial || adoption === Adoption.GiveBack;
}

export function resolveEndpoint(input: PkiInput, firstControlPlane: string): Endpoint {
  return input.endpoint ?? { host: resolveIdentity(input, firstControlPlane).address, port: API_PORT };
}

export function resolveExtraSans({ apiServer, virtualIp }: ClusterInput): string[] {
  return [...(apiServer?.extraSans ?? []), ...(virtualIp?.address ? [virtualIp.address] : [])];
}

export function resolveCluster(input: ClusterInput): ClusterSpec {
  const kubernetesVersion = input.kubernetesVersion!;
  return {
    kubernetesVersion,
    minor: rulesMinorOf(kubernetesVersion),
    network: resolveNetwork(input),
    artifacts: resolveArtifacts(kubernetesVersion, input.artifacts),
    artifactChoices: input.artifacts ?? {},
    keyrings: { ...resolveKeyrings(input), ...input.nodePool?.keyrings },
    addons: resolveAddons(input),
    externalCloudProvider: input.externalCloudProvider ?? false,
    adoption: input.adoption,
    networkMigration: input.networkMigration,
  };
}
