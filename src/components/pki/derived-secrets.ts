// Secrets that need no resource of their own, since each follows from a key that is already in state.
import { hkdfSync } from "node:crypto";

function derive(seed: string, purpose: string, bytes: number): Buffer {
  return Buffer.from(hkdfSync("sha256", seed, "kubestrap", purpose, bytes));
}

export function clusterId(seed: string): string {
  return derive(seed, "cluster id", 12).toString("hex");
}

export function bootstrapToken(seed: string, identity: string): string {
  const digits = BigInt(`0x${derive(seed, `bootstrap token ${identity}`, 32).toString("hex")}`).toString(36);
  const tail = digits.slice(-22).padStart(22, "0");
  return `${tail.slice(0, 6)}.${tail.slice(6)}`;
}

export function encryptionKey(seed: string): string {
  return derive(seed, "encryption key", 32).toString("base64");
}

export function fingerprintKey(seed: string): string {
  return derive(seed, "fingerprint key", 32).toString("base64");
}
