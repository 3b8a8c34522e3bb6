import { createHash, createHmac } from "node:crypto";

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Shows that a secret changed. It is keyed, so it cannot confirm a guess. */
export function fingerprint(key: string, secret: string): string {
  return createHmac("sha256", key).update(secret).digest("hex").slice(0, 16);
}
