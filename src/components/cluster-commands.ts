import * as pulumi from "@pulumi/pulumi";
import { foundData, objectsData, rosterData } from "../renderers/commands";
import { type ClusterObjects, nameOf, renderObjects } from "../renderers/objects";
import { toYaml } from "../renderers/serialize";
import type { Node } from "./node";
import type { ClusterPki } from "./pki";
import { type Call, remote } from "./remote";
import type { Settings } from "./settings";

function previewObjects({ early, late }: ClusterObjects): Record<string, string> {
  return Object.fromEntries([...early, ...late].map((object) => [nameOf(object), toYaml(object)]));
}

/** The commands that run once for the whole cluster, on its first control plane. Its input shows the add-ons in previews. */
export class ClusterCommands extends pulumi.ComponentResource {
  private readonly rendered: pulumi.Output<ClusterObjects>;

  constructor(
    private readonly prefix: string,
    private readonly settings: Settings,
    private readonly pki: ClusterPki,
    private readonly nodes: Node[],
    parent: pulumi.Resource,
  ) {
    const rendered = settings.cluster.apply(renderObjects);
    super("kubestrap:index:ClusterObjects", prefix, { manifests: rendered.apply(previewObjects) }, { parent });
    this.rendered = rendered;
    this.registerOutputs();
  }

  found(after: pulumi.Resource[]): pulumi.CustomResource {
    const reports = this.nodes.filter(({ nodeName }) => this.settings.shape.controlPlanes.includes(nodeName));
    const hasData = pulumi.all(reports.map(({ facts }) => facts.hasEtcdData)).apply((found) => found.includes(true));
    const data = pulumi
      .all([this.first.target, this.first.facts.nonce, hasData])
      .apply((values) => foundData(...values));
    return this.run({ verb: "found", undo: "unfound", once: true, data }, after);
  }

  objects(after: pulumi.Resource[]): pulumi.CustomResource {
    const nodes = this.nodes.map(({ nodeName: name, target, facts }) =>
      pulumi
        .all([target, facts, this.pki.credentials[name]?.["bootstrap-token"]])
        .apply(([{ address }, { nonce, needsToken }, token]) => ({
          name,
          address,
          nonce,
          token: needsToken ? token : undefined,
        })),
    );
    const data = pulumi
      .all([this.first.target, this.rendered, pulumi.all(nodes)])
      .apply((values) => objectsData(...values));
    return this.run({ verb: "objects", data }, after);
  }

  roster(after: pulumi.Resource[]): pulumi.CustomResource {
    const nodes = this.nodes.map(({ nodeName: name, facts }) =>
      pulumi.all([facts, this.settings.metadata(name)]).apply(([{ nonce }, metadata]) => ({ name, nonce, metadata })),
    );
    const data = pulumi
      .all([this.first.target, this.rendered, pulumi.all(nodes)])
      .apply((values) => rosterData(...values));
    return this.run({ verb: "roster", undo: "teardown", data }, after);
  }

  private get first(): Node {
    return this.nodes.find(({ nodeName }) => nodeName === this.settings.shape.controlPlanes[0])!;
  }

  private run(call: Omit<Call, "ssh">, after: pulumi.Resource[]): pulumi.CustomResource {
    return remote(`${this.prefix}/${call.verb}`, { ...call, ssh: this.first.ssh }, this, after);
  }
}
