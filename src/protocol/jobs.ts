// What the driver is given on stdin. State keeps the last of each, where the `kubestrap` command reads it.
import { gunzipSync } from "node:zlib";
import type { GateSpec } from "../spec/resolve/pool";
import type { NodeVersions } from "../spec/transitions/versions";
import type { Document, ObjectsWork, RosterWork, Work } from "./cluster-work";
import type { Login } from "./connection";
import type { Dialled } from "./dialled";
import type { Receipt } from "./ledger";
import { pack } from "./payload";
import type { ServingTerms } from "./serving-pair";

export type { Dialled };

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

/** A node whose next generation is judged against what it runs. */
export interface Candidate extends Dialled {
  versions: NodeVersions & { etcd?: string };
}

export interface ControlPlaneStageJob extends Candidate {
  verb: "stage-control-plane";
}

export interface WorkerToStage extends Candidate {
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

export interface WorkerToRoll extends Dialled {
  /** It has nothing to interrupt, and so takes no turn. */
  isNew: boolean;
  nextVersion?: string;
  receipt: Receipt;
}

export interface RollJob {
  verb: "roll";
  maxUnavailable: string;
  gate: GateSpec;
  /** The cluster is tested through it. */
  controlPlane: Dialled;
  workers: WorkerToRoll[];
  /** The ledger keeps their entries. */
  paused: string[];
}

export interface ControlPlaneRollJob extends Dialled {
  verb: "roll-control-plane";
  gate: GateSpec;
  /** Is printed once it has succeeded. */
  receipt: string;
}

export interface DeparturesJob extends Dialled {
  verb: "departures";
}

export interface AdoptionJob {
  verb: "adoption";
  /** The active ones. The cluster is read through the first. */
  hosts: Dialled[];
  paused: string[];
  /** What the program has, and the cluster must have too. */
  wanted: {
    kubernetesVersion: string;
    etcdVersion: string;
    serviceCidrs: string[];
    podCidrs: string[];
    dnsDomain: string;
    /** By their option in `pki`. */
    keys: Record<string, string>;
    /** The active one first. */
    encryptionKeys?: [name: string, secret: string][];
    encryptedResources?: string[];
  };
  /** Are applied before the first host changes. */
  objects: Document[];
  triggers: string[];
}

export interface NetworkJob extends Dialled {
  verb: "network";
  /** flannel's, if it is on. */
  objects: Document[];
  /** The active nodes'. */
  names: string[];
  triggers: string[];
}

/** What `objects` and `roster` have in common. They run on the first control plane, for a cluster or a NodePool. */
export interface ClusterJob extends Dialled, Work {
  /** Is printed once it has succeeded. */
  receipt?: string;
}

export type ObjectsJob = ClusterJob & ObjectsWork;

export type RosterJob = ClusterJob & RosterWork;

export type Job =
  | RegisterJob
  | ControlPlaneStageJob
  | StageJob
  | RollJob
  | ControlPlaneRollJob
  | DeparturesJob
  | AdoptionJob
  | NetworkJob
  | ObjectsJob
  | RosterJob;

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
