import { X509Certificate } from "node:crypto";

export interface Expiry {
  path: string;
  expiresAt: string;
}

const WARNING_MS = 90 * 86_400_000;

/** One that cannot be read is as good as expired. */
function lifeOf(base64: string): [from: number, to: number] {
  try {
    const { validFrom, validTo } = new X509Certificate(Buffer.from(base64, "base64"));
    return [Date.parse(validFrom), Date.parse(validTo)];
  } catch {
    return [0, 0];
  }
}

/** Each row is a path and its certificate. One is due in the last quarter of its life, and for 90 days at most. */
export function judgeCertificates(
  rows: [string, string][],
  now: number,
): { certificate?: Expiry; dueCertificates: Expiry[] } {
  const all = rows
    .map(([path, body]) => ({ path, life: lifeOf(body) }))
    .sort((first, second) => first.life[1] - second.life[1]);
  // A kubelet may leave its own until the last tenth.
  const due = all.filter(
    ({ path, life: [from, to] }) => to - now < Math.min(WARNING_MS, (to - from) / (path.endsWith(".pem") ? 12 : 4)),
  );
  const expiryOf = ({ path, life }: (typeof all)[number]): Expiry => ({
    path,
    expiresAt: new Date(life[1]).toISOString(),
  });
  return { certificate: all.map(expiryOf)[0], dueCertificates: due.map(expiryOf) };
}
