// Which changes of version a running node can take. The host has the last word.
import { isAtLeast, minorOf } from "../upstream/versions";
import type { Verdict } from "./verdict";

export const MAX_KUBELET_LAG = 3;

export interface NodeVersions {
  controlPlane: string;
  /** Absent on a control plane. */
  worker?: string;
}

const WHILE_PAUSED = "which it cannot while a control plane is paused. Make that active or lost.";

const numberOf = (version: string): number => Number(version.split(".")[1]);

export function minorsBetween(from: string, to: string): number {
  return numberOf(to) - numberOf(from);
}

export function judgeVersions(live: NodeVersions, wanted: NodeVersions, hasPausedPeer = false): Verdict {
  const [from, to] = [live.worker ?? live.controlPlane, wanted.worker ?? wanted.controlPlane];
  const step = minorsBetween(from, to);
  const change = `kubernetesVersion goes from ${minorOf(from)} to ${minorOf(to)}`;
  const refuse = (reason: string): Verdict => ({ refusals: [reason], warnings: [] });
  if (step < -1) return refuse(`${change}, and Kubernetes cannot be downgraded. Put it back, or make a new cluster.`);
  if (live.worker && minorsBetween(from, wanted.controlPlane) > MAX_KUBELET_LAG) {
    return refuse(
      `This kubelet runs ${minorOf(from)}, which is too old for a control plane on ${minorOf(wanted.controlPlane)}. ` +
        "Upgrade its pool in one pulumi up, and the control plane in the next.",
    );
  }
  if (live.worker) return { refusals: [], warnings: [] };
  if (step > 1) return refuse(`${change}, which skips a minor. Upgrade to 1.${numberOf(from) + 1} first.`);
  if (step > 0 && hasPausedPeer) return refuse(`${change}, ${WHILE_PAUSED}`);
  const warning = `${change}. That can only take back an upgrade which has not reached every control plane, and up refuses it otherwise.`;
  return { refusals: [], warnings: step < 0 ? [warning] : [] };
}

/** The oldest etcd that each minor may follow. */
const ETCD_FLOORS: Record<string, string> = { "3.7": "3.6.11" };

export function judgeEtcd(from: string, to: string, hasPausedPeer = false): Verdict {
  const [step, floor] = [minorsBetween(from, to), ETCD_FLOORS[minorOf(to)]];
  const change = `etcd goes from ${minorOf(from)} to ${minorOf(to)}`;
  if (step > 0 && floor && !isAtLeast(from, floor)) {
    const refusal = `${change}, which can follow only ${floor} or later. Set artifacts.binaries.etcd.version to that first.`;
    return { refusals: [refusal], warnings: [] };
  }
  if (step > 0 && hasPausedPeer) return { refusals: [`${change}, ${WHILE_PAUSED}`], warnings: [] };
  const warning =
    step > 0
      ? `${change}. No control plane is rolled back in this change, and once all have it only a restore goes back.`
      : `${change}. That can only take back an upgrade which has not reached every control plane, or go with etcd.restore.`;
  return { refusals: [], warnings: step === 0 ? [] : [warning] };
}
