// All the checks of one node: as it is, and then against how it was.
import { type GateCheck, SKIPPABLE_CHECKS } from "../../spec/parse/skip-checks";
import type { Api } from "../api";
import type { AskedHost } from "../host-session";
import { titleOf } from "../kubernetes";
import { controlPlaneChecks } from "./control-plane";
import { examine, type Findings, listFailures, oncePerTurn, type Terms } from "./examination";
import { NewPod, sandboxImageOf } from "./new-pod";
import { endedPods, healthChecks, type NodeView, viewOf } from "./node-health";
import { Probe } from "./probe";

/** What is broken should not hold up its repair for long. */
const SURVEY_SECONDS = 30;

/** After a control plane has restarted, its clients may take over a minute to find it again, and its leaders half of one. */
export const RECOVERY_SECONDS = 75;

/**
 * The only API server takes its Service's endpoint along when it stops. After several restarts kube-proxy waits up to a minute
 * to watch again, and another to list anew. Only then can CoreDNS do the same.
 */
const AFTER_RESTART_SECONDS = { services: 135, dns: 255 };

export interface Occasion extends Partial<Pick<Terms, "seconds" | "soakSeconds" | "isCancelled" | "isUndone">> {
  /** Left out, beside those in `skipChecks`. */
  without?: GateCheck[];
  dnsServer?: string;
}

interface NodeFindings extends Findings {
  /** The last that was taken. */
  view?: NodeView;
}

async function answers(api: Api): Promise<boolean> {
  const run = async (): Promise<void> => void (await api.kubectl("get --raw /version --request-timeout=5s"));
  return (await examine([{ name: "writes", run }], { seconds: 6 })).failures.size === 0;
}

export class NodeExaminer {
  private image?: string;
  private before?: NodeFindings;

  /** For a control plane's own checks, `api` must go through it. */
  constructor(
    private readonly api: Api,
    private readonly host: AskedHost,
    private readonly isControlPlane = false,
  ) {}

  /** What passed in `record`. */
  get held(): Set<GateCheck> {
    return this.before?.passed ?? new Set();
  }

  /** Notes what works, before a change. Nothing does while the API is silent. */
  async record(occasion?: Occasion): Promise<Findings> {
    const seconds = Math.min(SURVEY_SECONDS, this.host.target.timeout);
    const findings = (await answers(this.api))
      ? await this.run({ seconds, ...occasion, isSurvey: true }, () => true)
      : { passed: new Set<GateCheck>(), failures: new Map<GateCheck, string>([["writes", "the API does not answer"]]) };
    this.before = findings;
    if (findings.failures.size > 0)
      this.host.say(
        `These fail already, and are not held against the change: ${[...findings.failures.keys()].join(", ")}`,
      );
    return findings;
  }

  /** Adds checks that passed before an earlier attempt at the change. */
  alsoHold(names: GateCheck[]): void {
    for (const name of names) this.before!.passed.add(name);
  }

  /** Gives the first check that passed in `record` and now fails, if any. */
  compare(occasion: Occasion = {}): Promise<NodeFindings> {
    const { view, passed } = this.before!;
    // These two compare by themselves.
    const isHeld = (name: GateCheck): boolean =>
      passed.has(name) || (view !== undefined && /^(node-pressure|running-pods)$/.test(name));
    const seconds = Math.max(this.host.target.timeout, this.isControlPlane ? RECOVERY_SECONDS : 0);
    const leastSeconds = this.isControlPlane ? AFTER_RESTART_SECONDS : {};
    return this.run({ seconds, leastSeconds, ...occasion }, isHeld, view);
  }

  /** What an error says if all is not as it was. */
  async afterUndo(): Promise<string[]> {
    const findings = await this.compare({ seconds: RECOVERY_SECONDS, isUndone: true });
    const ended = findings.view && this.before?.view ? endedPods(findings.view, this.before.view) : [];
    return [
      ...(ended.length > 0
        ? [`These were ended, and only a controller makes them anew: ${ended.map(titleOf).join(", ")}.`]
        : []),
      ...(findings.failures.size > 0 ? [`This fails even now:\n${await this.describe(findings)}`] : []),
    ];
  }

  /** With no secret. Only a host knows its own, so this is as little as the checks' names if it does not answer. */
  async describe(findings: Findings): Promise<string> {
    const { hasFailed, stdout } = await this.host.ask(["redact"], `${listFailures(findings)}\n`);
    return hasFailed ? `  ${[...findings.failures.keys()].join(", ")}` : stdout.trimEnd();
  }

  private async run(
    { without = [], dnsServer, ...terms }: Occasion & Terms,
    isHeld: (name: GateCheck) => boolean,
    before?: NodeView,
  ): Promise<NodeFindings> {
    const { api, host } = this;
    const probe = new Probe(api);
    let view: NodeView | undefined;
    const look = oncePerTurn(async () => (view = await viewOf(api, host.target.node)));
    const image = async (): Promise<string> => (this.image ??= await sandboxImageOf(host));
    const own = [
      ...healthChecks(look, before, terms.isUndone),
      ...new NewPod(api, host, probe, image, dnsServer).checks(look, before),
      ...(this.isControlPlane ? controlPlaneChecks(api, probe, image) : []),
    ];
    const skipped = [...without, ...(host.values.skippedChecks ?? [])];
    const checks = own.filter(({ name }) => isHeld(name) && !skipped.includes(name));
    const announced = new Set<GateCheck>();
    const onWait = (name: GateCheck, seconds: number): void => {
      if (!announced.has(name)) host.say(`Waiting up to ${seconds} s for the check ${name}`);
      announced.add(name);
    };
    const findings = await examine(checks, { ...terms, onWait }).finally(() => probe.clear());
    return { ...findings, view };
  }
}

/** The last line of an error. */
export function remedyFor({ failures }: Findings): string {
  const names = [...failures.keys()].filter((name) => SKIPPABLE_CHECKS.includes(name));
  return names.length > 0 ? `If this check is wrong for your cluster, name it in skipChecks: ${names.join(", ")}.` : "";
}
