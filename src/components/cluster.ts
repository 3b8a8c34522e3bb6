import type { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs } from "../args";
import { inTurn } from "../driver/lanes";
import { ClusterPki } from "./cluster-pki";
import { ClusterCommands } from "./graph/cluster-commands";
import { ClusterHandle } from "./graph/cluster-handle";
import { gateOf, offerProvider, providerOf } from "./graph/kubernetes-provider";
import { idleNode, Node, rollWorkers } from "./graph/node";
import { type NodeStatus, statusOf } from "./graph/node-status";
import { noteIssuer, poolAccessOf } from "./graph/pool-access";
import { barrier } from "./graph/remote";
import { restoreEtcd } from "./graph/restore";
import { credentialsCheckpoint, membersCheckpoint } from "./graph/transition-guards";
import { ResolvedSpec } from "./inputs/resolved-spec";
import { holdingsOf, RenameGuard } from "./preview/rename-guard";

/** A Kubernetes cluster on Linux hosts that are reachable over SSH. */
export class Cluster extends pulumi.ComponentResource {
  /** An administrator's kubeconfig, once the API serves. A secret. */
  readonly kubeconfig: pulumi.Output<string>;
  /** The API's URL for outside clients. */
  readonly endpoint: pulumi.Output<string>;
  /** The Kubernetes CA, as PEM. */
  readonly caCertificate: pulumi.Output<string>;
  /** Arrives once the nodes are Ready, and the pod network and DNS run. With flannel off, once the nodes have registered. */
  readonly ready: pulumi.Output<boolean>;
  /** The active ones, by name. */
  readonly nodes: pulumi.Output<Record<string, NodeStatus>>;
  /** When the first certificate expires, in RFC 3339 form. Any `up` within `pki.renewBeforeDays` of then renews it, unless it is a CA's. */
  readonly certificatesExpireAt: pulumi.Output<string>;
  /** What a `NodePool` needs. A secret that gives whoever holds it the whole cluster. */
  readonly poolAccess: pulumi.Output<string>;

  constructor(name: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const settings = new ResolvedSpec(`Cluster "${name}"`, args);
    const guard = new RenameGuard("kubestrap:index:Cluster", name, opts, settings.input.settled, () =>
      holdingsOf(settings),
    );
    // The arguments hold credentials, and Pulumi would store them as they are.
    super(guard.type, name, guard.inputs, guard.options);
    void settings.warnings.then((warnings) => Promise.all(warnings.map((warning) => pulumi.log.warn(warning, this))));

    const pki = new ClusterPki(name, settings.pki(), { parent: this });
    const handle = new ClusterHandle(name, settings, pki, this);
    const { active, paused, lost } = settings.shape;
    const controlPlanes = active.controlPlanes.map((nodeName) => new Node(handle, nodeName));
    const workers = active.workers.map((nodeName) => new Node(handle, nodeName));
    const nodes = [...controlPlanes, ...workers];
    const idleJoins = [...paused, ...lost].map((nodeName) => idleNode(handle, nodeName));
    const commands = new ClusterCommands(handle, nodes);

    const stages = nodes.map(({ staged }) => staged);
    const allStaged = barrier(`${name}/staged`, this, stages);
    const checked = [allStaged, commands.departures([allStaged])];
    const begun = [...checked, commands.found([allStaged]), ...restoreEtcd(handle, controlPlanes, checked)];
    const controlPlaneJoins = inTurn(controlPlanes, begun, (member, after) => member.join(after));
    membersCheckpoint(handle, controlPlaneJoins);
    const controlPlaneRolls = inTurn(controlPlanes, controlPlaneJoins, (member, after) => member.roll(after));
    // A new worker starts while the control planes do. It cannot register until `objects` makes its token.
    const workerJoins = new Map(workers.map((worker) => [worker, worker.join(begun)]));
    const objects = commands.objects(controlPlaneRolls);
    const workerRolls = rollWorkers(handle, workerJoins, objects);
    const last = [objects, ...workerRolls, ...idleJoins];
    const roster = commands.roster(commands.teardown(last), last);
    credentialsCheckpoint(handle, [roster]);

    const onceServing = gateOf(objects, [...controlPlaneJoins, ...workerJoins.values()]);
    offerProvider(name, this, pki, onceServing);
    this.kubeconfig = onceServing(pki.kubeconfig);
    this.poolAccess = onceServing(poolAccessOf(handle, args));
    noteIssuer(this.poolAccess, this);
    this.ready = guard.passed(
      this,
      roster.id.apply(() => !settings.isDormant),
    );
    this.nodes = statusOf(nodes, roster);
    this.endpoint = pki.endpoint;
    this.caCertificate = pki.caCertificate;
    this.certificatesExpireAt = pki.certificatesExpireAt;
    const { kubeconfig, endpoint, caCertificate, ready, certificatesExpireAt } = this;
    this.registerOutputs({ kubeconfig, endpoint, caCertificate, ready, certificatesExpireAt, nodes: this.nodes });
  }

  /** A provider for resources in this cluster, made on first use. New credentials or a new endpoint never replace it. */
  get provider(): Provider {
    return providerOf(this);
  }
}
