// etcd takes no write once it has reached its quota, and goes on refusing after the cause has gone.
import type { AskedHost } from "./host-session";

const TRIAL_KEY = "/kubestrap/trial";

/** A member that still has no room raises the alarm again. No other kind of alarm is safe to clear. */
export async function clearSpaceAlarm(host: AskedHost, alarms: string): Promise<void> {
  if (alarms.trim() !== "NOSPACE") return;
  for (const words of ["alarm disarm", `put ${TRIAL_KEY} yes`, `del ${TRIAL_KEY}`]) {
    const { hasFailed, stderr } = await host.ask(["etcdctl", ...words.split(" ")]);
    if (!hasFailed) continue;
    throw new Error(
      `etcd has reached its quota, and takes no write: ${stderr.trim().split("\n").at(-1)}\n` +
        'Raise etcd.flags["quota-backend-bytes"], in an edit of its own, and run pulumi up.',
    );
  }
  host.say("etcd has room again, and its alarm is cleared.");
}
