import * as pulumi from "@pulumi/pulumi";
import { type ClusterArgs, type ClusterPkiArgs, type KeyringArgs, type NodeArgs, Role } from "../../args";
import { withDefaultWait } from "../../protocol/connection";
import { shortHash } from "../../renderers/format/hashes";
import type { ClusterInput } from "../../spec/parse/cluster";
import { valueAt } from "../../spec/parse/documents";
import { lifetimeOf } from "../../spec/parse/pki";
import type { RestoreSpec } from "../../spec/parse/restore";
import { type ClusterSpec, resolveCluster, resolveExtraSans } from "../../spec/resolve/cluster";
import { type Keyrings, resolveKeyrings } from "../../spec/resolve/keyrings";
import { resolveIdentity, resolveMetadata, resolveNode, resolveSsh } from "../../spec/resolve/node";
import { poolOf, type PoolSpec, resolvePools, resolveRollout } from "../../spec/resolve/pool";
import { resolveShape, type Shape } from "../../spec/resolve/shape";
import { validateCluster } from "../../spec/validate";
import { isLate } from "../engine/outputs";
import { DeferredArgs, fieldOf, type Showable } from "./deferred-args";

type Resolved<F extends (...args: never[]) => unknown> = pulumi.Output<ReturnType<F>>;

/** A cluster's resolved settings, in slices. Each is unknown or secret only if an argument that it is made from is. */
export class ResolvedSpec {
  readonly shape: Shape;
  /** No control plane is active, so no command runs. */
  readonly isDormant: boolean;
  readonly keyrings: Keyrings;
  readonly retainHosts: boolean;
  readonly restore?: { id: string; node: string; source: pulumi.Output<Pick<RestoreSpec, "snapshot" | "force">> };
  readonly cluster: pulumi.Output<ClusterSpec>;
  readonly pools: pulumi.Output<PoolSpec[]>;
  readonly manifests: pulumi.Output<ClusterInput["manifests"]>;
  readonly deleteWithData: pulumi.Output<string[]>;
  readonly repair: pulumi.Output<string>;
  readonly skipChecks: pulumi.Output<string[]>;
  readonly warnings: Promise<string[]>;
  readonly showable: Promise<Showable<ClusterInput>>;
  readonly input: DeferredArgs<ClusterInput>;
  /** The keys are made from these settings, so their `ClusterHandle` gives this afterwards. */
  fingerprintKey?: pulumi.Output<string>;

  constructor(
    subject: string,
    private readonly args: ClusterArgs,
    validate = validateCluster,
  ) {
    this.input = new DeferredArgs(subject, args, validate);
    const { kubernetesVersion, network, artifacts, externalCloudProvider, kubelet, pools } = args;
    this.shape = resolveShape(this.input.immediate);
    this.isDormant = this.shape.active.controlPlanes.length === 0 && !this.input.immediate.nodePool;
    this.keyrings = resolveKeyrings(this.input.immediate);
    this.retainHosts = this.input.immediate.retainHosts ?? false;
    const restore = this.input.immediate.etcd?.restore;
    this.restore = restore && {
      id: restore.id!,
      node: restore.node!,
      source: this.input.derive([fieldOf(args.etcd, "restore")], ({ etcd }) => etcd!.restore!),
    };
    this.cluster = this.input
      .derive([kubernetesVersion, network, artifacts, externalCloudProvider], resolveCluster)
      .apply((cluster) => this.withKey(cluster));
    const kubelets = [kubelet, ...Object.values(pools ?? {}).map((pool) => pool?.kubelet)];
    this.pools = this.input.derive(
      [
        kubelets.map((each) => fieldOf(each, "config")),
        Object.values(pools ?? {}).map((pool) => pool?.kubernetesVersion),
      ],
      resolvePools,
    );
    this.manifests = this.input.derive([args.manifests], ({ manifests }) => manifests);
    this.deleteWithData = this.input.derive([args.deleteWithData], ({ deleteWithData = [] }) => deleteWithData);
    this.repair = this.input.derive([args.repair], ({ repair = "" }) => repair);
    this.skipChecks = this.input.derive([args.skipChecks], ({ skipChecks = [] }) => skipChecks);
    this.showable = this.input.showable;
    this.warnings = this.input.settled.then(({ warnings }) => warnings);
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
    return this.instanceId(name).apply((id) => (id ? shortHash(id) : ""));
  }

  instanceId(name: string): pulumi.Output<string | undefined> {
    return this.input.derive([this.args.nodes[name]?.instanceId], ({ nodes }) => nodes![name]!.instanceId);
  }

  poolOf(name: string): string {
    return poolOf(this.input.immediate, name);
  }

