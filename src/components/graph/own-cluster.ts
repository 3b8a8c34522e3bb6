// The handle of a cluster whose control planes are in this component.
import * as pulumi from "@pulumi/pulumi";
import { NodeState } from "../../args";
import type { ControlPlane } from "../../protocol/records";
import { KEYRING_NAMES } from "../../spec/resolve/keyrings";
import { identityOf } from "../../spec/resolve/node";
import { ResolvedSpec } from "../inputs/resolved-spec";
import type { Credentials, References } from "../pki/credentials";
import { internalsOf } from "../pki/internals";
import { type ClusterHandle, dialledOf } from "./cluster-handle";
import { diallingOf } from "./dialling";

export type KeyringOutputs = Record<string, { active: string; fingerprints: References }>;

export interface OwnCluster extends ClusterHandle {
  pki: Credentials & { keyFingerprints: Record<string, References> };
  /** The lost ones too, and their states and instances. */
  controlPlanes: pulumi.Output<ControlPlane[]>;
  keyrings: KeyringOutputs;
}

function controlPlanesOf(settings: ResolvedSpec): OwnCluster["controlPlanes"] {
  const { controlPlanes, paused, lost } = settings.shape;
  const kept = controlPlanes.map((name) => ({
    name,
    state: paused.includes(name) ? NodeState.Paused : NodeState.Active,
    address: settings.identity(name).address,
    instance: settings.instance(name),
  }));
  const gone = lost.filter((name) => settings.isControlPlane(name));
  return pulumi.output([...kept, ...gone.map((name) => ({ name, state: NodeState.Lost, address: "" }))]);
}

export function ownCluster(
  prefix: string,
  settings: ResolvedSpec,
  pki: OwnCluster["pki"],
  parent: pulumi.Resource,
): OwnCluster {
  const keyrings = Object.fromEntries(
    KEYRING_NAMES.map((name) => [
      name,
      { active: settings.keyrings[name].active, fingerprints: pki.keyFingerprints[name]! },
    ]),
  );
  const apiServers = settings.shape.controlPlanes.map((name) => ({
    name,
    state: NodeState.Active,
    address: settings.identity(name).address,
  }));
  return {
    ...{ parent, prefix, settings, pki, keyrings },
    workerCredentials: internalsOf(pki).forWorkers((name) => settings.identity(name).apply(identityOf)),
    dialling: diallingOf(settings, pki.clusterId, parent),
    controlPlanes: controlPlanesOf(settings),
    apiServers: pulumi.output(apiServers),
    firstControlPlane() {
      return dialledOf(this, settings.shape.first);
    },
    workersKeyrings: pulumi.output({ "kubernetes-ca": keyrings["kubernetes-ca"]! }),
  };
}
