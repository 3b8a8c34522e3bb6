import * as pulumi from "@pulumi/pulumi";
import { NodeState } from "../../args";
import { groupedBy, inLanes } from "../../driver/lanes";
import { USUAL_WAIT } from "../../protocol/connection";
import { type Facts, factsIn, parseFacts } from "../../protocol/host-report";
import { withProgram } from "../../protocol/payload";
import {
  type Context,
  joinData,
  type JoiningNode,
  rollData,
  type RosterEntry,
  stageData,
  type Target,
  targetData,
} from "../../protocol/verb-data";
import { fingerprint, shortHash } from "../../renderers/format/hashes";
import { renderGeneration } from "../../renderers/generation";
import type { RolloutSpec } from "../../spec/resolve/pool";
import { irreplaceable, REMAKEABLE } from "../engine/irreplaceable";
import { peek } from "../engine/outputs";
import { bindContents } from "../pki/fill-references";
import { type ExpectedReceipt, generationReceipt } from "../preview/applied-record";
import { shownBinaries, shownFiles, shownHost, shownMetadata } from "../preview/diff-inputs";
import { generationRendering, viewOf } from "../preview/partial-render";
import type { ClusterHandle } from "./cluster-handle";
import { type After, type Call, type Command, remote } from "./remote";
import { secretWordsOfFiles } from "./secret-words";

export const NODE_TYPE = "kubestrap:index:Node";

export function stageContext(handle: ClusterHandle, name: string): pulumi.Output<Context> {
  const { shape, keyrings, restore, skipChecks } = handle.settings;
  const bootSeconds = handle.settings.ssh(name).apply(({ waitSeconds = USUAL_WAIT }) => waitSeconds);
  const { drain, consents } = handle.settings.rollout(handle.settings.poolOf(name));
  const common = { restoreId: restore?.id, skipChecks, bootSeconds, drain, consents };
  if (!handle.settings.isControlPlane(name))
    return pulumi.output({ ...common, controlPlanes: handle.apiServers(), keyrings: handle.workersKeyrings() });
  // A paused worker matters only to a key's activation.
  const isRotating = Object.values(keyrings).some(({ keys }) => keys.length > 1);
  return pulumi.output({
    controlPlanes: handle.controlPlanes(),
    keyrings: handle.keyrings(),
    paused: isRotating ? shape.paused : [],
    ...common,
  });
}

/** One host. Its inputs exist only to be read in previews, and its commands do the work. */
export class Node extends pulumi.ComponentResource {
  readonly target: pulumi.Output<Target>;
  readonly ssh: Call["ssh"];
  readonly staged: pulumi.CustomResource;
  readonly facts: pulumi.Output<Facts>;
  private readonly receipt: ExpectedReceipt;
  private readonly rollout: pulumi.Output<RolloutSpec>;
  private rolled?: Command;

  constructor(
    private readonly handle: ClusterHandle,
    readonly nodeName: string,
  ) {
    const { settings, pki } = handle;
    const values = handle.values(nodeName);
    const generation = pulumi
      .all([settings.cluster, settings.node(nodeName)])
      .apply((specs) => renderGeneration(...specs));
    const view = viewOf(generation, settings.showable, generationRendering(nodeName));
    const shown = {
      host: shownHost(settings, nodeName, NodeState.Active, pki.fingerprintKey),
      files: shownFiles(view, values, pki.fingerprintKey),
      binaries: shownBinaries(view, pki.fingerprintKey),
      metadata: shownMetadata(nodeName, settings.metadata(nodeName), settings.showable, pki.fingerprintKey),
    };
    super(NODE_TYPE, `${handle.prefix}/${nodeName}`, shown, { parent: handle.parent });
    this.ssh = settings.ssh(nodeName);
    this.rollout = settings.rollout(settings.poolOf(nodeName));
    this.target = handle.target(nodeName);
    const incarnation = pulumi
      .all([pki.fingerprintKey, settings.identity(nodeName).address, settings.instance(nodeName)])
      .apply(([key, address, instance]) => fingerprint(key, `${address} ${instance}`));
    this.receipt = generationReceipt(view, values, pki.fingerprintKey).then(
      (entries) => entries && { ...entries, "host identity": pulumi.unsecret(incarnation) },
    );

    const kind = settings.isControlPlane(nodeName) ? "controlPlane" : "worker";
    const bound = generation.apply((value) => bindContents(value, values));
    // `roll` must not run again on an old report, which may say that the host is new.
    const triggers = pulumi
      .all([settings.repair, this.rollout])
      .apply(([repair, { drainTimeout }]) => [shortHash(repair), String(drainTimeout)]);
    const data = pulumi
      .all([this.target, generation, bound, triggers, stageContext(handle, nodeName), view.then(secretWordsOfFiles)])
      .apply(([target, generation, files, triggers, context, secretWords]) =>
        withProgram(kind, stageData(target, { generation, ...files, triggers }, { ...context, secretWords })),
      );
    const stage = this.run("stage", { verb: "stage", isFirst: true, data }, []);
    this.staged = stage;
    this.facts = pulumi
      .all([stage.stdout, pki.caCertificate, values["kubernetes-ca.crt"]!])
      .apply(([stdout, ...cas]) => parseFacts(stdout, nodeName, ...cas));
    this.registerOutputs();
  }

