// What the driver is given on stdin. State keeps the last of each, where the `kubestrap` command reads it.
import { gunzipSync } from "node:zlib";
import type { Login } from "./connection";
import type { Receipt } from "./ledger";
import { pack } from "./payload";
import type { Target } from "./records";
import type { ServingTerms } from "./serving-pair";
import type { Values } from "./verb-data";

export interface RegisteredHost {
  name: string;
  /** Another host, or a rebuilt one, has another. */
  id: string;
  bastionId?: string;
  login: Login;
  /** It is not dialled. */
  isPaused?: boolean;
  /** A worker's. */
  pool?: string;
  /** Its key is checked whenever this changes. */
  due?: string;
}

export interface RegisterJob {
  verb: "register";
  hosts: RegisteredHost[];
}

export interface Worker {
  login: Login;
  target: Target;
  values: Values;
}

export interface WorkerToStage extends Worker {
  /** Of all that it is staged with. */
  digest: string;
  /** What its serving certificate is for. */
  names: string[];
}

export interface StageJob {
  verb: "stage";
  serving: ServingTerms;
  caKey: string;
  /** Every accepted CA. */
  caBundle: string;
  workers: WorkerToStage[];
}

export interface WorkerToRoll extends Worker {
  /** It has nothing to interrupt, and so takes no turn. */
  isNew: boolean;
  receipt: Receipt;
}

export interface RollJob {
  verb: "roll";
  maxUnavailable: string;
  workers: WorkerToRoll[];
  /** The ledger keeps their entries. */
  paused: string[];
}

export type Job = RegisterJob | StageJob | RollJob;

/** Each text stands once, however many hosts have it. */
export function encodeJob(job: Job): string {
  const texts = new Map<string, number>();
  const shape = JSON.stringify(job, (_, value) => {
    if (typeof value !== "string") return value;
    if (!texts.has(value)) texts.set(value, texts.size);
    return String(texts.get(value));
  });
  return pack(`${JSON.stringify([...texts.keys()])}\n${shape}`);
}

export function decodeJob(encoded: string): Job {
  const [table, shape] = gunzipSync(Buffer.from(encoded, "base64")).toString().split("\n");
  const texts: string[] = JSON.parse(table!);
  return JSON.parse(shape!, (_, value) => (typeof value === "string" ? texts[Number(value)] : value));
}
