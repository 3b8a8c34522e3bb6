import * as pulumi from "@pulumi/pulumi";
import { foundData, objectsData, rosterData } from "../renderers/commands";
import { type ClusterObjects, renderManifests, renderObjects } from "../renderers/objects";
import type { KubernetesObject } from "../renderers/objects/object";
import type { Node } from "./node";
import type { ClusterPki } from "./pki";
import { addonsReceipt } from "./receipt";
import { type Call, type Command, remote } from "./remote";
import type { Settings } from "./settings";
import { shownManifests, shownObjects } from "./shown";
import { OBJECTS_RENDERING, type ObjectsView, viewOf } from "./views";

/** The commands that run once for the whole cluster, on its first control plane. Its input shows the add-ons in previews. */
export class ClusterCommands extends pulumi.ComponentResource {
  private readonly rendered: pulumi.Output<ClusterObjects>;
  private readonly view: Promise<ObjectsView>;
  private readonly manifests: pulumi.Output<KubernetesObject[]>;

  constructor(
    private readonly prefix: string,
    private readonly settings: Settings,
    private readonly pki: ClusterPki,
    private readonly nodes: Node[],
    parent: pulumi.Resource,
  ) {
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
    const reports = this.nodes.filter(({ nodeName }) => this.settings.shape.controlPlanes.includes(nodeName));
    const hasData = pulumi.all(reports.map(({ facts }) => facts.hasEtcdData)).apply((found) => found.includes(true));
    const data = pulumi
      .all([this.first.target, this.first.facts.nonce, hasData])
      .apply((values) => foundData(...values));
    return this.run({ verb: "found", undo: "unfound", once: true, data }, after);
  }

  objects(after: pulumi.Resource[]): Command {
    const nodes = this.nodes.map(({ nodeName: name, target, facts }) =>
      pulumi
        .all([target, facts, this.pki.credentials[name]?.["bootstrap-token"]])
        .apply(([{ address }, { nonce, needsCertificate }, token]) => ({
          name,
          address,
          nonce,
          token: needsCertificate ? token : undefined,
        })),
    );
    const data = pulumi
      .all([this.first.target, this.rendered, pulumi.all(nodes)])
      .apply((values) => objectsData(...values));
    return this.run(
      { verb: "objects", data, receipt: addonsReceipt(this.view, "early", this.pki.fingerprintKey) },
      after,
    );
  }

  roster(after: pulumi.Resource[]): Command {
    const nodes = this.nodes.map(({ nodeName: name, facts }) =>
      pulumi.all([facts, this.settings.metadata(name)]).apply(([{ nonce }, metadata]) => ({ name, nonce, metadata })),
    );
    const data = pulumi
      .all([this.first.target, this.rendered, this.manifests, pulumi.all(nodes), this.settings.rollout().drainTimeout])
      .apply((values) => rosterData(...values));
    const receipt = addonsReceipt(this.view, "late", this.pki.fingerprintKey);
    return this.run({ verb: "roster", undo: "teardown", data, receipt }, after);
  }

  private get first(): Node {
    return this.nodes.find(({ nodeName }) => nodeName === this.settings.shape.controlPlanes[0])!;
  }

  private run(call: Omit<Call, "ssh">, after: pulumi.Resource[]): Command {
    return remote(`${this.prefix}/${call.verb}`, { ...call, ssh: this.first.ssh }, this, after);
  }
}