  join(after: pulumi.Resource[]): pulumi.CustomResource {
    const { handle, nodeName } = this;
    const controlPlanes = handle.settings.isControlPlane(nodeName) ? handle.controlPlanes() : undefined;
    const data = pulumi
      .all([this.target, this.facts, controlPlanes, this.rollout])
      .apply(([target, { nonce, certificate }, controlPlanes, { drainTimeout, consents }]) =>
        joinData(target, nonce, certificate, controlPlanes ? { controlPlanes, drainTimeout, consents } : {}),
      );
    const retain = handle.settings.retainHosts;
    return this.run("join", { verb: "join", takesHold: true, undo: "reset", retain, data }, after);
  }

  roll(after: After): pulumi.CustomResource {
    const { handle, nodeName } = this;
    const { controlPlanes, workers } = handle.settings.shape;
    const drain = controlPlanes.length === 1 && workers.length === 0 ? undefined : this.rollout.drain;
    const peers = controlPlanes.includes(nodeName) ? handle.controlPlanes() : handle.apiServers();
    const data = pulumi
      .all([this.target, this.facts, this.rollout, peers, handle.settings.skipChecks])
      .apply(([target, { nonce, certificate }, rollout, controlPlanes, skipChecks]) =>
        rollData(target, nonce, certificate, {
          controlPlanes,
          skipChecks,
          drain: rollout.drain,
          drainTimeout: rollout.drainTimeout,
          consents: rollout.consents,
        }),
      );
    this.rolled = this.run("roll", { verb: "roll", data, receipt: this.receipt, drain }, after);
    return this.rolled;
  }

  /** Whether the last `stage` found a host of no cluster. A preview takes that to be so if `stage` has never run. */
  async isNew(): Promise<boolean> {
    const { known } = await peek(this.facts);
    return known ? known.value.isUnclaimed : !(await peek(this.staged.id)).known;
  }

  /** For `objects`. */
  joining(): pulumi.Output<JoiningNode> {
    const token = this.handle.pki.credentials[this.nodeName]?.["bootstrap-token"];
    return pulumi
      .all([this.target, this.facts, token])
      .apply(([{ node: name, address, instance }, { nonce, isUnclaimed, needsCertificate, certificate }, token]) => ({
        ...{ name, address, instance, nonce, isUnclaimed },
        token: needsCertificate || certificate.outdated ? token : undefined,
        mayBeNew: needsCertificate,
      }));
  }

  /** For `roster`. */
  expected(): pulumi.Output<RosterEntry> {
    return pulumi
      .all([this.facts, this.handle.settings.metadata(this.nodeName)])
      .apply(([{ nonce }, metadata]) => ({ name: this.nodeName, nonce, metadata }));
  }

  /** Needs `roll` to have been called. */
  configVersion(): pulumi.Output<string> {
    return this.rolled!.stdout.apply((stdout) => factsIn(stdout).get("config-version") ?? "");
  }

  run(name: string, call: Omit<Call, "ssh">, after: After): Command {
    return remote(`${this.handle.prefix}/${this.nodeName}/${name}`, { ...call, ssh: this.ssh }, this, after);
  }
}

/** A node that is paused or lost. Its `join` stays, since deleting that would dial the host. */
export function idleNode(handle: ClusterHandle, name: string): pulumi.CustomResource {
  const { settings } = handle;
  const isLost = settings.shape.lost.includes(name);
  const prefix = `${handle.prefix}/${name}`;
  const host = shownHost(settings, name, isLost ? NodeState.Lost : NodeState.Paused, handle.pki.fingerprintKey);
  // Its files then show what changed meanwhile once it is active again.
  const options = {
    parent: handle.parent,
    ignoreChanges: ["files", "binaries", "metadata"],
    ...(isLost && REMAKEABLE),
  };
  const parent = new pulumi.ComponentResource(NODE_TYPE, prefix, { host }, options);
  const call = { ssh: settings.ssh(name), verb: "join", dormant: true, data: handle.target(name).apply(targetData) };
  // Its host is not told of a successor.
  const hooks = irreplaceable(`${prefix}/join`, "reset its host");
  const undoing = isLost ? {} : { undo: "reset", hooks };
  return remote(`${prefix}/join`, { ...call, ...undoing, retain: settings.retainHosts }, parent, []);
}

/**
 * Each pool has a canary and then its lanes. A worker rolls once it has joined, and has its token from `objects`.
 * A new one has nothing to interrupt, and so takes no turn.
 */
export function rollWorkers(
  { settings }: ClusterHandle,
  joins: Map<Node, pulumi.Resource>,
  objects: pulumi.Resource,
): pulumi.Resource[] {
  return groupedBy([...joins.keys()], ({ nodeName }) => settings.poolOf(nodeName)).flatMap(([pool, members]) =>
    inLanes<Node, pulumi.Resource>(
      members,
      settings.maxUnavailable(pool),
      (worker, after) => worker.roll([objects, joins.get(worker)!, after.then((earlier) => earlier ?? objects)]),
      (worker) => worker.isNew(),
    ),
  );
}
