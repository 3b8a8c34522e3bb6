// `rollout.readyWorkloads` and `rollout.checkScript`.
import { setTimeout as sleep } from "node:timers/promises";
import type { Dialled } from "../../protocol/jobs";
import type { GateSpec } from "../../spec/resolve/pool";
import { type Api, Unmet } from "../api";
import type { Dialer } from "../dialer";
import type { AskedHost } from "../host-session";
import { titleOf } from "../kubernetes";
import type { Say } from "../progress";
import { sharedHost } from "../shared-host";
import { type Check, examine, type Findings } from "./examination";
import type { NodeExaminer } from "./node-examiner";
import { shortfallOf, type Workload } from "./workloads";

async function assertReady(api: Api, names: string[]): Promise<void> {
  for (const name of names) {
    const [kind, ...rest] = name.split("/");
    const [workload] = await api.list<Workload>(`${kind} --namespace=${rest.at(-2) ?? "default"} --`, [rest.at(-1)!]);
    const shortfall = shortfallOf(workload!);
    if (shortfall) throw new Unmet(`${titleOf(workload!)} is not ready: ${shortfall}`);
  }
}

async function assertPasses(runner: AskedHost, script: string, node: string): Promise<void> {
  const { hasFailed, stderr } = await runner.ask(["users-check", node], script);
  if (!hasFailed) return;
  await sleep(2000);
  throw new Unmet(
    `it fails for ${node}${stderr.trim() ? `, and ends with:\n${stderr.trimEnd()}` : ", and prints nothing"}`,
  );
}

/** `runner` is a control plane. */
function usersChecks({ readyWorkloads, checkScript }: GateSpec, api: Api, runner: AskedHost, node: string): Check[] {
  const checks: (Check | false)[] = [
    readyWorkloads.length > 0 && {
      name: "rollout.readyWorkloads",
      isWatched: true,
      run: () => assertReady(api, readyWorkloads),
    },
    checkScript !== undefined && { name: "rollout.checkScript", run: () => assertPasses(runner, checkScript, node) },
  ];
  return checks.filter((check) => check !== false);
}

export interface Setting {
  node: Pick<Dialled, "target">;
  /** Itself, if it is one. */
  controlPlane: Dialled;
  api: Api;
  gate: GateSpec;
  dialer: Dialer;
}

const UNWELL = ["ready", "node-pressure", "new-pod", "writes"] as const;

/** Around one node's change. */
export class UsersChecks {
  private areHeld = false;

  constructor(
    private readonly setting: Setting,
    private readonly say: Say,
    private readonly isCancelled?: () => boolean,
  ) {}

  /** Throws if they fail, unless `survey` has found the node unwell, which may be why. */
  async before(survey: Findings, examiner: NodeExaminer): Promise<void> {
    const isUnwell = UNWELL.some((name) => survey.failures.has(name));
    const findings = await this.ask(isUnwell ? 0 : undefined);
    this.areHeld = findings.passed.size > 0 && findings.failures.size === 0;
    if (findings.failures.size === 0 || isUnwell) return;
    const [argument] = findings.failures.keys();
    throw new Error(
      `${this.setting.node.target.node} was not changed, as your check fails already:\n${await examiner.describe(findings)}\n` +
        `Fix that, or take ${argument} out of the program for the pulumi up that does.`,
    );
  }

  /** Only if they passed before. */
  async after(): Promise<Findings> {
    return this.areHeld ? this.ask() : { passed: new Set(), failures: new Map() };
  }

  async ask(seconds = this.setting.gate.checkTimeout): Promise<Findings> {
    const { node, gate, api, controlPlane, dialer } = this.setting;
    const runner = sharedHost(
      { ...controlPlane, target: { ...controlPlane.target, timeout: gate.checkTimeout } },
      dialer,
    );
    const checks = usersChecks(gate, api, runner, node.target.node);
    if (checks.length > 0) this.say(`Waiting up to ${seconds} s for ${checks.map(({ name }) => name).join(" and ")}`);
    return examine(checks, { seconds, isCancelled: this.isCancelled }).finally(runner.close);
  }
}
