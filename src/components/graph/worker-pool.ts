import * as pulumi from "@pulumi/pulumi";
import { Drain } from "../../args";
import type { JoiningNode, RosterEntry } from "../../protocol/cluster-work";
import { loginOf } from "../../protocol/connection";
import { type Facts, parseFacts } from "../../protocol/host-report";
import type { Job, WorkerToRoll } from "../../protocol/jobs";
import { type Ledger, ledgerId, type Receipt, type Rolled, type Staged } from "../../protocol/ledger";
import type { Target } from "../../protocol/records";
import { WORKERS_TYPE } from "../../protocol/resource-types";
import type { Values } from "../../protocol/verb-data";
import { mayGoBack } from "../../spec/resolve/cluster";
import { REMAKEABLE } from "../engine/irreplaceable";
import { peek } from "../engine/outputs";
import { announceForWorkers, type Outlook } from "../preview/announce-workers";
import { knownEntriesOf, UNKNOWN_HOST } from "../preview/applied-record";
import { showApplied } from "../preview/show-applied";
import { shownWorkers } from "../preview/worker-inputs";
import type { ClusterHandle } from "./cluster-handle";
import { DrivenCommand } from "./driven";
import { earlierReceipts } from "./earlier-receipts";
import { likeWorkersIn } from "./like-workers";
import { joiningNode, type NodeSet } from "./node-set";
import { preflightValues, rollTriggers, workersSurroundings } from "./preflight";
import { type Worker, workerOf } from "./worker";

/** One pool of workers. Its two commands run the driver. */
export class WorkerPool extends pulumi.ComponentResource implements NodeSet {
  readonly stages: pulumi.Resource[] = [];
  private readonly path: string;
  private readonly shown: pulumi.Inputs;
  private readonly paused: string[];
  private readonly workers: Worker[];
  private readonly staged?: DrivenCommand<Staged>;
  private rolled?: DrivenCommand<Rolled>;

  /** `names` has its paused and lost workers too. */
  constructor(
    private readonly cluster: ClusterHandle,
    private readonly pool: string,
    names: string[],
  ) {
    const { settings, pki, prefix, parent, workerCredentials, dialling } = cluster;
    const { serving, caKey } = workerCredentials;
    const [common, likeOf] = likeWorkersIn(cluster, pool);
    const values = pulumi
      .all([preflightValues(cluster, pool, workersSurroundings(cluster)), rollTriggers(cluster, pool)])
      .apply(([preflight, triggers]): Values => ({ ...preflight, ...triggers }));
    const active = new Set(settings.shape.active.workers);
    const workers = names
      .filter((name) => active.has(name))
      .map((name) => workerOf(cluster, name, likeOf(name), values));
    const path = settings.input.immediate.nodePool ? `${prefix}/workers` : `${prefix}/pools/${pool}`;
    const shown = new Map(workers.map(({ name, like }) => [name, like.shown]));
    const inputs = shownWorkers({ settings, pool, names, common: common.shown, shown, serving }, pki.fingerprintKey);
    super(WORKERS_TYPE, path, {}, { parent, ...REMAKEABLE });
    this.shown = inputs;
    this.path = path;
    const paused = new Set(settings.shape.paused);
    this.paused = names.filter((name) => paused.has(name));
    this.workers = workers;
    if (!settings.isDormant) {
      const job = pulumi
        .all([serving, caKey, pki.caCertificate, pulumi.all(workers.map(({ toStage }) => toStage))])
        .apply(([serving, caKey, caBundle, workers]): Job => ({ verb: "stage", serving, caKey, caBundle, workers }));
      this.staged = new DrivenCommand(`${path}/stage`, { launcher: dialling.launcher, job }, this, [
        dialling.register.command,
      ]);
      this.stages.push(this.staged.command);
    }
    this.registerOutputs();
  }

  roll(after: pulumi.Resource[]): pulumi.Resource[] {
    if (this.staged) this.rolled = this.rollCommand(after);
    const rolls = this.rolled ? [this.rolled.command] : [];
    showApplied(`${this.path}/files`, this.shown, this, rolls);
    return rolls;
  }

  targets(): pulumi.Output<Target[]> {
    return pulumi.all(this.workers.map(({ target }) => target));
  }

  joining(): pulumi.Output<JoiningNode[]> {
    return this.withFacts(
      ({ target, token }) => ({ target, token }),
      ({ target, token }, facts) => joiningNode(target, facts, token),
    );
  }

