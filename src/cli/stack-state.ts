// The nodes and HostServices of a stack, from its state. Its secrets stay in memory.
import type { Connection } from "../protocol/connection";
import { recordOfFormat1 } from "../protocol/format-1";
import { type HostRecord, recordIn } from "../protocol/host-record";
import { factsIn } from "../protocol/host-report";
import {
  type ControlPlaneRollJob,
  decodeJob,
  type Dialled,
  type Job,
  type RollJob,
  type RosterJob,
} from "../protocol/jobs";
import { ledgerId, ledgerIn, type Rolled } from "../protocol/ledger";
import { WORKERS_TYPE } from "../protocol/resource-types";
import { runPulumi } from "./pulumi";
import { componentOfPool, parseUrn } from "./urn";

export interface StoredHost {
  /** `<cluster>/<node>`, or `<component>/<unit>`. */
  name: string;
  connection: Connection;
  record: HostRecord;
  /** What the last `up` that succeeded there made current. */
  generation?: string;
}

export interface Resource {
  urn: string;
  parent?: string;
  /** Replaced, and yet to be deleted. */
  delete?: boolean;
  inputs?: { connection?: Connection; stdin?: string; caCertPem?: string; caPrivateKeyPem?: string };
  outputs?: { stdout?: string; kubeconfig?: string };
}

const SIGNATURE = "4dabf18193072939515e22adb298388d";

function parseState(text: string): unknown {
  return JSON.parse(text, (_, value) => (value?.[SIGNATURE] && value.plaintext ? parseState(value.plaintext) : value));
}

export function resourcesIn(state: string): Resource[] {
  const { resources = [] } = (parseState(state) as { deployment?: { resources?: Resource[] } }).deployment ?? {};
  return resources.filter((resource) => !resource.delete);
}

function reached({ login, target: { cluster, node, identity } }: Dialled): Pick<StoredHost, "connection" | "record"> {
  return { connection: login.connection, record: { cluster, node, identity, sudoPassword: login.sudoPassword } };
}

export function dialledOf({ connection, record: { sudoPassword, ...whom } }: StoredHost, timeout: number): Dialled {
  return { login: { connection, sudoPassword }, target: { ...whom, address: "", timeout }, values: {} };
}

/** A control plane's or a HostService's. */
function hostOf({ urn, inputs: { connection, stdin } = {}, outputs }: Resource): StoredHost[] {
  if (!stdin) return [];
  const own = connection
    ? { connection, record: recordIn(stdin) ?? recordOfFormat1(stdin) }
    : reached(decodeJob(stdin) as ControlPlaneRollJob);
  return [
    {
      ...own,
      name: parseUrn(urn).name.slice(0, -"/roll".length),
      generation: factsIn(outputs?.stdout).get("generation"),
    },
  ];
}

function workersOf({ inputs, outputs }: Resource, component: string): StoredHost[] {
  const ledger = ledgerIn<Rolled>(outputs?.stdout);
  return (decodeJob(inputs!.stdin!) as RollJob).workers.map((worker) => ({
    ...reached(worker),
    name: `${component}/${worker.target.node}`,
    generation: ledger[ledgerId(worker.target.node)]?.nonce,
  }));
}

/** Each as the last `roll` that succeeded knew it. */
export function targetsIn(resources: Resource[]): StoredHost[] {
  const rolls = resources.filter(
    ({ urn }) => parseUrn(urn).types.at(-2)?.startsWith("kubestrap:") && urn.endsWith("/roll"),
  );
  const isOfPool = ({ urn }: Resource): boolean => parseUrn(urn).types.at(-2) === WORKERS_TYPE;
  const workers = rolls.filter(isOfPool).flatMap((roll) => workersOf(roll, componentOfPool(roll.parent!)));
  const others = rolls.filter((roll) => !isOfPool(roll));
  // A run that stopped short may leave a node's `roll` of an earlier release, which was a remote one.
  const byAge = [true, false].flatMap((isRemote) =>
    others.filter(({ inputs }) => Boolean(inputs?.connection) === isRemote),
  );
  const byName = new Map([...byAge.flatMap(hostOf), ...workers].map((host) => [host.name, host]));
  return [...byName.values()].sort((first, second) => first.name.localeCompare(second.name, "en", { numeric: true }));
}

/** The jobs of a verb, as the driver last did them. */
export function jobsIn(resources: Resource[], verb: string): [Resource, Job][] {
  return resources.flatMap((resource): [Resource, Job][] => {
    const { types, name } = parseUrn(resource.urn);
    const isOne =
      types.at(-2)?.startsWith("kubestrap:") && types.at(-1) === "command:local:Command" && name.endsWith(`/${verb}`);
    return isOne ? [[resource, decodeJob(resource.inputs!.stdin!)]] : [];
  });
}

/** Each node as the last `stage` that succeeded knew it, which may be all that a failed `up` has left. */
export function stagedNodesIn(resources: Resource[]): StoredHost[] {
  return jobsIn(resources, "stage").flatMap(([{ parent }, job]) =>
    job.verb === "stage"
      ? job.workers.map((worker) => ({ ...reached(worker), name: `${componentOfPool(parent!)}/${worker.target.node}` }))
      : [{ ...reached(job as Dialled), name: parseUrn(parent).name }],
  );
}

/** By the name of each Cluster and NodePool, as its last `roster` that succeeded dialled it. */
export function firstControlPlanesIn(resources: Resource[]): [component: string, first: RosterJob][] {
  return jobsIn(resources, "roster").map(([{ urn }, job]) => [
    parseUrn(urn).name.slice(0, -"/roster".length),
    job as RosterJob,
  ]);
}

export function exportStack(stack?: string, cwd?: string): Promise<string> {
  return runPulumi(["stack", "export", "--show-secrets"], stack, cwd);
}