  /** A pool's, or given none the cluster's. */
  rollout(pool?: string): Resolved<typeof resolveRollout> {
    const inputs = [this.args.rollout, pool && this.args.pools?.[pool]?.rollout];
    return this.input.derive(inputs, (input) => resolveRollout(input, pool));
  }

  /** The default while it is unknown, when nothing runs anyway. */
  async maxUnavailable(pool: string): Promise<string> {
    return resolveRollout((await this.input.settled).value, pool).maxUnavailable;
  }

  identity(name: string): Resolved<typeof resolveIdentity> {
    return this.input.derive(this.layers(name, ["address"]), (input) => resolveIdentity(input, name));
  }

  addresses(name: string): pulumi.Output<string[]> {
    return this.input.derive(this.layers(name, ["address", "secondaryAddress"]), (input) => {
      const { address, secondaryAddress } = resolveIdentity(input, name);
      return secondaryAddress ? [address, secondaryAddress] : [address];
    });
  }

  node(name: string): Resolved<typeof resolveNode> {
    const { scheduleOnControlPlanes, apiServer, controllerManager, scheduler, etcd, encryption, virtualIp } = this.args;
    const stores = [fieldOf(etcd, "flags"), fieldOf(etcd, "backup"), fieldOf(encryption, "resources")];
    const pool = this.args.pools?.[this.poolOf(name)];
    const inputs = [
      this.layers(name, ["address", "secondaryAddress", "providerId", "taints", "host", "kubelet", "containerd"]),
      [pool?.kubernetesVersion, pool?.kubeletBinary],
      this.input.immediate.nodePool?.isSelfJoining ? this.layers(name, ["labels", "annotations"]) : [],
      this.isControlPlane(name)
        ? [scheduleOnControlPlanes, apiServer, controllerManager, scheduler, stores, virtualIp]
        : [],
    ];
    return this.input.derive(inputs, (input) => resolveNode(input, name));
  }

  metadata(name: string): Resolved<typeof resolveMetadata> {
    const inputs = [this.args.scheduleOnControlPlanes, this.layers(name, ["labels", "annotations", "taints"])];
    return this.input.derive(inputs, (input) => resolveMetadata(input, name));
  }

  ssh(name: string): Resolved<typeof resolveSsh> {
    const { address, instanceId, ssh } = this.args.nodes[name] ?? {};
    const isMadeInStack = [address, instanceId, fieldOf(ssh, "host")].some(isLate);
    return this.input.derive(this.layers(name, ["address", "ssh"]), (input) =>
      withDefaultWait(resolveSsh(input, name), isMadeInStack),
    );
  }

  /** Passed on only once valid, so that a problem is reported once, and under the cluster's name. */
  pki(): ClusterPkiArgs {
    const { args, input } = this;
    const checked = <T>(value: pulumi.Input<T> | undefined): pulumi.Output<T> | undefined =>
      value === undefined ? undefined : input.derive([value], () => value as T);
    const virtualIp = fieldOf(args.virtualIp, "address");
    const nodes = Object.entries(input.immediate.nodes!).map(([name, { role, state }]) => [
      name,
      {
        role,
        state,
        address: this.identity(name).address,
        secondaryAddress: checked(args.nodes[name]!.secondaryAddress),
      },
    ]);
    return {
      nodes: Object.fromEntries(nodes),
      clusterName: checked(args.clusterName),
      endpoint:
        checked(args.endpoint) ??
        (input.derive([virtualIp], (value) => value.virtualIp?.address) as pulumi.Output<string>),
      pki: input.guarded(args.pki),
      encryption: {
        keyring:
          input.immediate.encryption?.keyring && input.guarded(valueAt(args.encryption, "keyring") as KeyringArgs),
      },
      extraSans: input.derive([fieldOf(args.apiServer, "extraSans"), virtualIp], resolveExtraSans),
      network: input.derive(
        [fieldOf(args.network, "serviceCidrs"), fieldOf(args.network, "dnsDomain")],
        ({ network }) => ({
          serviceCidrs: network?.serviceCidrs,
          dnsDomain: network?.dnsDomain,
        }),
      ),
    };
  }

  /** Only if it is needed, as it is unknown in a first preview. */
  private withKey(cluster: ClusterSpec): pulumi.Output<ClusterSpec> {
    const key = Object.values(cluster.addons).some(({ secrets }) => secrets) ? this.fingerprintKey : undefined;
    return pulumi.output(key).apply((fingerprintKey): ClusterSpec => ({ ...cluster, fingerprintKey }));
  }

  private layers(name: string, fields: (keyof NodeArgs)[]): unknown[] {
    const layers: (Partial<NodeArgs> | undefined)[] = [
      this.args,
      this.args.pools?.[this.poolOf(name)],
      this.args.nodes[name],
    ];
    return layers.flatMap((layer) => fields.map((field) => layer?.[field]));
  }
}
