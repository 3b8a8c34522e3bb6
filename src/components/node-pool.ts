import * as pulumi from "@pulumi/pulumi";
import type { NodePoolArgs } from "../args";
import type { PoolAccess } from "../spec/parse/pool-access";
import { asCluster, validateNodePool } from "../spec/validate-node-pool";
import { isLate } from "./engine/outputs";
import { accessedCluster } from "./graph/accessed-cluster";
import { refuseUnsafeMove } from "./graph/format-1";
import { type NodeStatus, statusOfNodes } from "./graph/node-status";
import { inheritedFrom, issuerOf, unpacked } from "./graph/pool-access";
import { PoolCommands } from "./graph/pool-commands";
import { barrier } from "./graph/remote";
import { templateOf } from "./graph/user-data";
import { WorkerGroup } from "./graph/worker-group";
import { DeferredArgs } from "./inputs/deferred-args";
import { ResolvedSpec } from "./inputs/resolved-spec";
import { holdingsOf, RenameGuard } from "./preview/rename-guard";

/** Workers of a cluster that another stack may own: either hosts that it logs in to, or any that boot from its user data. */
export class NodePool extends pulumi.ComponentResource {
  /** Arrives once its `nodes` are Ready, or hosts can join by `userData`. */
  readonly ready: pulumi.Output<boolean>;
  /** Its active `nodes`, by name. */
  readonly nodes: pulumi.Output<Record<string, NodeStatus>>;
  /** With `addressRanges`, a script for cloud-init by which a host joins under its hostname. Otherwise empty. A secret. */
  readonly userData: pulumi.Output<string>;
  /** When the token in `userData`, or the first certificate of its `nodes`, expires, in RFC 3339 form. */
  readonly expiresAt: pulumi.Output<string>;

  constructor(name: string, args: NodePoolArgs, opts?: pulumi.ComponentResourceOptions) {
    const given = unpacked(args?.cluster);
    const own = {
      ...args,
      cluster: args?.cluster && pulumi.unsecret(pulumi.output(args.cluster)),
      name: args?.name ?? name,
    };
    const whole = asCluster(own, inheritedFrom(given), (value) => !isLate(value));
    const input = new DeferredArgs(`NodePool "${name}"`, whole, validateNodePool);
    const settings = new ResolvedSpec(input);
    const access = input.guarded(given) as pulumi.Output<PoolAccess>;
    const { owner, isSelfJoining } = input.immediate.nodePool!;
    const type = "kubestrap:index:NodePool";
    const settled = input.settled.then(() =>
      isSelfJoining ? undefined : refuseUnsafeMove(type, name, opts, settings),
    );
    const guard = new RenameGuard(type, name, opts, settled, () => [
      access.apply(({ first }) => ({ ssh: first.ssh, part: owner })),
      ...(isSelfJoining ? [] : holdingsOf(settings)),
    ]);
    // The arguments hold credentials, and Pulumi would store them as they are.
    super(guard.type, name, guard.inputs, guard.options);
    const cluster = accessedCluster(name, settings, access, this);
    const template = isSelfJoining ? templateOf(cluster) : undefined;
    const workers = new WorkerGroup(cluster);
    if (!template) cluster.dialling.register.run(name, cluster.dialling.launcher, this);
    const commands = new PoolCommands(cluster, workers.nodes, template);

    // It comes first, as it refuses a name that another stack has.
    const [undo, objects] = commands.objects([barrier(`${name}/staged`, this, workers.nodes.stages)]);
    const joined = template ? [] : [workers.join([undo, objects])];
    const last = [undo, objects, ...joined, ...workers.roll([objects, ...joined])];
    const roster = commands.roster(commands.teardown(last, issuerOf(args.cluster)), last);

    this.ready = guard.passed(
      this,
      roster.done.id.apply(() => true),
    );
    this.nodes = statusOfNodes(workers.nodes, roster);
    this.userData = pulumi.secret(pulumi.all([template?.userData ?? "", undo.id, objects.urn]).apply(([text]) => text));
    this.expiresAt = cluster.pki.certificatesExpireAt;
    this.registerOutputs({ ready: this.ready, nodes: this.nodes, expiresAt: this.expiresAt });
  }
}
