import * as pulumi from "@pulumi/pulumi";
import { type Context, foundData, objectsData, rosterData } from "../renderers/commands";
import { type ClusterObjects, renderManifests, renderObjects } from "../renderers/objects";
import type { KubernetesObject } from "../renderers/objects/object";
import type { Node } from "./node";
import { addonsReceipt } from "./receipt";
import { type Call, type Command, remote } from "./remote";
import type { Scope } from "./scope";
import { shownManifests, shownObjects } from "./shown";
import { OBJECTS_RENDERING, type ObjectsView, viewOf } from "./views";

/** The commands that run once for the whole cluster, on its first control plane. Its input shows the add-ons in previews. */
export class ClusterCommands extends pulumi.ComponentResource {
  private readonly rendered: pulumi.Output<ClusterObjects>;
  private readonly view: Promise<ObjectsView>;
  private readonly manifests: pulumi.Output<KubernetesObject[]>;

  constructor(
    private readonly scope: Scope,
    private readonly nodes: Node[],
  ) {
    const { prefix, settings, pki, parent } = scope;
    const rendered = pulumi.all([settings.cluster, settings.pools]).apply((specs) => renderObjects(...specs));
    const manifests = settings.manifests.apply(renderManifests);
    const view = viewOf(rendered, settings.showable, OBJECTS_RENDERING);
    const shown = {
      objects: shownObjects(view, pki.fingerprintKey),
      manifests: shownManifests(manifests, settings.showable, pki.fingerprintKey),
    };
    super("kubestrap:index:ClusterObjects", prefix, shown, { parent });
    this.manifests = manifests;
    this.rendered = rendered;
    this.view = view;
    this.registerOutputs();
  }

  found(after: pulumi.Resource[]): Command {
    const { settings } = this.scope;
    const reports = this.nodes.filter(({ nodeName }) => settings.isControlPlane(nodeName)).map(({ facts }) => facts);
    const data = pulumi.all([this.target, pulumi.all(reports)]).apply(([target, all]) => {
      const hasData = Boolean(settings.restore) || all.some(({ hasEtcdData }) => hasEtcdData);
      return foundData(target, all[0]?.nonce ?? "none", hasData);
    });
    return this.run({ verb: "found", undo: "unfound", once: true, data }, after);
  }

  objects(after: pulumi.Resource[]): Command {
    const { pki } = this.scope;
    const nodes = this.nodes.map((node) => node.joining());
    const data = pulumi
      .all([this.target, this.rendered, pulumi.all(nodes), this.context()])
      .apply((values) => objectsData(...values));
    return this.run({ verb: "objects", data, receipt: addonsReceipt(this.view, "early", pki.fingerprintKey) }, after);
  }

  roster(after: pulumi.Resource[]): Command {
    const { pki } = this.scope;
    const nodes = this.nodes.map((node) => node.expected());
    const data = pulumi
      .all([this.target, this.rendered, this.manifests, pulumi.all(nodes), this.context()])
      .apply((values) => rosterData(...values));
    const receipt = addonsReceipt(this.view, "late", pki.fingerprintKey);
    return this.run({ verb: "roster", undo: "teardown", data, receipt }, after);
  }

  private get target(): Node["target"] {
    return this.scope.target(this.scope.settings.shape.first);
  }

  private context(): pulumi.Output<Context> {
    const { scope } = this;
    return pulumi.output({
      controlPlanes: scope.controlPlanes(),
      keyrings: scope.keyrings(),
      paused: scope.settings.shape.paused,
      kubernetesVersion: scope.settings.cluster.kubernetesVersion,
      skipChecks: scope.settings.skipChecks,
      drainTimeout: scope.settings.rollout().drainTimeout,
    });
  }

  private run({ undo, receipt, ...call }: Omit<Call, "ssh">, after: pulumi.Resource[]): Command {
    const { shape, isDormant, retainHosts } = this.scope.settings;
    const details = {
      ssh: this.scope.settings.ssh(shape.first),
      undo: shape.lost.includes(shape.first) ? undefined : undo,
      receipt: isDormant ? undefined : receipt,
      dormant: isDormant,
      retain: retainHosts,
    };
    return remote(`${this.scope.prefix}/${call.verb}`, { ...call, ...details }, this, after);
  }
}
