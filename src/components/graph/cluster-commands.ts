import * as pulumi from "@pulumi/pulumi";
import { objectsWork, rosterWork, triggeredBy } from "../../protocol/cluster-work";
import type { Job } from "../../protocol/jobs";
import type { Target } from "../../protocol/records";
import { OBJECTS_TYPE } from "../../protocol/resource-types";
import type { Values } from "../../protocol/verb-data";
import type { VerbName } from "../../protocol/verbs";
import { toExactJson } from "../../renderers/format/serialize";
import { type ClusterObjects, OBJECTS_RENDERING, renderManifests, renderObjects } from "../../renderers/objects";
import { isKubeletConfig } from "../../renderers/objects/kubelet-configs";
import type { KubernetesObject } from "../../renderers/objects/object";
import { resolveCluster } from "../../spec/resolve/cluster";
import { resolvePools } from "../../spec/resolve/pool";
import { forecastHooks } from "../preview/announce-restarts";
import { addonsReceipt, encodeReceipt, type ExpectedReceipt } from "../preview/applied-record";
import { shownManifests, shownObjects } from "../preview/diff-inputs";
import { type ObjectsView, viewOf } from "../preview/partial-render";
import { showApplied } from "../preview/show-applied";
import { showArguments, shownArguments } from "../preview/show-arguments";
import { dialledOf, removalValues, sshOf, targetOf } from "./cluster-handle";
import { clusterCommand, type ClusterRun, type ClusterStep } from "./cluster-step";
import { ControlPlaneNode } from "./control-plane";
import { driven } from "./driven";
import { formerCommand, stdoutOfFormerCommand } from "./format-1";
import { maintenanceOf, showMaintenance } from "./maintenance";
import type { NodeSet } from "./node-set";
import { warnOfNotices } from "./notices";
import type { OwnCluster } from "./own-cluster";
import { preludes } from "./preludes";
import { type Call, type Command, dataOf, remote } from "./remote";
import { secretWordsOfAddons } from "./secret-words";
import { idOf, teardown } from "./teardown";

function renderedObjects({ settings, pki }: OwnCluster): pulumi.Output<ClusterObjects> {
  return settings.input
    .derive(OBJECTS_RENDERING.reads, (input) => ({ cluster: resolveCluster(input), pools: resolvePools(input) }))
    .apply(({ cluster, pools }) => {
      // Only if it is needed, as it is unknown in a first preview.
      const key = Object.values(cluster.addons).some(({ secrets }) => secrets) ? pki.fingerprintKey : undefined;
      return pulumi.output(key).apply((fingerprintKey) => renderObjects({ ...cluster, fingerprintKey }, pools));
    });
}

/** The commands that run once for the whole cluster, on its first control plane. */
export class ClusterCommands extends pulumi.ComponentResource {
  private readonly target: pulumi.Output<Target>;
  private readonly rendered: pulumi.Output<ClusterObjects>;
  /** Without the records of the pools' kubelet settings, which change with their hosts. */
  private readonly unstaged: pulumi.Output<ClusterObjects>;
  private readonly view: Promise<ObjectsView>;
  private readonly manifests: pulumi.Output<KubernetesObject[]>;
  /** For the verbs that the driver runs. */
  private readonly values: pulumi.Output<Values>;

  constructor(
    private readonly cluster: OwnCluster,
    private readonly controlPlanes: ControlPlaneNode[],
    private readonly nodes: NodeSet,
  ) {
    const { prefix, settings, parent, keyrings } = cluster;
    super(OBJECTS_TYPE, prefix, {}, { parent });
    this.target = targetOf(cluster, settings.shape.first);
    this.manifests = settings.manifests.apply(renderManifests);
    this.rendered = renderedObjects(cluster);
    this.unstaged = this.rendered.apply((all) => ({
      ...all,
      early: all.early.filter((object) => !isKubeletConfig(object)),
    }));
    this.view = viewOf(this.rendered, settings.input.showable, OBJECTS_RENDERING);
    const whole = {
      controlPlanes: cluster.controlPlanes,
      keyrings,
      skippedChecks: settings.skipChecks,
      secretWords: this.view.then(secretWordsOfAddons),
    };
    this.values = pulumi.all([whole, removalValues(cluster)]).apply((parts) => Object.assign({}, ...parts));
    this.registerOutputs();
  }

  found(after: pulumi.Resource[]): Command {
    const { prefix, settings } = this.cluster;
    const reports = this.controlPlanes.map(({ facts }) => facts);
    const values = pulumi.all(reports).apply((all) => ({
      nonce: all[0]?.nonce ?? "none",
      clusterHasData: Boolean(settings.restore) || all.some(({ hasEtcdData }) => hasEtcdData),
    }));
    const call = { verb: "found" as const, once: true, dormant: settings.isDormant, retain: settings.retainHosts };
    const data = dataOf("found", this.target, values);
    return remote(`${prefix}/found`, { ...call, ...this.onFirst("unfound"), data }, this, after);
  }

