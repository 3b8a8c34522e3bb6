import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs } from "../spec/args";
import { ClusterCommands } from "./cluster-commands";
import { groupedBy, inLanes, inTurn } from "./lanes";
import { Node } from "./node";
import { ClusterPki } from "./pki";
import { barrier } from "./remote";
import { Settings } from "./settings";
import { type NodeStatus, statusOf } from "./status";

// Kept off the class, where Pulumi would take it for an output.
const providers = new WeakMap<Cluster, { name: string; provider?: Provider }>();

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
  /** By node name. */
  readonly nodes: pulumi.Output<Record<string, NodeStatus>>;
  /** When the first certificate expires, in RFC 3339 form. Any `up` in the 120 days before then renews it. */
  readonly certificatesExpireAt: pulumi.Output<string>;

  constructor(name: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const settings = new Settings(name, args);
    // The arguments hold credentials, and Pulumi would store them as they are.
    super("kubestrap:index:Cluster", name, {}, opts);
    void settings.warnings.then((warnings) => Promise.all(warnings.map((warning) => pulumi.log.warn(warning, this))));

    const pki = new ClusterPki(name, settings.pki(), { parent: this });
    const node = (nodeName: string): Node => new Node(name, nodeName, settings, pki, this);
    const controlPlanes = settings.shape.controlPlanes.map(node);
    const workers = settings.shape.workers.map(node);
    const nodes = [...controlPlanes, ...workers];
    const commands = new ClusterCommands(name, settings, pki, nodes, this);

    const stages = nodes.map(({ staged }) => staged);
    const allStaged = barrier(`${name}/staged`, this, stages);
    const found = commands.found([allStaged]);
    const controlPlaneJoins = inTurn(controlPlanes, [allStaged, found], (member, after) =>
      member.join(after, controlPlanes),
    );
    const controlPlaneRolls = inTurn(controlPlanes, controlPlaneJoins, (member, after) => member.roll(after));
    // A new worker starts while the control planes do. It cannot register until `objects` makes its token.
    const workerJoins = new Map(workers.map((worker) => [worker, worker.join([allStaged, found])]));
    const objects = commands.objects(controlPlaneRolls);
    const workerRolls = groupedBy(workers, ({ nodeName }) => settings.poolOf(nodeName)).flatMap(([pool, members]) =>
      inLanes<Node, pulumi.Resource>(members, settings.maxUnavailable(pool), (worker, after) =>
        worker.roll(after.then((earlier) => [objects, workerJoins.get(worker)!, ...earlier])),
      ),
    );
    const roster = commands.roster([objects, ...workerRolls]);

    // Ids, unlike a command's output, stay known in the preview of a change.
    const serving = [objects, ...controlPlaneJoins, ...workerJoins.values()].map(({ id }) => id);
    this.kubeconfig = pulumi.all([pki.kubeconfig, ...serving]).apply(([kubeconfig]) => kubeconfig!);
    this.ready = roster.id.apply(() => true);
    this.nodes = statusOf(nodes, roster);
    this.endpoint = pki.endpoint;
    this.caCertificate = pki.caCertificate;
    this.certificatesExpireAt = pki.certificatesExpireAt;
    providers.set(this, { name });
    const { kubeconfig, endpoint, caCertificate, ready, certificatesExpireAt } = this;
    this.registerOutputs({ kubeconfig, endpoint, caCertificate, ready, certificatesExpireAt, nodes: this.nodes });
  }

  /** A provider for resources in this cluster, made on first use. New credentials or a new endpoint never replace it. */
  get provider(): Provider {
    const entry = providers.get(this)!;
    entry.provider ??= new Provider(
      entry.name,
      { kubeconfig: this.kubeconfig, clusterIdentifier: "kubestrap" },
      { parent: this },
    );
    return entry.provider;
  }
}
