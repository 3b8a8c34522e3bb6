import * as pulumi from "@pulumi/pulumi";
import { NodeState } from "../../args";
import { PROGRAMS } from "../../protocol/host-program";
import type { Context, Target } from "../../protocol/verb-data";
import { shortHash } from "../../renderers/format/hashes";
import { serverList } from "../../renderers/node/api-proxy";
import { KEYRING_NAMES, type KeyringName } from "../../spec/resolve/keyrings";
import { identityOf } from "../../spec/resolve/node";
import type { ResolvedSpec } from "../inputs/resolved-spec";
import type { Values } from "../pki/fill-references";

type KeyringOutputs = { active: string; fingerprints: Record<string, pulumi.Output<string>> };

/** A ClusterPki, or what a NodePool makes in its place. */
export interface Credentials {
  clusterId: pulumi.Output<string>;
  caCertificate: pulumi.Output<string>;
  certificatesExpireAt: pulumi.Output<string>;
  credentials: Record<string, Values>;
  fingerprintKey: pulumi.Output<string>;
  keyFingerprints: Record<string, Values>;
}

/** What the parts of one cluster share. */
export class ClusterHandle {
  // Made once, since every worker needs them.
  private servers?: pulumi.Output<string>;
  private readonly programs = {
    controlPlane: pulumi.output(shortHash(PROGRAMS.controlPlane)),
    worker: pulumi.output(shortHash(PROGRAMS.worker)),
  };
  protected serverEntries?: pulumi.Output<Context["controlPlanes"]>;
  private keyringsOfWorkers?: pulumi.Input<Context["keyrings"]>;

  constructor(
    readonly prefix: string,
    readonly settings: ResolvedSpec,
    readonly pki: Credentials,
    readonly parent: pulumi.Resource,
  ) {
    settings.fingerprintKey = pki.fingerprintKey;
  }

  target(name: string): pulumi.Output<Target> {
    const { settings, pki } = this;
    const { timeout } = settings.rollout(settings.poolOf(name));
    return pulumi
      .all([pki.clusterId, settings.identity(name), settings.instance(name), timeout])
      .apply(([cluster, node, instance, timeout]) => ({
        cluster,
        node: name,
        address: node.address,
        identity: identityOf(node),
        instance,
        timeout,
      }));
  }

  /** The lost ones too, and their states and instances. */
  controlPlanes(): pulumi.Output<Context["controlPlanes"]> {
    const { settings } = this;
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

  /** No more than a worker's proxy knows of them, so that a change of the rest leaves workers alone. */
  apiServers(): pulumi.Output<Context["controlPlanes"]> {
    const { settings } = this;
    return (this.serverEntries ??= pulumi.output(
      settings.shape.controlPlanes.map((name) => ({
        name,
        state: NodeState.Active,
        address: settings.identity(name).address,
      })),
    ));
  }

  /** For a command that removes Nodes. */
  departures(): pulumi.Output<Context> {
    const { settings } = this;
    const { paused, lost } = settings.shape;
    const owner = settings.input.immediate.nodePool?.owner;
    const { consents, drainTimeout } = settings.rollout(owner);
    const pools = Object.keys(settings.input.immediate.pools ?? {}).filter((pool) => pool !== owner);
    const poolConsents = Object.fromEntries(pools.map((pool) => [pool, settings.rollout(pool).consents]));
    return pulumi.output({ paused, lost, consents, poolConsents, drainTimeout });
  }

  /** The references in a node's files. */
  values(name: string): Values {
    this.servers ??= this.apiServers().apply((controlPlanes) => serverList(controlPlanes!));
    const program = this.settings.isControlPlane(name) ? this.programs.controlPlane : this.programs.worker;
    return { ...this.pki.credentials[name], "api-servers": this.servers, "host-program": program };
  }

  /** Those whose steps a worker must take in order. */
  workersKeyrings(): pulumi.Input<Context["keyrings"]> {
    return (this.keyringsOfWorkers ??= pulumi.output(this.keyrings(["kubernetes-ca"])));
  }

  keyrings(names: KeyringName[] = KEYRING_NAMES): Record<string, KeyringOutputs> {
    const { settings, pki } = this;
    return Object.fromEntries(
      names.map((name) => [name, { active: settings.keyrings[name].active, fingerprints: pki.keyFingerprints[name]! }]),
    );
  }
}
