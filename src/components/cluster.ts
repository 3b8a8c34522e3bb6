import type { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { Adoption, type ClusterArgs } from "../args";
import { mayGoBack } from "../spec/resolve/cluster";
import { validateCluster } from "../spec/validate";
import { ClusterPki } from "./cluster-pki";
import { ClusterCommands } from "./graph/cluster-commands";
import { ControlPlanes } from "./graph/control-planes";
import { idleControlPlanes } from "./graph/dormant-join";
import { refuseUnsafeMove } from "./graph/format-1";
import { gateOf, offerProvider, providerOf } from "./graph/kubernetes-provider";
import { unionOf } from "./graph/node-set";
import { type NodeStatus, statusOfNodes } from "./graph/node-status";
import { ownCluster } from "./graph/own-cluster";
import { noteIssuer, poolAccessOf } from "./graph/pool-access";
import { barrier } from "./graph/remote";
import { restoreEtcd } from "./graph/restore";
import { credentialsCheckpoint, membersCheckpoint } from "./graph/transition-guards";
import { WorkerGroup } from "./graph/worker-group";
import { DeferredArgs } from "./inputs/deferred-args";
import { pkiArgsOf } from "./inputs/pki-args";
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
    const input = new DeferredArgs(`Cluster "${name}"`, args, validateCluster);
    const settings = new ResolvedSpec(input);
    const type = "kubestrap:index:Cluster";
    const settled = input.settled.then(() => refuseUnsafeMove(type, name, opts, settings));
    const guard = new RenameGuard(type, name, opts, settled, () => holdingsOf(settings));
    // The arguments hold credentials, and Pulumi would store them as they are.
    super(guard.type, name, guard.inputs, guard.options);
    void input.settled.then(({ warnings }) => Promise.all(warnings.map((warning) => pulumi.log.warn(warning, this))));

    const pki = new ClusterPki(name, pkiArgsOf(args, settings), { parent: this });
    const cluster = ownCluster(name, settings, pki, this);
    const controlPlanes = new ControlPlanes(cluster);
    const workers = new WorkerGroup(cluster);
    cluster.dialling.register.run(name, cluster.dialling.launcher, this);
    const nodes = unionOf([controlPlanes, workers.nodes]);
    const idle = idleControlPlanes(cluster);
    const commands = new ClusterCommands(cluster, controlPlanes.nodes, nodes);

    const allStaged = barrier(`${name}/staged`, this, nodes.stages);
    const departures = commands.departures([allStaged]);
    const checked = [allStaged, departures, ...commands.preludes([allStaged, departures])];
    const begun = [...checked, commands.found([allStaged]), ...restoreEtcd(cluster, controlPlanes.nodes, checked)];
    const controlPlaneJoins = controlPlanes.join(begun);
    membersCheckpoint(cluster, controlPlaneJoins);
    // Our workers cannot verify kubeadm's API servers, so they go back first: by an edit, and in a destroy.
    const joined = workers.join(mayGoBack(input.immediate) ? [...begun, ...controlPlaneJoins] : begun);
    const givenBack = input.immediate.adoption === Adoption.GiveBack ? workers.roll([joined]) : undefined;
    const objects = commands.objects(controlPlanes.roll([...controlPlaneJoins, ...(givenBack ?? [])])).done;
    const last = [objects, joined, ...(givenBack ?? workers.roll([objects, joined])), ...idle];
    const roster = commands.roster(commands.teardown(last), last);
    credentialsCheckpoint(cluster, [roster.done]);

    const onceServing = gateOf(objects, [...controlPlaneJoins, joined]);
    offerProvider(name, this, pki, onceServing);
    this.kubeconfig = onceServing(pki.kubeconfig);
    this.poolAccess = onceServing(poolAccessOf(cluster, args));
    noteIssuer(this.poolAccess, this);
    this.ready = guard.passed(
      this,
      roster.done.id.apply(() => !settings.isDormant),
    );
    this.nodes = statusOfNodes(nodes, roster);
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
