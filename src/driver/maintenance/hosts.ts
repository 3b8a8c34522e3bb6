// `host.maintenance`: one host after another is drained, runs the script, reboots and is tested.
import { setTimeout as sleep } from "node:timers/promises";
import type { Dialled, RosterJob } from "../../protocol/jobs";
import type { HostMaintenance } from "../../protocol/maintenance";
import type { GateCheck } from "../../spec/parse/skip-checks";
import { Api, type Nodes, outputOf, Unmet } from "../api";
import type { Dialer } from "../dialer";
import type { Findings } from "../gate/examination";
import { NodeExaminer, remedyFor } from "../gate/node-examiner";
import { UsersChecks } from "../gate/users-checks";
import { withHost } from "../host-session";
import { annotateNodes, hasSeen, noteOn } from "../node-notes";
import type { Progress, Say } from "../progress";
import { type SharedHost, sharedHost } from "../shared-host";
import { MAINTENANCE, underWay } from "./marks";

type Step = "none" | "begun" | "rebooting" | "ran" | "done";

class HostVisit {
  private readonly asked: SharedHost;
  private readonly api: Api<SharedHost>;
  private readonly examiner: NodeExaminer;
  private readonly usersChecks: UsersChecks;

  /** `first` is the control plane through which a worker is tested. */
  constructor(
    private readonly node: Dialled,
    private readonly wanted: HostMaintenance,
    first: Dialled,
    private readonly dialer: Dialer,
    private readonly say: Say,
  ) {
    const controlPlane = wanted.isControlPlane ? node : first;
    this.asked = sharedHost(node, dialer, say);
    this.api = new Api(sharedHost(controlPlane, dialer, say));
    this.examiner = new NodeExaminer(this.api, this.asked, wanted.isControlPlane);
    this.usersChecks = new UsersChecks({ node, controlPlane, api: this.api, gate: wanted.rollout.gate, dialer }, say);
  }

  /** Says whether it had any work. */
  async run(isCanary: boolean): Promise<boolean> {
    const { id, name } = this.wanted;
    try {
      const [step, ...held] = await this.record();
      if (step !== "done") await this.seeThrough(step, held, isCanary);
      await annotateNodes(this.api, [name], MAINTENANCE, id);
      return step !== "done";
    } finally {
      this.logOut();
    }
  }

  private logOut(): void {
    this.asked.close();
    this.api.host.close();
  }

  private async record(): Promise<[Step, ...GateCheck[]]> {
    const text = await outputOf(this.asked.ask(["maintenance", this.wanted.id]));
    return text.trim().split(" ") as [Step, ...GateCheck[]];
  }

  private async seeThrough(step: Step, held: GateCheck[], isCanary: boolean): Promise<void> {
    const { api, examiner } = this;
    const { id, name, rollout } = this.wanted;
    await api.until("the API", () => api.kubectl("get --raw /version"));
    this.say("Recording what works");
    const survey = await examiner.record();
    // What an earlier attempt broke is still held against it.
    examiner.alsoHold(held);
    if (step === "none") await this.usersChecks.before(survey, examiner);
    await annotateNodes(api, [name], MAINTENANCE, underWay(id));
    await this.drainAndRunScript();
    if ((await this.record())[0] === "rebooting") await this.reboot();
    this.say("Testing the host");
    // A reboot may end the pods that a drain leaves.
    await this.refuse(await examiner.compare({ isUndone: true, soakSeconds: isCanary ? rollout.gate.soakSeconds : 0 }));
    await outputOf(api.host.ask(["uncordon", name]));
    await this.refuse(await (step === "none" ? this.usersChecks.after() : this.usersChecks.ask()));
    await outputOf(this.asked.ask(["maintained", id]));
  }

  private async drainAndRunScript(): Promise<void> {
    const { id, script, reboot, timeout, rollout } = this.wanted;
    const values = {
      ...{ maintenanceId: id, maintenanceScript: script, maintenanceReboot: reboot, maintenanceTimeout: timeout },
      ...{ drain: rollout.drain, drainTimeout: rollout.drainTimeout, consents: rollout.consents },
      heldChecks: [...this.examiner.held],
    };
    await withHost(this.node, this.dialer, (host) => host.run("maintain", values), this.say);
  }

  private async reboot(): Promise<void> {
    const { name, timeout } = this.wanted;
    // The answer may be lost with the connection.
    const { stderr } = await this.asked.ask(["reboot"]);
    const waiting = new Api({ ...this.asked, target: { ...this.node.target, timeout } });
    await waiting.until(`${name} to reboot`, async () => {
      // A login that a reboot has cut may stay silent for minutes.
      this.logOut();
      await sleep(2000);
      if ((await this.record())[0] === "rebooting") throw new Unmet(`it has not gone down. ${stderr}`.trim());
    });
  }

  private async refuse(findings: Findings): Promise<void> {
    if (findings.failures.size === 0) return;
    const lines = [`It no longer passes its checks:`, await this.examiner.describe(findings), remedyFor(findings)];
    throw new Error(lines.filter(Boolean).join("\n"));
  }
}

/** `before` has the Nodes as `roster` found them. One that was staged anew may be on a reinstalled host. */
export async function maintainHosts(job: RosterJob, before: Nodes, dialer: Dialer, progress: Progress): Promise<void> {
  const entries = new Map(job.nodes.map((entry) => [entry.name, entry]));
  const due = (job.maintenance?.hosts ?? []).filter(
    ({ name, id }) =>
      noteOn(before.get(name), MAINTENANCE) !== id || !hasSeen(before.get(name), entries.get(name)!.nonce),
  );
  progress.expect(1 + due.length);
  const tried = new Set<string>();
  for (const wanted of due) {
    if (!progress.isFlawless()) return;
    const { id, name } = wanted;
    const { login, target } = entries.get(name)!;
    const node = { login, target, values: { skippedChecks: job.values.skippedChecks } };
    await progress.on(name, async (say) => {
      const hadWork = await new HostVisit(node, wanted, job, dialer, say).run(!tried.has(id)).catch((error: Error) => {
        throw new Error(
          `The maintenance ${id} stopped at ${name}. ${error.message}\n` +
            "What a script has done is not undone, and a host that was drained stays cordoned until it passes. " +
            "Correct the cause, and run pulumi up to go on from there.",
        );
      });
      if (hadWork) tried.add(id);
      return hadWork ? `has been through the maintenance ${id}` : `needs no maintenance`;
    });
  }
}
