// What a pod's status says of it.
import { conditionOf, type LivePod, readinessOf } from "../kubernetes";

const statusesOf = ({ status }: LivePod): NonNullable<LivePod["status"]["containerStatuses"]> => [
  ...(status.initContainerStatuses ?? []),
  ...(status.containerStatuses ?? []),
];

const secondsSince = (time: string | undefined, now: number): number => (now - Date.parse(time ?? "")) / 1000;

/** A pod with no probe is ready for a moment before each crash. */
export const STEADY_SECONDS = 4;

export function hasRunFor(pod: LivePod, seconds: number, now: number): boolean {
  const { containerStatuses = [] } = pod.status;
  return (
    containerStatuses.length > 0 &&
    containerStatuses.every(({ state }) => secondsSince(state?.running?.startedAt, now) >= seconds)
  );
}

export function isSteady(pod: LivePod, now: number, seconds = STEADY_SECONDS): boolean {
  return readinessOf(pod) === "True" && hasRunFor(pod, seconds, now);
}

/** Twice within ten minutes, after which the kubelet forgets its back-off too. One crash may come of an earlier step. */
export function isCrashing(pod: LivePod, now: number): boolean {
  return statusesOf(pod).some(
    ({ restartCount, state, lastState }) =>
      restartCount >= 2 && secondsSince((state?.terminated ?? lastState?.terminated)?.finishedAt, now) < 600,
  );
}

export function lacksRoom(pod: LivePod): boolean {
  return /Too many pods|Insufficient /.test(conditionOf(pod, "PodScheduled")?.message ?? "");
}

export function hasEnded({ status: { phase } }: LivePod): boolean {
  return phase === "Succeeded" || phase === "Failed";
}

/** Why it does not run, or is not ready. */
export function troubleOf(pod: LivePod): string {
  const { reason, message, phase = "Pending" } = pod.status;
  const containers = statusesOf(pod).flatMap(({ name, state: { waiting, terminated } = {} }) => {
    if (waiting) return `${name} is in ${[waiting.reason, waiting.message].filter(Boolean).join(": ")}`;
    return terminated?.exitCode ? `${name} exited with ${terminated.exitCode} (${terminated.reason})` : [];
  });
  if (reason) return `${reason}: ${message}`;
  return conditionOf(pod, "PodScheduled")?.message ?? containers[0] ?? `it is ${phase}, and not steadily ready`;
}