  departures(after: pulumi.Resource[]): pulumi.Resource {
    const { prefix, settings, dialling } = this.cluster;
    const job = pulumi
      .all([dialledOf(this.cluster, settings.shape.first), removalValues(this.cluster), this.nodes.targets()])
      .apply(([first, removals, activeNodes]): Job => ({
        verb: "departures",
        ...first,
        values: { ...removals, activeNodes },
      }));
    return driven(
      `${prefix}/departures`,
      { launcher: dialling.launcher, job, isDormant: settings.isDormant },
      this,
      after,
    );
  }

  preludes(after: pulumi.Resource[]): pulumi.Resource[] {
    return preludes(this.cluster, this.nodes, this.rendered, after);
  }

  objects(after: pulumi.Resource[]): ClusterStep {
    const { adoption } = this.cluster.settings.input.immediate;
    const work = pulumi
      .all([this.cluster.settings.kubernetesVersion, this.rendered, this.nodes.joining()])
      .apply(([kubernetesVersion, ...parts]) => ({ ...objectsWork(...parts), kubernetesVersion, adoption }));
    const key = this.cluster.pki.fingerprintKey;
    const step = this.drive(
      "objects",
      { work, unstaged: this.unstaged },
      addonsReceipt(this.view, "early", key),
      after,
    );
    this.show("add-ons", { objects: shownObjects(this.view, "early", key) }, step);
    return step;
  }

  /** `after` has all that it must be deleted before. */
  teardown(after: pulumi.Resource[]): Command {
    const { prefix, settings, parent } = this.cluster;
    const call = { ...this.onFirst("teardown"), data: dataOf("teardown", this.target), retain: settings.retainHosts };
    return teardown(`${prefix}/teardown`, call, parent, after);
  }

  roster(ending: Command, after: pulumi.Resource[]): ClusterStep {
    const { prefix, pki, settings } = this.cluster;
    const { controlPlanes, workers } = settings.shape.active;
    const nodes = [...controlPlanes, ...workers].map((name) => [name, settings.metadata(name)]);
    const maintenance = maintenanceOf(settings);
    const unstaged = pulumi.output([
      idOf(ending),
      settings.deleteWithData,
      this.unstaged,
      this.manifests.apply(toExactJson),
      maintenance,
      nodes,
    ]);
    const work = pulumi
      .all([idOf(ending), settings.deleteWithData, this.rendered, this.manifests, this.nodes.expected(), maintenance])
      .apply(([teardownId, deleteWithData, ...parts]) => ({
        ...triggeredBy(rosterWork(...parts), teardownId),
        deleteWithData,
        adoption: settings.input.immediate.adoption,
      }));
    const [key, { showable }] = [pki.fingerprintKey, settings.input];
    const step = this.drive(
      "roster",
      { work, unstaged },
      addonsReceipt(this.view, "late", key),
      after,
      warnOfNotices(`${prefix}/roster`, this),
    );
    const others = shownArguments(showable, key);
    const shown = {
      objects: shownObjects(this.view, "late", key),
      manifests: shownManifests(this.manifests, showable, key),
      // A preview has only the components that change, and this decides what becomes of an object that leaves.
      deleteWithData: others.apply(({ deleteWithData }) => deleteWithData),
    };
    this.show("manifests", shown, step);
    showMaintenance(this.cluster, step.command);
    showArguments(
      prefix,
      others.apply((all): object => ({ ...all, deleteWithData: undefined })),
      this,
      step.command,
    );
    return step;
  }

  private show(name: string, inputs: pulumi.Inputs, { command }: ClusterStep): void {
    showApplied(`${this.cluster.prefix}/${name}`, inputs, this, [command]);
  }

  private drive(
    verb: "objects" | "roster",
    work: Pick<ClusterRun, "work" | "unstaged">,
    expected: ExpectedReceipt,
    after: pulumi.Resource[],
    more?: pulumi.ResourceHookBinding,
  ): ClusterStep {
    const { prefix, settings, dialling } = this.cluster;
    const { isDormant, shape } = settings;
    const name = `${prefix}/${verb}`;
    const receipt = isDormant ? "" : encodeReceipt(expected);
    const first = { ssh: sshOf(this.cluster, shape.first), target: this.target, values: this.values };
    const forecast = isDormant ? undefined : forecastHooks(name, expected, this, {}, stdoutOfFormerCommand);
    const hooks = (forecast ?? more) && { ...forecast, ...more };
    const command = clusterCommand(
      name,
      { ...first, launcher: dialling.launcher, ...work, receipt, isDormant, hooks },
      this,
      after,
    );
    return { command, done: formerCommand(name, command, this) };
  }

  private onFirst(undo: VerbName): Pick<Call, "ssh" | "undo"> {
    const { shape } = this.cluster.settings;
    return { ssh: sshOf(this.cluster, shape.first), undo: shape.lost.includes(shape.first) ? undefined : undo };
  }
}
