// Judges a change of `manifests`, and undoes it if it does harm.
import { setTimeout as sleep } from "node:timers/promises";
import type { Document } from "../../protocol/cluster-work";
import { type Api, ifUnmet, type Nodes, Unmet } from "../api";
import { type Check, examine, type Findings, Harm, listFailures } from "../gate/examination";
import { NodeExaminer, remedyFor } from "../gate/node-examiner";
import { assertWorkloadReady, isWorkload, shortfallOf, type Workload } from "../gate/workloads";
import { type LiveObject, readinessOf, titleOf } from "../kubernetes";
import { obstacleToWrites } from "./admission-check";
import { dryRunOnce, quoted } from "./apply";
import { addressing, find, ORIGIN_LABEL } from "./origins";
import { isAdmission, Snapshot } from "./snapshot";

/** Pulumi's Kubernetes provider goes by it too. */
const NO_WAIT = "pulumi.com/skipAwait";

/** A webhook whose pods are ready answers by then. */
const WEBHOOK_SECONDS = 20;

/** Without what changes by itself, and the label that a dry run lacks. */
function essenceOf({ metadata: { uid, labels, annotations }, ...rest }: LiveObject): string {
  return JSON.stringify([uid, { ...labels, [ORIGIN_LABEL]: undefined }, annotations, { ...rest, status: undefined }]);
}

async function wouldChange(api: Api, manifests: Document[], { objects }: Snapshot): Promise<boolean> {
  if (objects.length < manifests.length) return true;
  const next = await dryRunOnce(api, manifests).catch(ifUnmet(undefined));
  const known = new Set(objects.map(essenceOf));
  return !next?.every((object) => known.has(essenceOf(object)));
}

export class ManifestTrial {
  /** For the user. */
  readonly notices: string[] = [];
  private readonly examiner: NodeExaminer;
  private tookWrites = true;
  private workloadsReadyAt = Infinity;

  private constructor(
    private readonly api: Api,
    private readonly manifests: Document[],
    private readonly before: Snapshot,
    private readonly isEstablished: boolean,
  ) {
    this.examiner = new NodeExaminer(api, api.host);
  }

  /** Records what works. There is no trial if nothing changes. */
  static async begin(api: Api, manifests: Document[], isEstablished: boolean): Promise<ManifestTrial | undefined> {
    if (manifests.length === 0) return undefined;
    const trial = new ManifestTrial(api, manifests, await Snapshot.of(api, manifests), isEstablished);
    if (!isEstablished) return trial;
    if (!(await wouldChange(api, manifests, trial.before))) return undefined;
    trial.tookWrites = !(await obstacleToWrites(api, []));
    await trial.examiner.record();
    return trial;
  }

  /** Once they are applied. */
  async judge(): Promise<void> {
    const { api } = this;
    api.host.say(`Waiting up to ${api.timeout} s for the manifests to work`);
    // The API takes a moment to notice these.
    if (this.manifests.some(isAdmission)) await sleep(2000);
    const nodes = await api.nodes();
    const checks = [await this.workloadsCheck(nodes), ...(this.tookWrites ? [this.admissionCheck()] : [])];
    await this.refuse(
      await examine(
        checks.filter(({ name }) => !api.skips(name)),
        { seconds: api.timeout },
      ),
    );
    if (this.isEstablished) await this.refuse(await this.examiner.compare());
  }

  /** Gives the error, with what was undone. A new cluster has nothing to go back to. */
  async undo(error: Error): Promise<Error> {
    const done = this.isEstablished ? await this.before.restore() : [];
    if (done.length === 0) return error;
    return new Error([error.message, ...done, ...(await this.examiner.afterUndo())].join("\n"));
  }

  private async refuse(findings: Findings): Promise<void> {
    if (findings.failures.size === 0) return;
    const hint = findings.failures.has("workloads")
      ? `One that is ready only later takes the annotation ${NO_WAIT}: "true".`
      : "";
    const lines = [
      "The manifests do not work:",
      await quoted(this.api, listFailures(findings)),
      hint,
      remedyFor(findings),
    ];
    throw new Error(lines.filter(Boolean).join("\n"));
  }

  private admissionCheck(): Check {
    const run = async (): Promise<void> => {
      const obstacle = await obstacleToWrites(this.api, this.manifests);
      const isFinal =
        /service "[^"]+" not found|denied/.test(obstacle ?? "") ||
        performance.now() > this.workloadsReadyAt + WEBHOOK_SECONDS * 1000;
      if (obstacle) throw new (isFinal ? Harm : Unmet)(`the cluster takes no write: ${obstacle}`);
    };
    return { name: "admission", run };
  }

  private async workloadsCheck(nodes: Nodes): Promise<Check> {
    const { api, before } = this;
    const documents = this.manifests.filter(isWorkload);
    const read = async (): Promise<Workload[]> => {
      const [found, problem] = documents.length > 0 ? await find(api, documents) : [[], ""];
      if (problem) throw new Unmet(problem);
      return found as Workload[];
    };
    const down = [...nodes.values()].filter((node) => readinessOf(node) !== "True").length;
    const awaited = new Set<string>();
    // With the user's own network, no node may be Ready until later.
    for (const workload of down < nodes.size ? await api.until("the manifests' workloads", read) : []) {
      const earlier = before.earlier(workload);
      const shortfall = earlier && shortfallOf(earlier, workload.kind === "DaemonSet" ? down : 0);
      if (workload.metadata.annotations?.[NO_WAIT] === "true") continue;
      if (shortfall) await this.nudge(workload);
      if (shortfall && this.isEstablished)
        this.notices.push(`${titleOf(workload)} was not ready before this change, so it was not waited for.`);
      else awaited.add(workload.metadata.uid);
    }
    const run = async (): Promise<void> => {
      let waiting: Error | undefined;
      for (const workload of (await read()).filter(({ metadata }) => awaited.has(metadata.uid))) {
        await assertWorkloadReady(api, workload, nodes, before.takenAt).then(
          () => awaited.delete(workload.metadata.uid),
          (error: Error) =>
            error instanceof Unmet && !(error instanceof Harm) ? (waiting ??= error) : Promise.reject(error),
        );
      }
      if (waiting) throw waiting;
      this.workloadsReadyAt = performance.now();
    };
    return { name: "workloads", run };
  }

  /** A controller whose pods were refused rests for up to a quarter of an hour, unless its object changes. */
  private async nudge(workload: Workload): Promise<void> {
    for (const note of ["kubestrap/nudge=yes", "kubestrap/nudge-"])
      await this.api.kubectl("annotate --overwrite", [...addressing(workload), note]).catch(ifUnmet(""));
  }
}
