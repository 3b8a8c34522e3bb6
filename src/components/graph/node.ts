import * as pulumi from "@pulumi/pulumi";
import { NodeState } from "../../args";
import type { JoiningNode, RosterEntry } from "../../protocol/cluster-work";
import { USUAL_WAIT } from "../../protocol/connection";
import { type Facts, factsIn, parseFacts } from "../../protocol/host-report";
import { withProgram } from "../../protocol/payload";
import type { ControlPlane, KeyringRecords, Target } from "../../protocol/records";
import type { Values } from "../../protocol/verb-data";
import { fingerprint } from "../../renderers/format/hashes";
import type { RolloutSpec } from "../../spec/resolve/pool";
import { peek } from "../engine/outputs";
import type { ExpectedReceipt } from "../preview/applied-record";
import { shownHost, shownMetadata } from "../preview/diff-inputs";
import { type ClusterHandle, targetOf } from "./cluster-handle";
import { bindNodeGeneration } from "./generation";
import { type After, type Call, type Command, dataOf, remote } from "./remote";

export const NODE_TYPE = "kubestrap:index:Node";

/** What a node is told of the rest of its cluster. */
export interface Surroundings {
  controlPlanes: pulumi.Output<ControlPlane[]>;
  keyrings: pulumi.Output<KeyringRecords>;
  paused?: string[];
}

/** What `stage` checks a host against. */
export function preflightValues(
  { settings }: ClusterHandle,
  name: string,
  surroundings: Surroundings,
): pulumi.Output<Values> {
  const { drain, consents } = settings.rollout(settings.poolOf(name));
  return pulumi.output({
    ...{ ...surroundings, drain, consents },
    restoreId: settings.restore?.id,
    skippedChecks: settings.skipChecks,
    bootSeconds: settings.ssh(name).apply(({ waitSeconds = USUAL_WAIT }) => waitSeconds),
  });
}

/** One host. Its inputs exist only to be read in previews, and its commands do the work. */
export class Node extends pulumi.ComponentResource {
  readonly target: pulumi.Output<Target>;
  readonly staged: pulumi.CustomResource;
  readonly facts: pulumi.Output<Facts>;
  private readonly ssh: Call["ssh"];
  private readonly receipt: ExpectedReceipt;
  private readonly rollout: pulumi.Output<RolloutSpec>;
  private rolled?: Command;

  constructor(
    private readonly cluster: ClusterHandle,
    readonly nodeName: string,
    private readonly surroundings: Surroundings,
  ) {
    const { settings, pki, prefix, parent } = cluster;
    const generation = bindNodeGeneration(cluster, nodeName);
    const shown = {
      host: shownHost(settings, nodeName, NodeState.Active, pki.fingerprintKey),
      ...generation.shown,
      metadata: shownMetadata(settings, nodeName, pki.fingerprintKey),
    };
    super(NODE_TYPE, `${prefix}/${nodeName}`, shown, { parent });
    this.ssh = settings.ssh(nodeName);
    this.rollout = settings.rollout(settings.poolOf(nodeName));
    this.target = targetOf(cluster, nodeName);
    const incarnation = pulumi
      .all([pki.fingerprintKey, settings.identity(nodeName).address, settings.instance(nodeName)])
      .apply(([key, address, instance]) => fingerprint(key, `${address} ${instance}`));
    this.receipt = generation
      .receipt()
      .then((entries) => entries && { ...entries, "host identity": pulumi.unsecret(incarnation) });

    // `roll` must not run again on an old report, which may say that the host is new.
    const triggers = pulumi.output({ triggers: [settings.repair, this.rollout.drainTimeout.apply(String)] });
    const data = dataOf(
      "stage",
      this.target,
      generation.values,
      preflightValues(cluster, nodeName, surroundings),
      triggers,
    ).apply((statements) => withProgram(settings.isControlPlane(nodeName) ? "controlPlane" : "worker", statements));
    const stage = this.run("stage", { verb: "stage", isFirst: true, data }, []);
    this.staged = stage;
    this.facts = pulumi
      .all([stage.stdout, pki.caCertificate, pki.credentials[nodeName]!["kubernetes-ca.crt"]!])
      .apply(([stdout, ...cas]) => parseFacts(stdout, nodeName, ...cas));
    this.registerOutputs();
  }

  join(after: pulumi.Resource[]): pulumi.CustomResource {
    const { settings } = this.cluster;
    // A worker's would run again for each change of these, with nothing to do.
    const membership = settings.isControlPlane(this.nodeName) ? [this.peers(), this.rollout] : [];
    const data = dataOf("join", this.target, this.facts, ...membership);
    return this.run(
      "join",
      { verb: "join", takesHold: true, undo: "reset", retain: settings.retainHosts, data },
      after,
    );
  }

  roll(after: After): pulumi.CustomResource {
    const { shape, skipChecks } = this.cluster.settings;
    const data = dataOf(
      "roll",
      this.target,
      this.facts,
      this.rollout,
      this.peers(),
      pulumi.output({ skippedChecks: skipChecks }),
    );
    const isAlone = shape.controlPlanes.length === 1 && shape.workers.length === 0;
    const circumstances = {
      drain: isAlone ? undefined : this.rollout.drain,
      hasPausedPeer: shape.controlPlanes.some((name) => shape.paused.includes(name)),
    };
    this.rolled = this.run("roll", { verb: "roll", data, receipt: this.receipt, circumstances }, after);
    return this.rolled;
  }

  /** Whether the last `stage` found a host of no cluster. A preview takes that to be so if `stage` has never run. */
  async isNew(): Promise<boolean> {
    const { known } = await peek(this.facts);
    return known ? known.value.isUnclaimed : !(await peek(this.staged.id)).known;
  }

  /** For `objects`. */
  joining(): pulumi.Output<JoiningNode> {
    const token = this.cluster.pki.credentials[this.nodeName]?.["bootstrap-token"];
    return pulumi
      .all([this.target, this.facts, token])
      .apply(
        ([
          { node: name, address, instance },
          { nonce, isUnclaimed, needsCertificate, outdatedCertificate },
          token,
        ]) => ({
          ...{ name, address, instance, nonce, isUnclaimed },
          token: needsCertificate || outdatedCertificate ? token : undefined,
          mayBeNew: needsCertificate,
        }),
      );
  }

  /** For `roster`. */
  expected(): pulumi.Output<RosterEntry> {
    return pulumi
      .all([this.facts, this.cluster.settings.metadata(this.nodeName)])
      .apply(([{ nonce }, metadata]) => ({ name: this.nodeName, nonce, metadata }));
  }

  /** Needs `roll` to have been called. */
  configVersion(): pulumi.Output<string> {
    return this.rolled!.stdout.apply((stdout) => factsIn(stdout).get("config-version") ?? "");
  }

  run(name: string, call: Omit<Call, "ssh">, after: After): Command {
    return remote(`${this.cluster.prefix}/${this.nodeName}/${name}`, { ...call, ssh: this.ssh }, this, after);
  }

  private peers(): pulumi.Output<Values> {
    return this.surroundings.controlPlanes.apply((controlPlanes) => ({ controlPlanes }));
  }
}
