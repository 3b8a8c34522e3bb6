// Runs an add-on's new pod in one place, on copies of its settings, as the pods that run would take up the originals.
import { type Document, documentOf } from "../../protocol/cluster-work";
import { NAMESPACE } from "../../renderers/objects/object";
import { type Api, Unmet } from "../api";
import { type Check, Harm, MOOT } from "../gate/examination";
import { hasRunFor, isCrashing, STEADY_SECONDS, troubleOf } from "../gate/pods";
import type { Workload } from "../gate/workloads";
import { conditionOf, type LiveObject, type LivePod, SYSTEM } from "../kubernetes";
import { appliedText } from "./applied-fields";
import { APPLY, apply } from "./apply";

export interface Addon extends Workload {
  spec: Workload["spec"] & {
    template: { metadata: Pick<LiveObject["metadata"], "labels" | "annotations">; spec: Record<string, unknown> };
  };
}

const TRIAL = "kubestrap/trial";

/** On a DaemonSet in its trial: what to apply if the run is killed. */
const WAY_BACK = "kubestrap/before-trial";

/** Its ConfigMap and Secrets. */
export function settingsOf(name: string, documents: Document[]): Document[] {
  return documents.filter(
    ({ kind, metadata }) =>
      (kind === "ConfigMap" && metadata.name === name) ||
      (kind === "Secret" && metadata.name.startsWith(`${name}-secret-`)),
  );
}

/** Gives its spec, with a template that reads them. */
async function copySettings(api: Api, wanted: Document, documents: Document[]): Promise<Addon["spec"]> {
  const { name } = wanted.metadata;
  const [settings, labels] = [settingsOf(name, documents), { [TRIAL]: name }];
  const copies = settings.map((each) => ({
    ...each,
    metadata: { name: `${each.metadata.name}-trial`, namespace: NAMESPACE, labels },
  }));
  await apply(api, `the trial of ${name}`, copies);
  const { spec }: Addon = JSON.parse(wanted.rest, (key, value) => {
    const field = key === "secret" ? "secretName" : /^(configMap|secretKeyRef)$/.test(key) && "name";
    return field && settings.some(({ metadata }) => metadata.name === value[field])
      ? { ...value, [field]: `${value[field]}-trial` }
      : value;
  });
  Object.assign(spec.template.metadata.labels!, labels);
  return spec;
}

/** No pod is replaced but one that is deleted. With other nodes to run on, it would lose those that it has at once. */
async function holdDaemonSet(api: Api, wanted: Document, live: Addon, spec: Addon["spec"]): Promise<void> {
  const { nodeSelector, affinity, tolerations } = live.spec.template.spec;
  Object.assign(spec.template.spec, { nodeSelector, affinity, tolerations });
  const metadata = { ...wanted.metadata, annotations: { [WAY_BACK]: appliedText(live) } };
  const held = {
    apiVersion: wanted.apiVersion,
    kind: wanted.kind,
    metadata,
    spec: { ...spec, updateStrategy: { type: "OnDelete" } },
  };
  await apply(api, `the trial of ${metadata.name}`, [documentOf(held)]);
}

/** It has the labels that network policies go by, and is never ready, so that no Service sends to it. */
async function addLonePod(api: Api, name: string, { template }: Addon["spec"]): Promise<void> {
  const annotations = { ...template.metadata.annotations, "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" };
  const metadata = { ...template.metadata, annotations, name: `${name}-trial`, namespace: NAMESPACE };
  const spec = { ...template.spec, readinessGates: [{ conditionType: TRIAL }], terminationGracePeriodSeconds: 0 };
  const pod = { apiVersion: "v1", kind: "Pod", metadata, spec };
  await apply(api, `the trial of ${name}`, [documentOf(pod)]);
}

export class AddonCanary {
  pod?: LivePod;

  /** A DaemonSet's runs on the control plane that the driver works through. */
  constructor(
    private readonly api: Api,
    private readonly wanted: Document,
  ) {}

  private get name(): string {
    return this.wanted.metadata.name;
  }

  async start(live: Addon, documents: Document[]): Promise<void> {
    const spec = await copySettings(this.api, this.wanted, documents);
    await (live.kind === "DaemonSet"
      ? holdDaemonSet(this.api, this.wanted, live, spec)
      : addLonePod(this.api, this.name, spec));
  }

  /** Those of a DaemonSet on this node, new or old, or else the lone one. */
  pods(): Promise<LivePod[]> {
    const { node } = this.api.host.target;
    const which =
      this.wanted.kind === "DaemonSet"
        ? `k8s-app=${this.name} --field-selector=spec.nodeName=${node}`
        : `${TRIAL}=${this.name}`;
    return this.api.list<LivePod>(`pods ${SYSTEM} --selector=${which}`);
  }

  readonly check: Check = {
    name: "add-ons",
    run: async () => {
      const pods = (await this.pods()).filter(({ metadata }) => !metadata.deletionTimestamp);
      const old = pods.filter(({ metadata }) => !metadata.labels![TRIAL]).map(({ metadata }) => metadata.name);
      if (old.length > 0) await this.api.kubectl(`delete pods ${SYSTEM} --ignore-not-found --wait=false`, old);
      const pod = (this.pod = pods.find(({ metadata }) => metadata.labels![TRIAL]));
      if (!pod) throw new Unmet(`${this.name} has no new pod`);
      if (this.wanted.kind !== "DaemonSet" && conditionOf(pod, "PodScheduled")?.status === "False") return MOOT;
      const now = this.api.now();
      if (conditionOf(pod, "ContainersReady")?.status === "True" && hasRunFor(pod, STEADY_SECONDS, now)) return;
      throw new (isCrashing(pod, now) ? Harm : Unmet)(`the new pod of ${this.name} does not run: ${troubleOf(pod)}`);
    },
  };
}

/** Once the DaemonSets have a template that is meant to stay. */
export async function clearTrials(api: Api): Promise<void> {
  await api.until("the add-ons' trial to end", () =>
    api.kubectl(`delete pods,configmaps,secrets ${SYSTEM} --wait=false --selector=${TRIAL}`),
  );
}

/** Says whether a killed run had left a DaemonSet in its trial. */
export async function undoAbandonedTrials(api: Api, addons: LiveObject[]): Promise<boolean> {
  const ways = addons.flatMap(({ metadata }) => metadata.annotations?.[WAY_BACK] ?? []);
  if (ways.length > 0) await api.until("an earlier trial to be undone", () => api.kubectl(APPLY, [], ways.join("\n")));
  await clearTrials(api);
  return ways.length > 0;
}
