// One node's `roll`, which stops before its change and before its commit until the cluster has been tested.
import { NetworkMigration } from "../../args";
import { factsIn } from "../../protocol/host-report";
import type { GateCheck } from "../../spec/parse/skip-checks";
import { USUAL_SOAK_SECONDS } from "../../spec/resolve/pool";
import { clearSpaceAlarm } from "../etcd-space";
import type { SharedHost } from "../shared-host";
import type { Turn } from "./canary";
import { whoKeepsTheChange } from "./changed-nodes";
import { etcdAlarms } from "./control-plane";
import type { Findings } from "./examination";
import { NodeExaminer, remedyFor } from "./node-examiner";
import { read } from "./requests";
import { type Setting, UsersChecks } from "./users-checks";

/** The host gives up after a minute of silence. */
const HEARTBEAT_MS = 10_000;

/** Its Node was deleted meanwhile. */
export class NodeGone extends Error {}

export interface TrialSetting extends Setting {
  takeTurn(isAlone?: boolean): Promise<Turn>;
}

export class NodeTrial {
  private readonly examiner: NodeExaminer;
  private readonly usersChecks: UsersChecks;
  private consultation = Promise.resolve();
  private turn?: Turn;
  private disturbsPods = false;
  /** The host's word for a change that no other node may make meanwhile. */
  private alone?: string;
  private isOver = false;
  private harm?: Findings;
  private obstacle?: Error;

  constructor(
    private readonly asked: SharedHost,
    private readonly setting: TrialSetting,
  ) {
    const { node, controlPlane, api } = setting;
    this.examiner = new NodeExaminer(api, this.asked, node === controlPlane);
    this.usersChecks = new UsersChecks(setting, asked.say, () => this.isOver);
  }

  /** `run` has the host roll, and gives its stdout. */
  async roll(run: (hear: (line: string) => void) => Promise<string>): Promise<string> {
    try {
      const stdout = await run((line) => this.hear(line));
      this.turn?.end(true, this.examiner.held.has("new-pod"));
      return stdout;
    } catch (error) {
      this.isOver = true;
      await this.consultation;
      // A node that an autoscaler took has shown neither harm nor health.
      this.turn?.end(error instanceof NodeGone, false);
      if (error instanceof NodeGone) throw error;
      throw this.obstacle ?? new Error(await this.explain((error as Error).message));
    } finally {
      this.asked.close();
    }
  }

  private get name(): string {
    return this.asked.target.node;
  }

  private hear(line: string): void {
    const facts = factsIn(line);
    this.disturbsPods ||= facts.has("disturbed-pods");
    this.alone ??= facts.get("alone");
    const moment = facts.get("consult");
    if (moment) this.consultation = this.consultation.then(() => this.consult(moment));
  }

  private async consult(moment: string): Promise<void> {
    const heartbeat = setInterval(() => void this.asked.ask(["verdict", "wait"]), HEARTBEAT_MS);
    await (moment === "before" ? this.prepare() : this.judge()).catch((error: Error) => (this.obstacle = error));
    clearInterval(heartbeat);
    const verdict = this.harm || this.obstacle ? "stop" : "go";
    for (let tries = 0; tries < 3 && !this.isOver; tries++)
      if (!(await this.asked.ask(["verdict", verdict])).hasFailed) break;
    // The next verdict needs a new login, which the change must not have barred.
    this.asked.close();
  }

  private async prepare(): Promise<void> {
    this.turn = await this.setting.takeTurn(Boolean(this.alone));
    const { api, node, controlPlane } = this.setting;
    // A worker's change cannot mend the API, and would go untested.
    if (node !== controlPlane) await api.until("the API", () => read(api, "/version"));
    this.asked.say("Recording what works");
    const without: GateCheck[] = this.alone === NetworkMigration.Disconnected ? ["dns", "services"] : [];
    const survey = await this.examiner.record({ without, isCancelled: () => this.isOver });
    await this.usersChecks.before(survey, this.examiner);
  }

  private async judge(): Promise<void> {
    const { gate, api } = this.setting;
    const wasReady = this.examiner.held.has("ready");
    const wanted = gate.soakSeconds ?? (this.disturbsPods ? USUAL_SOAK_SECONDS : 0);
    const soakSeconds = this.turn!.isCanary && wasReady ? wanted : 0;
    this.asked.say(soakSeconds > 0 ? `Testing the change, and watching it for ${soakSeconds} s` : "Testing the change");
    // The pods that a drain evicted may have nowhere else to run, and those that stayed may need them.
    if (wasReady) await api.host.ask(["uncordon", this.name]);
    let findings: Findings = await this.examiner.compare({ soakSeconds, isCancelled: () => this.isOver });
    if (findings.failures.size === 0) findings = await this.usersChecks.after();
    if (findings.failures.size > 0) this.harm = findings;
  }

  /** `said` is the host's account. */
  private async explain(said: string): Promise<string> {
    const { api } = this.setting;
    if (!this.turn) return said;
    if (!this.harm) return [said, await whoKeepsTheChange(api)].join("\n").trim();
    if (this.examiner.held.has("etcd-alarms"))
      await etcdAlarms(api)
        .then((alarms) => clearSpaceAlarm(api.host, alarms))
        .catch(() => {});
    const lines = [
      `The change did harm on ${this.name}:`,
      await this.examiner.describe(this.harm),
      said,
      ...(await this.examiner.afterUndo()),
      await whoKeepsTheChange(api),
      remedyFor(this.harm),
    ];
    return lines.filter(Boolean).join("\n");
  }
}
