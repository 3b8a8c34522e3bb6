import * as pulumi from "@pulumi/pulumi";
import { NodeState, Role } from "../../args";
import { withDefaultWait } from "../../protocol/connection";
import { shortHash } from "../../renderers/format/hashes";
import { inLayers } from "../../spec/argument-patterns";
import type { ClusterInput, NodeInput } from "../../spec/parse/cluster";
import { lifetimeOf } from "../../spec/parse/pki";
import type { RestoreSpec } from "../../spec/parse/restore";
import type { ResolvedSsh } from "../../spec/parse/ssh";
import { type Keyrings, resolveKeyrings } from "../../spec/resolve/keyrings";
import {
  type NodeIdentity,
  type NodeMetadata,
  resolveIdentity,
  resolveMetadata,
  resolveSsh,
} from "../../spec/resolve/node";
import { poolOf, resolveRollout, type RolloutSpec } from "../../spec/resolve/pool";
import { resolveShape, type Shape } from "../../spec/resolve/shape";
import { DeferredArgs } from "./deferred-args";

/** A cluster's resolved settings, in slices. Each is unknown or secret only if an argument that it is made from is. */
export class ResolvedSpec {
  readonly shape: Shape;
  /** No control plane is active, so no command runs. */
  readonly isDormant: boolean;
  readonly keyrings: Keyrings;
  readonly retainHosts: boolean;
  readonly restore?: { id: string; node: string; source: pulumi.Output<Pick<RestoreSpec, "snapshot" | "force">> };
  readonly kubernetesVersion: pulumi.Output<string>;
  readonly manifests: pulumi.Output<ClusterInput["manifests"]>;
  readonly deleteWithData: pulumi.Output<string[]>;
  /** A hash of it, for the commands that it runs again. */
  readonly repair: pulumi.Output<string>;
  readonly skipChecks: pulumi.Output<string[]>;
  private readonly made = new Map<string, unknown>();

  constructor(readonly input: DeferredArgs<ClusterInput>) {
    const { immediate } = input;
    this.shape = resolveShape(immediate);
    this.isDormant = this.shape.active.controlPlanes.length === 0 && !immediate.nodePool;
    this.keyrings = resolveKeyrings(immediate);
    this.retainHosts = immediate.retainHosts ?? false;
    const restore = immediate.etcd?.restore;
    this.restore = restore && {
      id: restore.id!,
      node: restore.node!,
      source: input.derive(["etcd restore"], ({ etcd }) => etcd!.restore!),
    };
    this.kubernetesVersion = input.derive(["kubernetesVersion"], ({ kubernetesVersion }) => kubernetesVersion!);
    this.manifests = input.derive(["manifests"], ({ manifests }) => manifests);
    this.deleteWithData = input.derive(["deleteWithData"], ({ deleteWithData = [] }) => deleteWithData);
    this.repair = input.derive(["repair"], ({ repair = "" }) => shortHash(repair));
    this.skipChecks = input.derive(["skipChecks"], ({ skipChecks = [] }) => skipChecks);
  }

  isControlPlane(name: string): boolean {
    return this.input.immediate.nodes![name]!.role === Role.ControlPlane;
  }

  /** The default while it is unknown. */
  async renewBeforeDays(): Promise<number> {
    return lifetimeOf((await this.input.settled).value.pki).renewBeforeDays;
  }

  /** A hash of the node's `instanceId`, or nothing. */
  instance(name: string): pulumi.Output<string> {
    return this.once(`instance ${name}`, () =>
      this.input.derive([`nodes ${name} instanceId`], ({ nodes }) => {
        const id = nodes![name]!.instanceId;
        return id ? shortHash(id) : "";
      }),
    );
  }

  /** Whether the node is given any of these arguments itself, even if as an Output. */
  hasOwn(name: string, ...fields: (keyof NodeInput)[]): boolean {
    const node = this.input.immediate.nodes![name]!;
    return (
      fields.some((field) => node[field] !== undefined) ||
      this.input.lateAmong([`nodes ${name} ${fields.join("|")}`]).length > 0
    );
  }

  /** With no active control plane, all are paused. */
  stateOf(name: string): NodeState {
    const own = this.input.immediate.nodes![name]!.state ?? NodeState.Active;
    return own === NodeState.Active && this.isDormant ? NodeState.Paused : own;
  }

  poolOf(name: string): string {
    return poolOf(this.input.immediate, name);
  }

  /** A pool's, or given none the cluster's. */
  rollout(pool?: string): pulumi.Output<RolloutSpec> {
    return this.once(`rollout ${pool ?? ""}`, () =>
      this.input.derive(["rollout", ...(pool ? [`pools ${pool} rollout`] : [])], (input) =>
        resolveRollout(input, pool),
      ),
    );
  }

  /** Without its second address. */
  identity(name: string): pulumi.Output<NodeIdentity> {
    return this.once(`identity ${name}`, () =>
      this.input.derive([`nodes ${name} role|address`], (input) => resolveIdentity(input, name)),
    );
  }

  metadata(name: string): pulumi.Output<NodeMetadata> {
    const patterns = this.inLayers(name, "role|pool|labels|annotations|taints|scheduleOnControlPlanes");
    return this.input.derive(patterns, (input) => resolveMetadata(input, name));
  }

  ssh(name: string): pulumi.Output<ResolvedSsh> {
    const isMadeInStack =
      this.input.lateAmong([`nodes ${name} address|instanceId`, `nodes ${name} ssh host`]).length > 0;
    return this.input.derive(this.inLayers(name, "pool|address|ssh"), (input) =>
      withDefaultWait(resolveSsh(input, name), isMadeInStack),
    );
  }

  /** Outputs are most of a large program's time and memory. */
  once<T>(key: string, make: () => pulumi.Output<T>): pulumi.Output<T> {
    if (!this.made.has(key)) this.made.set(key, make());
    return this.made.get(key) as pulumi.Output<T>;
  }

  private inLayers(name: string, pattern: string): string[] {
    return inLayers([pattern], this.poolOf(name), name);
  }
}
