import * as pulumi from "@pulumi/pulumi";
import { joinData, rollData, stageData, type Target } from "../renderers/commands";
import { renderGeneration } from "../renderers/generation";
import { shortHash } from "../renderers/serialize";
import { identityOf, type RolloutSpec } from "../spec/resolve";
import { bindContents, type Values } from "./binding";
import { type Facts, factsIn, parseFacts } from "./facts";
import { HOST_PROGRAM } from "./payload";
import type { ClusterPki } from "./pki";
import { type ExpectedReceipt, generationReceipt } from "./receipt";
import { type After, type Call, type Command, remote } from "./remote";
import type { Settings } from "./settings";
import { shownBinaries, shownFiles, shownMetadata } from "./shown";
import { generationRendering, viewOf } from "./views";

/** One host. Its inputs exist only to be read in previews, and its commands do the work. */
export class Node extends pulumi.ComponentResource {
  readonly target: pulumi.Output<Target>;
  readonly ssh: Call["ssh"];
  readonly staged: pulumi.CustomResource;
  readonly facts: pulumi.Output<Facts>;
  private readonly prefix: string;
  private readonly receipt: ExpectedReceipt;
  private readonly rollout: pulumi.Output<RolloutSpec>;
  private readonly isAlone: boolean;
  private rolled?: Command;

  constructor(
    clusterName: string,
    readonly nodeName: string,
    settings: Settings,
    pki: ClusterPki,
    parent: pulumi.Resource,
  ) {
    const { controlPlanes, workers } = settings.shape;
    const values: Values = {
      ...pki.credentials[nodeName],
      ...Object.fromEntries(controlPlanes.map((name) => [`address/${name}`, settings.identity(name).address])),
    };
    const generation = pulumi
      .all([settings.cluster, settings.node(nodeName)])
      .apply((specs) => renderGeneration(...specs));
    const view = viewOf(generation, settings.showable, generationRendering(nodeName));
    const shown = {
      files: shownFiles(view, values, pki.fingerprintKey),
      binaries: shownBinaries(view, pki.fingerprintKey),
      metadata: shownMetadata(nodeName, settings.metadata(nodeName), settings.showable, pki.fingerprintKey),
    };
    const prefix = `${clusterName}/${nodeName}`;
    super("kubestrap:index:Node", prefix, shown, { parent });
    this.prefix = prefix;
    this.receipt = generationReceipt(view, values, pki.fingerprintKey);
    this.ssh = settings.ssh(nodeName);
    this.rollout = settings.rollout(settings.poolOf(nodeName));
    this.isAlone = controlPlanes.length + workers.length === 1;
    this.target = pulumi
      .all([pki.clusterId, settings.identity(nodeName), this.rollout.timeout])
      .apply(([cluster, node, timeout]) => ({
        cluster,
        node: node.name,
        address: node.address,
        identity: identityOf(node),
        timeout,
      }));

    // `found` must not decide on an old report, so control planes report again whenever their number changes.
    const peers = controlPlanes.includes(nodeName) ? controlPlanes : [];
    const bound = generation.apply((value) => bindContents(value, values));
    const data = pulumi
      .all([this.target, generation, bound, settings.repair])
      .apply(([target, generation, files, repair]) =>
        stageData(target, HOST_PROGRAM, { generation, ...files, triggers: [shortHash(repair), ...peers] }),
      );
    const stage = remote(`${prefix}/stage`, { ssh: this.ssh, verb: "stage", data }, this, []);
    this.staged = stage;
    this.facts = pulumi
      .all([stage.stdout, pki.caCertificate])
      .apply(([stdout, ca]) => parseFacts(stdout, nodeName, ca));
    this.registerOutputs();
  }

  /** A control plane is given them all, and enters etcd through any other. */
  join(after: pulumi.Resource[], controlPlanes: Node[] = []): pulumi.CustomResource {
    const peers = controlPlanes.filter((peer) => peer !== this);
    const data = pulumi
      .all([
        this.target,
        this.facts.nonce,
        pulumi.all(peers.map(({ target }) => target.address)),
        this.facts.unusableCertificate,
      ])
      .apply((values) => joinData(...values));
    return remote(`${this.prefix}/join`, { ssh: this.ssh, verb: "join", undo: "reset", data }, this, after);
  }

  roll(after: After): pulumi.CustomResource {
    const drain = this.isAlone ? undefined : this.rollout.drain;
    const data = pulumi.all([this.target, this.facts.nonce, this.rollout]).apply((values) => rollData(...values));
    this.rolled = remote(
      `${this.prefix}/roll`,
      { ssh: this.ssh, verb: "roll", data, receipt: this.receipt, drain },
      this,
      after,
    );
    return this.rolled;
  }

  /** Needs `roll` to have been called. */
  configVersion(): pulumi.Output<string> {
    return this.rolled!.stdout.apply((stdout) => factsIn(stdout).get("config-version") ?? "");
  }
}