  expected(): pulumi.Output<RosterEntry[]> {
    return this.withFacts(
      ({ name, host, target }) => ({ name, host, target, metadata: this.cluster.settings.metadata(name) }),
      ({ host, ...entry }, { nonce }) => ({ ...entry, nonce, login: loginOf(host.ssh) }),
    );
  }

  configVersions(): pulumi.Output<[string, string][]> {
    return pulumi
      .output(this.rolled?.ledger)
      .apply((ledger) =>
        this.workers.map(({ name }): [string, string] => [name, ledger?.[ledgerId(name)]?.configVersion ?? ""]),
      );
  }

  private rollCommand(after: pulumi.Resource[]): DrivenCommand<Rolled> {
    const { settings, apiServers, dialling } = this.cluster;
    const receipts = new Map(
      [...new Set(this.workers.map(({ like }) => like))].map((like) => [like, pulumi.output(like.receipt)]),
    );
    const rows = this.withFacts(
      ({ host, target, like, ownReceipt }) => ({ host, target, like: receipts.get(like)!, ownReceipt }),
      ({ host, target, like, ownReceipt }, facts): WorkerToRoll => ({
        ...{ login: loginOf(host.ssh), target, values: facts },
        isNew: facts.isUnclaimed,
        nextVersion: facts.nextVersion,
        receipt: { ...like, ...ownReceipt },
      }),
    );
    const job = pulumi
      .all([rows, settings.rollout(this.pool), apiServers, settings.skipChecks, this.cluster.firstControlPlane()])
      .apply(([workers, { maxUnavailable, gate, ...rollout }, controlPlanes, skippedChecks, controlPlane]): Job => ({
        ...{ verb: "roll", maxUnavailable, gate, controlPlane, paused: this.paused },
        workers: workers.map((own) => ({
          ...own,
          values: { ...own.values, ...rollout, controlPlanes, skippedChecks },
        })),
      }));
    const run = { launcher: dialling.launcher, job, foresee: (last: Ledger<Rolled>) => this.foresee(last) };
    return new DrivenCommand(`${this.path}/roll`, run, this, after);
  }

  /** Waits for the ledger once, and not for each worker. Pulumi's mocks give an empty one. */
  private withFacts<P, R>(
    partsOf: (worker: Worker) => P,
    use: (parts: pulumi.Unwrap<P>, facts: Facts) => R,
  ): pulumi.Output<R[]> {
    const all = pulumi.output(this.workers.map(partsOf)) as pulumi.Output<pulumi.Unwrap<P>[]>;
    return pulumi
      .all([all, this.staged?.ledger])
      .apply(([parts, ledger]) =>
        this.workers.map(({ name }, index) =>
          use(parts[index] as pulumi.Unwrap<P>, ledger?.[ledgerId(name)]?.facts ?? parseFacts("", name, "")),
        ),
      ) as pulumi.Output<R[]>;
  }

  private async foresee(last: Ledger<Rolled>): Promise<void> {
    const { ledger: staged } = await this.staged!.latest;
    const likes = new Map(
      [...new Set(this.workers.map(({ like }) => like))].map((like) => [like, knownEntriesOf(like.receipt)]),
    );
    const outlookOf = async ({ name, like, toStage, ownReceipt }: Worker): Promise<Outlook[]> => {
      const [rolled, report] = [last[ledgerId(name)], staged[ledgerId(name)]];
      const digest = (await peek(toStage)).known?.value.digest;
      if (rolled && digest === report?.digest && rolled.nonce === report?.facts.nonce) return [];
      const own: Partial<Receipt> = (await peek(ownReceipt)).known?.value ?? UNKNOWN_HOST;
      const entries = await likes.get(like);
      const wanted = entries && { ...entries, ...own };
      return [
        rolled
          ? { name, live: rolled.receipt, wanted }
          : { name, wanted, ...(await earlierReceipts(this.cluster, name)) },
      ];
    };
    // The adoption announces what it does to a host that is new to us.
    const isAdopting = mayGoBack(this.cluster.settings.input.immediate);
    const outlooks = (await Promise.all(this.workers.map(outlookOf))).flat().filter(({ live }) => live || !isAdopting);
    const drain = (await peek(this.cluster.settings.rollout(this.pool))).known?.value.drain ?? Drain.Auto;
    await announceForWorkers(outlooks, drain, this);
  }
}
