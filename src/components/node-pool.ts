import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs, NodePoolArgs } from "../args";
import type { PoolAccess } from "../spec/parse/pool-access";
import { asCluster, validateNodePool } from "../spec/validate-node-pool";
import { isLate } from "./engine/outputs";
import { idleNode, Node, rollWorkers } from "./graph/node";
import { type NodeStatus, statusOf } from "./graph/node-status";
import { inheritedFrom, issuerOf, unpacked } from "./graph/pool-access";
import { PoolCommands } from "./graph/pool-commands";
import { PoolHandle } from "./graph/pool-handle";
import { barrier } from "./graph/remote";
import { templateOf } from "./graph/user-data";
import { ResolvedSpec } from "./inputs/resolved-spec";
import { holdingsOf, RenameGuard } from "./preview/rename-guard";

/** Workers of a cluster that another stack may own: either hosts that it dials, or any that boot from its user data. */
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
    const cluster = args?.cluster && pulumi.unsecret(pulumi.output(args.cluster));
    const whole = asCluster(
      { ...args, cluster, name: args?.name ?? name },
      inheritedFrom(given),
      (value) => !isLate(value),
    );
    const settings = new ResolvedSpec(`NodePool "${name}"`, whole as ClusterArgs, validateNodePool);
    const access = settings.input.guarded(given) as pulumi.Output<PoolAccess>;
    const { owner, isSelfJoining } = settings.input.immediate.nodePool!;
    const guard = new RenameGuard("kubestrap:index:NodePool", name, opts, settings.input.settled, () => [
      access.apply(({ first }) => ({ ssh: first.ssh, part: owner })),
      ...(isSelfJoining ? [] : holdingsOf(settings)),
    ]);
    // The arguments hold credentials, and Pulumi would store them as they are.
    super(guard.type, name, guard.inputs, guard.options);
    const handle = new PoolHandle(name, settings, access, args, this);
    const template = isSelfJoining ? templateOf(handle) : undefined;
    const { active, paused, lost } = settings.shape;
    const workers = template ? [] : active.workers.map((nodeName) => new Node(handle, nodeName));
    const idleJoins = [...paused, ...lost].map((nodeName) => idleNode(handle, nodeName));
    const commands = new PoolCommands(handle, workers, template?.script);

    const allStaged = barrier(
      `${name}/staged`,
      this,
      workers.map(({ staged }) => staged),
    );
    // It comes first, as it refuses a name that another stack has.
    const objects = commands.objects([allStaged]);
    const joins = new Map(workers.map((worker) => [worker, worker.join([objects])]));
    const last = [objects, ...rollWorkers(handle, joins, objects), ...idleJoins];
    const roster = commands.roster(commands.teardown(last, issuerOf(args.cluster)), last);

    this.ready = guard.passed(
      this,
      roster.id.apply(() => true),
    );
    this.nodes = statusOf(workers, roster);
    this.userData = pulumi.secret(pulumi.all([template?.userData ?? "", objects.id]).apply(([text]) => text));
    this.expiresAt = handle.pki.certificatesExpireAt;
    this.registerOutputs({ ready: this.ready, nodes: this.nodes, expiresAt: this.expiresAt });
  }
}
