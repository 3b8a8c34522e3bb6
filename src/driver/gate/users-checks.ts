// `rollout.readyWorkloads` and `rollout.checkScript`.
import { setTimeout as sleep } from "node:timers/promises";
import type { GateSpec } from "../../spec/resolve/pool";
import { type Api, Unmet } from "../api";
import type { AskedHost } from "../host-session";
import { titleOf } from "../kubernetes";
import type { Check } from "./examination";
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
export function usersChecks(
  { readyWorkloads, checkScript }: GateSpec,
  api: Api,
  runner: AskedHost,
  node: string,
): Check[] {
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
