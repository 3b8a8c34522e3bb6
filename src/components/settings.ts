import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs, ClusterPkiArgs, NodeArgs } from "../spec/args";
import * as resolve from "../spec/resolve";
import type { ClusterInput } from "../spec/schema";
import { validateCluster } from "../spec/validate";
import { Arguments } from "./arguments";

type Resolved<F extends (...args: never[]) => unknown> = pulumi.Output<ReturnType<F>>;

/** A cluster's resolved settings, in slices. Each is unknown or secret only if an argument that it is made from is. */
export class Settings {
  readonly shape: resolve.Shape;
  readonly cluster: pulumi.Output<resolve.ClusterSpec>;
  readonly timeout: pulumi.Output<number>;
  readonly repair: pulumi.Output<string>;
  readonly warnings: Promise<string[]>;
  private readonly input: Arguments<ClusterInput>;

  constructor(
    name: string,
    private readonly args: ClusterArgs,
  ) {
    this.input = new Arguments(`Cluster "${name}"`, args, validateCluster);
    const { kubernetesVersion, network, artifacts, apiServer, scheduler } = args;
    this.shape = resolve.resolveShape(this.input.immediate);
    this.cluster = this.input.derive(
      [kubernetesVersion, network, artifacts, apiServer, scheduler],
      resolve.resolveCluster,
    );
    this.timeout = this.input.derive([args.rollout], resolve.resolveTimeout);
    this.repair = this.input.derive([args.repair], ({ repair = "" }) => repair);
    this.warnings = this.input.settled.then(({ warnings }) => warnings);
  }

  poolOf(name: string): string | undefined {
    return this.input.immediate.nodes?.[name]?.pool;
  }

  identity(name: string): Resolved<typeof resolve.resolveIdentity> {
    return this.input.derive([this.args.nodes[name]!.address], (input) => resolve.resolveIdentity(input, name));
  }

  node(name: string): Resolved<typeof resolve.resolveNode> {
    const inputs = [
      this.args.scheduleOnControlPlanes,
      this.layers(name, ["address", "taints", "kubelet", "containerd"]),
    ];
    return this.input.derive(inputs, (input) => resolve.resolveNode(input, name));
  }

  metadata(name: string): Resolved<typeof resolve.resolveMetadata> {
    const inputs = [this.args.scheduleOnControlPlanes, this.layers(name, ["labels", "annotations", "taints"])];
    return this.input.derive(inputs, (input) => resolve.resolveMetadata(input, name));
  }

  ssh(name: string): Resolved<typeof resolve.resolveSsh> {
    return this.input.derive(this.layers(name, ["address", "ssh"]), (input) => resolve.resolveSsh(input, name));
  }

  /** Passed on only once valid, so that a problem is reported once, and under the cluster's name. */
  pki(): ClusterPkiArgs {
    const { args, input } = this;
    const nodes = Object.entries(input.immediate.nodes!).map(([name, { role }]) => [
      name,
      { role, address: this.identity(name).address },
    ]);
    const checked = <T>(value: pulumi.Input<T> | undefined): pulumi.Output<T> | undefined =>
      value === undefined ? undefined : input.derive([value], () => value as T);
    return {
      nodes: Object.fromEntries(nodes),
      clusterName: checked(args.clusterName),
      endpoint: checked(args.endpoint),
      network: input.derive([args.network], ({ network }) => ({
        serviceCidrs: network?.serviceCidrs,
        dnsDomain: network?.dnsDomain,
      })),
    };
  }

  private layers(name: string, fields: (keyof NodeArgs)[]): unknown[] {
    const pool = this.poolOf(name);
    const layers: (Partial<NodeArgs> | undefined)[] = [
      this.args,
      pool ? this.args.pools?.[pool] : undefined,
      this.args.nodes[name],
    ];
    return layers.flatMap((layer) => fields.map((field) => layer?.[field]));
  }
}
