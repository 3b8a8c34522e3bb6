import * as pulumi from "@pulumi/pulumi";
import { type Context, departuresData, foundData, objectsData, rosterData, targetData } from "../../protocol/verb-data";
import { type ClusterObjects, renderManifests, renderObjects } from "../../renderers/objects";
import type { KubernetesObject } from "../../renderers/objects/object";
import { addonsReceipt } from "../preview/applied-record";
import { shownManifests, shownObjects } from "../preview/diff-inputs";
import { OBJECTS_RENDERING, type ObjectsView, viewOf } from "../preview/partial-render";
import type { ClusterHandle } from "./cluster-handle";
import { warnOfLeftObjects } from "./left-objects";
import type { Node } from "./node";
import { type Call, type Command, remote } from "./remote";
import { secretWordsOfAddons } from "./secret-words";
import { idOf, teardown } from "./teardown";

/** The commands that run once for the whole cluster, on its first control plane. Its input shows the add-ons in previews. */
export class ClusterCommands extends pulumi.ComponentResource {
  private readonly rendered: pulumi.Output<ClusterObjects>;
  private readonly view: Promise<ObjectsView>;
  private readonly manifests: pulumi.Output<KubernetesObject[]>;

  constructor(
    private readonly handle: ClusterHandle,
    private readonly nodes: Node[],
  ) {
    const { prefix, settings, pki, parent } = handle;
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
    const { settings } = this.handle;
    const reports = this.nodes.filter(({ nodeName }) => settings.isControlPlane(nodeName)).map(({ facts }) => facts);
    const data = pulumi.all([this.target, pulumi.all(reports)]).apply(([target, all]) => {
      const hasData = Boolean(settings.restore) || all.some(({ hasEtcdData }) => hasEtcdData);
      return foundData(target, all[0]?.nonce ?? "none", hasData);
    });
    return this.run({ verb: "found", undo: "unfound", once: true, data }, after);
  }

  departures(after: pulumi.Resource[]): Command {
    const nonce =
      this.nodes.find(({ nodeName }) => nodeName === this.handle.settings.shape.first)?.facts.nonce ?? "none";
    const data = pulumi
      .all([this.target, nonce, pulumi.all(this.nodes.map(({ target }) => target)), this.handle.departures()])
      .apply(([target, nonce, activeNodes, context]) => departuresData(target, nonce, { ...context, activeNodes }));
    return this.run({ verb: "departures", data }, after);
  }

  objects(after: pulumi.Resource[]): Command {
    const { pki } = this.handle;
    const nodes = this.nodes.map((node) => node.joining());
    const data = pulumi
      .all([this.target, this.rendered, pulumi.all(nodes), this.context()])
      .apply((values) => objectsData(...values));
    return this.run({ verb: "objects", data, receipt: addonsReceipt(this.view, "early", pki.fingerprintKey) }, after);
  }

  /** `after` has all that it must be deleted before. */
  teardown(after: pulumi.Resource[]): Command {
    const { prefix, settings, parent } = this.handle;
    const call = { ...this.onFirst("teardown"), data: this.target.apply(targetData), retain: settings.retainHosts };
    return teardown(`${prefix}/teardown`, call, parent, after);
  }

  roster(ending: Command, after: pulumi.Resource[]): Command {
    const { prefix, pki, settings } = this.handle;
    const nodes = this.nodes.map((node) => node.expected());
    const context = pulumi
      .all([this.context(), settings.deleteWithData, idOf(ending), this.view.then(secretWordsOfAddons)])
      .apply(([common, deleteWithData, teardownId, secretWords]) => ({
        ...common,
        deleteWithData,
        teardownId,
        secretWords,
      }));
    const data = pulumi
      .all([this.target, this.rendered, this.manifests, pulumi.all(nodes), context])
      .apply((values) => rosterData(...values));
    const receipt = addonsReceipt(this.view, "late", pki.fingerprintKey);
    return this.run({ verb: "roster", data, receipt, hooks: warnOfLeftObjects(prefix, this) }, after);
  }

  private get target(): Node["target"] {
    return this.handle.target(this.handle.settings.shape.first);
  }

  private context(): pulumi.Output<Context> {
    const { handle } = this;
    const common = pulumi.output({
      controlPlanes: handle.controlPlanes(),
      keyrings: handle.keyrings(),
      kubernetesVersion: handle.settings.cluster.kubernetesVersion,
      skipChecks: handle.settings.skipChecks,
    });
    return pulumi.all([common, handle.departures()]).apply((parts) => Object.assign({}, ...parts));
  }

  private onFirst(undo?: string): Pick<Call, "ssh" | "undo"> {
    const { shape } = this.handle.settings;
    return { ssh: this.handle.settings.ssh(shape.first), undo: shape.lost.includes(shape.first) ? undefined : undo };
  }

  private run({ undo, receipt, ...call }: Omit<Call, "ssh">, after: pulumi.Resource[]): Command {
    const { isDormant, retainHosts } = this.handle.settings;
    const details = { receipt: isDormant ? undefined : receipt, dormant: isDormant, retain: retainHosts };
    return remote(`${this.handle.prefix}/${call.verb}`, { ...call, ...this.onFirst(undo), ...details }, this, after);
  }
}
