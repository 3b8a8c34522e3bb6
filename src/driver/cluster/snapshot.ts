// Objects as they were before an apply, and the way back to that.
import { setTimeout as sleep } from "node:timers/promises";
import type { Document } from "../../protocol/cluster-work";
import { type Api, ifUnmet } from "../api";
import { isSteady } from "../gate/pods";
import type { Workload } from "../gate/workloads";
import { type LiveObject, type LivePod, titleOf } from "../kubernetes";
import { appliedText } from "./applied-fields";
import { APPLY } from "./apply";
import { holdsData, ownersOfData } from "./departed-objects";
import { addressing, find } from "./origins";

/** The API takes a moment to forget a webhook. */
const UNDO_SECONDS = 20;

/** An earlier schema would drop fields from what has been stored since, and a volume cannot shrink. */
const ONE_WAY_KINDS = ["CustomResourceDefinition", "PersistentVolume", "PersistentVolumeClaim"];

export const isAdmission = ({ apiVersion }: { apiVersion: string }): boolean =>
  apiVersion.startsWith("admissionregistration.k8s.io/");

export class Snapshot {
  private constructor(
    private readonly api: Api,
    private readonly documents: Document[],
    readonly objects: LiveObject[],
    /** By the control plane's clock, which is known to a second. */
    readonly takenAt: number,
  ) {}

  static async of(api: Api, documents: Document[]): Promise<Snapshot> {
    const takenAt = api.now() - 1000;
    return new Snapshot(api, documents, documents.length > 0 ? (await find(api, documents))[0] : [], takenAt);
  }

  earlier<T extends LiveObject>({ metadata }: T): T | undefined {
    return this.objects.find((object) => object.metadata.uid === metadata.uid) as T | undefined;
  }

  /** Puts back what has changed, and deletes what is new, unless it may hold data. Gives sentences on what it did. */
  async restore(): Promise<string[]> {
    const { api } = this;
    const changed = (await find(api, this.documents))[0].filter((object) => this.hasChanged(object)).reverse();
    const owners = changed.some((object) => !this.earlier(object))
      ? await ownersOfData(api).catch(ifUnmet(undefined))
      : [];
    const isSafe = (object: LiveObject): boolean =>
      this.earlier(object)
        ? !ONE_WAY_KINDS.includes(object.kind)
        : isAdmission(object) || (owners !== undefined && !holdsData(object, owners));
    // A webhook may refuse the rest.
    let pending = changed.filter(isSafe).sort((first, second) => +isAdmission(second) - +isAdmission(first));
    for (
      const deadline = performance.now() + UNDO_SECONDS * 1000;
      pending.length > 0 && performance.now() < deadline;
    ) {
      const failed: LiveObject[] = [];
      for (const object of pending) await this.undo(object).catch(() => failed.push(object));
      pending = failed;
      if (failed.length > 0) await sleep(500);
    }
    const undone = changed.filter((object) => isSafe(object) && !pending.includes(object));
    const sentences: [string, LiveObject[]][] = [
      ["Put back", undone.filter((object) => this.earlier(object))],
      ["Deleted, as they were new", undone.filter((object) => !this.earlier(object))],
      ["Left as they are, as they may hold data", changed.filter((object) => !isSafe(object))],
      ["The API would not take these back", pending],
    ];
    return sentences.flatMap(([start, some]) => (some.length > 0 ? `${start}: ${some.map(titleOf).join(", ")}.` : []));
  }

  /** An older one that the snapshot lacks could not be read then. */
  private hasChanged(object: LiveObject): boolean {
    const earlier = this.earlier(object);
    return earlier
      ? appliedText(earlier) !== appliedText(object)
      : Date.parse(object.metadata.creationTimestamp) >= this.takenAt - 1000;
  }

  private async undo(object: LiveObject): Promise<void> {
    const earlier = this.earlier(object);
    if (!earlier) return void (await this.api.kubectl("delete --ignore-not-found --wait=false", addressing(object)));
    await this.api.kubectl(APPLY, [], appliedText(earlier, object));
    if (object.kind === "StatefulSet") await this.freeStatefulSet(object as Workload, earlier as Workload);
  }

  /** Its controller would wait for ever on a pod of the revision that failed. */
  private async freeStatefulSet(object: Workload, earlier: Workload): Promise<void> {
    const revision = object.status?.updateRevision;
    if (!revision || revision === earlier.status?.updateRevision) return;
    const namespace = `--namespace=${object.metadata.namespace}`;
    const pods = await this.api.list<LivePod>(`pods ${namespace} --selector=controller-revision-hash=${revision}`);
    const stuck = pods.filter((pod) => !isSteady(pod, this.api.now())).map(({ metadata }) => metadata.name);
    if (stuck.length === 0) return;
    await this.api.kubectl(
      `wait --for=jsonpath={.status.updateRevision}=${earlier.status?.updateRevision} --timeout=5s`,
      addressing(object),
    );
    await this.api.kubectl(`delete pods --wait=false ${namespace}`, stuck);
  }
}
