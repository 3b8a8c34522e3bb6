// Which changes a keyring can take in one run.
import { KEYRING_OPTIONS, type KeyringName } from "../resolve/keyrings";
import type { Verdict } from "./verdict";

export interface KeyringRecord {
  active: string;
  /** By the key's name. Absent while the key is unknown. */
  fingerprints: Record<string, string | undefined>;
}

const ON_ACTIVATION: Partial<Record<KeyringName, string>> = {
  "kubernetes-ca": "Pods that started before this key was added, and kubeconfigs from then, may not trust it.",
  "service-account": "Token Secrets get new tokens, which whoever holds a copy must fetch.",
};

const ON_REMOVAL: Partial<Record<KeyringName, string>> = {
  "kubernetes-ca": "Every kubeconfig that it signed stops working.",
  "service-account": "Every token that it signed stops working.",
  encryption: "Snapshots from the time when it was active cannot be restored without it.",
};

/** `live` is the keyring of the last run that reached every node. */
export function judgeKeyring(name: KeyringName, live: KeyringRecord, wanted: KeyringRecord, paused: string[]): Verdict {
  const option = KEYRING_OPTIONS[name];
  const [before, after] = [Object.keys(live.fingerprints), Object.keys(wanted.fingerprints)];
  const removed = before.filter((key) => !after.includes(key));
  const isActivation = wanted.active !== live.active;
  const refusals = before
    .filter(
      (key) => after.includes(key) && (wanted.fingerprints[key] ?? live.fingerprints[key]) !== live.fingerprints[key],
    )
    .map(
      (key) => `${option}.keys.${key} is another key than before. Put it back, and add the new one under a new name.`,
    );
  if (!before.includes(wanted.active)) {
    refusals.push(
      `${option}.active: ${wanted.active} has yet to reach every node. Add it in one pulumi up, with ${live.active} active, and activate it in the next.`,
    );
  } else if (isActivation && paused.length > 0) {
    refusals.push(`${option}.active cannot change while ${paused.join(", ")} is paused. Make that active or lost.`);
  }
  if (removed.includes(live.active)) {
    refusals.push(
      `${option}.keys.${live.active} is still in use. Put it back, activate another key in one pulumi up, and remove it in the next.`,
    );
  }
  const warnings = [
    ...(isActivation ? [`${option}: ${wanted.active} becomes active. ${ON_ACTIVATION[name] ?? ""}`] : []),
    ...removed.map((key) => `${option}: ${key} is removed. ${ON_REMOVAL[name] ?? ""}`),
  ];
  return { refusals, warnings: refusals.length > 0 ? [] : warnings.map((warning) => warning.trim()) };
}

const DAY_MS = 86_400_000;

/** As "expires on" or "expired on" a date. Nothing, while that is further off than `days`. */
export function nearExpiry(expiresAt: string, days: number, now: number): string | undefined {
  const left = Date.parse(expiresAt) - now;
  return left <= days * DAY_MS ? `${left < 0 ? "expired" : "expires"} on ${expiresAt.slice(0, 10)}` : undefined;
}
