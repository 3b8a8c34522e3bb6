// What the driver prints: an entry for each host. Its next run gets that back, and dials only the hosts that differ.
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import { shortHash } from "../renderers/format/hashes";
import { factLine, type Facts, factsIn } from "./host-report";

/** A fingerprint for `drain node` and each `restart SERVICE`, `own SERVICE`, `reload SERVICE`, `fixed ARGUMENT` and `host PART`; and each `version PART`. */
export type Receipt = Record<string, string>;

export interface Registered {
  key?: string;
  due?: string;
  pool?: string;
  /** How often it has changed pools. A pool's ledger cannot tell that another has staged the host meanwhile. */
  moves?: number;
}

export interface Staged {
  digest: string;
  facts: Facts;
}

export interface Rolled {
  nonce: string;
  configVersion: string;
  receipt?: Receipt;
}

export type Ledger<T> = Record<string, T | undefined>;

/** It returns as an environment variable. Linux starts no program with one of 128 KiB, and the command would be stuck. */
export const MAX_OUTPUT = 130_000;

/** Takes the place of a name, which may be long. */
export function ledgerId(...parts: unknown[]): string {
  return shortHash(parts.join(" ")).slice(0, 12);
}

/** Field by field, as like values then stand together and take next to no room. */
export function encodeLedger<T extends object>(ledger: Ledger<T>): string {
  const rows = Object.values(ledger) as Record<string, unknown>[];
  const fields = [...new Set(rows.flatMap(Object.keys))];
  const columns = Object.fromEntries(fields.map((field) => [field, rows.map((row) => row[field])]));
  return factLine("ledger", brotliCompressSync(JSON.stringify([Object.keys(ledger), columns])).toString("base64"));
}

export function ledgerIn<T>(stdout?: string): Ledger<T> {
  const encoded = factsIn(stdout).get("ledger");
  if (!encoded) return {};
  const [ids, columns]: [string[], Record<string, unknown[]>] = JSON.parse(
    brotliDecompressSync(Buffer.from(encoded, "base64")).toString(),
  );
  const row = (index: number): object =>
    Object.fromEntries(
      Object.entries(columns).flatMap(([field, all]) => (all[index] === null ? [] : [[field, all[index]]])),
    );
  return Object.fromEntries(ids.map((id, index) => [id, row(index) as T]));
}

export function movesOf(entry: Registered | undefined, pool?: string): number {
  return (entry?.moves ?? 0) + Number(entry !== undefined && entry.pool !== pool);
}
