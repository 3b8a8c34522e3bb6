import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { loginOf } from "../../protocol/connection";
import { type Facts, factsIn, parseFacts } from "../../protocol/host-report";
import type { Job } from "../../protocol/jobs";
import { versionsOf } from "../../protocol/plan";
import type { Target } from "../../protocol/records";
import { NODE_TYPE } from "../../protocol/resource-types";
import type { Values } from "../../protocol/verb-data";
import { fingerprint } from "../../renderers/format/hashes";
import type { RolloutSpec } from "../../spec/resolve/pool";
import { forecastHooks } from "../preview/announce-restarts";
import { encodeReceipt, type ExpectedReceipt } from "../preview/applied-record";
import { shownHost, shownMetadata } from "../preview/diff-inputs";
import { showApplied } from "../preview/show-applied";
import { type ClusterHandle, dialledOf, sshOf, targetOf } from "./cluster-handle";
import { driven } from "./driven";
import { refuseFormerWorker } from "./earlier-receipts";
import { formerCommand, stdoutOfFormerCommand } from "./format-1";
import { bindNodeGeneration } from "./generation";
import { warnOfNotices } from "./notices";
import { bootSecondsOf, preflightValues, rollTriggers, type Surroundings } from "./preflight";
import { type After, type Call, type Command, dataOf, remote } from "./remote";

/** One active control plane. */
export class ControlPlaneNode extends pulumi.ComponentResource {
  readonly target: pulumi.Output<Target>;
  readonly staged: pulumi.CustomResource;
  readonly facts: pulumi.Output<Facts>;
  private readonly shown: pulumi.Inputs;
  private readonly receipt: ExpectedReceipt;
  private readonly rollout: pulumi.Output<RolloutSpec>;
  private readonly peers: pulumi.Output<Values>;
  private rolled?: local.Command;

  constructor(
    private readonly cluster: ClusterHandle,
    readonly nodeName: string,
    surroundings: Surroundings,
  ) {
    const { settings, pki, prefix, parent, dialling } = cluster;
    super(NODE_TYPE, `${prefix}/${nodeName}`, {}, { parent });
    const generation = bindNodeGeneration(cluster, nodeName, pki.credentials[nodeName]!);
    this.shown = {
      host: shownHost(settings, nodeName, pki.fingerprintKey),
      ...generation.shown,
      metadata: shownMetadata(settings, nodeName, pki.fingerprintKey),
    };
    const pool = settings.poolOf(nodeName);
    this.rollout = settings.rollout(pool);
    this.target = targetOf(cluster, nodeName);
    this.peers = surroundings.controlPlanes.apply((controlPlanes) => ({ controlPlanes }));
    const incarnation = pulumi
      .all([pki.fingerprintKey, settings.identity(nodeName).address, settings.instance(nodeName)])
      .apply(([key, address, instance]) => fingerprint(key, `${address} ${instance}`));
    this.receipt = generation
      .receipt()
      .then((entries) => entries && { ...entries, "host identity": pulumi.unsecret(incarnation) });

    const preflight = preflightValues(cluster, pool, surroundings);
    const isCanary = nodeName === settings.shape.first ? "yes" : undefined;
    const values = pulumi.all([generation.values(), preflight, rollTriggers(cluster, pool)]);
    const job = pulumi
      .all([sshOf(cluster, nodeName), this.target, generation.plan.apply(versionsOf), values])
      .apply(([ssh, target, versions, parts]): Job => ({
        ...{ verb: "stage-control-plane", login: loginOf(ssh, true), target, versions, isControlPlane: true },
        values: Object.assign({ bootSeconds: bootSecondsOf(ssh), isCanary }, ...parts),
      }));
    const name = `${prefix}/${nodeName}/stage`;
    const stage = driven(name, { launcher: dialling.launcher, job, hooks: warnOfNotices(name, this) }, this, [
      dialling.register.command,
    ]);
    this.staged = formerCommand(name, stage, this);
    this.facts = pulumi
      .all([stage.stdout, pki.caCertificate, pki.credentials[nodeName]!["kubernetes-ca.crt"]!])
      .apply(([stdout, ...cas]) => parseFacts(stdout, nodeName, ...cas));
    this.registerOutputs();
  }

  join(after: pulumi.Resource[]): pulumi.CustomResource {
    const data = dataOf("join", this.target, this.facts, this.peers, this.rollout);
    const retain = this.cluster.settings.retainHosts;
    return this.run("join", { verb: "join", takesHold: true, undo: "reset", retain, data }, after);
  }

  roll(after: After): pulumi.CustomResource {
    const { settings, prefix, dialling } = this.cluster;
    const { shape, skipChecks } = settings;
    const name = `${prefix}/${this.nodeName}/roll`;
    const job = pulumi
      .all([
        dialledOf(this.cluster, this.nodeName),
        this.facts,
        this.rollout,
        this.peers,
        skipChecks,
        encodeReceipt(this.receipt),
      ])
      .apply(
        ([
          node,
          { nonce, outdatedHash },
          { gate, drain, drainTimeout, consents },
          peers,
          skippedChecks,
          receipt,
        ]): Job => ({
          ...{ verb: "roll-control-plane", ...node, gate, receipt },
          values: { ...peers, nonce, outdatedHash, drain, drainTimeout, consents, skippedChecks },
        }),
      );
    const isAlone = shape.controlPlanes.length === 1 && shape.workers.length === 0;
    const circumstances = {
      node: this.nodeName,
      drain: isAlone ? undefined : this.rollout.drain,
      hasPausedPeer: shape.controlPlanes.some((other) => shape.paused.includes(other)),
    };
    const forecast = forecastHooks(name, this.receipt, this, circumstances, stdoutOfFormerCommand);
    const hooks = forecast && {
      ...forecast,
      beforeCreate: [refuseFormerWorker(this.cluster, this.nodeName), ...forecast.beforeCreate!],
    };
    this.rolled = driven(name, { launcher: dialling.launcher, job, hooks }, this, after);
    showApplied(`${prefix}/${this.nodeName}/files`, this.shown, this, [this.rolled]);
    return formerCommand(name, this.rolled, this);
  }

  /** Needs `roll` to have been called. */
  configVersion(): pulumi.Output<string> {
    return this.rolled!.stdout.apply((stdout) => factsIn(stdout).get("config-version") ?? "");
  }

  run(name: string, call: Omit<Call, "ssh">, after: After): Command {
    const ssh = sshOf(this.cluster, this.nodeName);
    return remote(`${this.cluster.prefix}/${this.nodeName}/${name}`, { ...call, ssh }, this, after);
  }
}
