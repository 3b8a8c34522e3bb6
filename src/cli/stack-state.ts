// The nodes and HostServices of a stack, from its state. Its secrets stay in memory.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Connection } from "../protocol/connection";
import { recordOfFormat1 } from "../protocol/format-1";
import { type HostRecord, recordIn } from "../protocol/host-record";
import { factsIn } from "../protocol/host-report";
import { decodeJob, type Dialled, type RollJob, type RosterJob } from "../protocol/jobs";
import { ledgerId, ledgerIn, type Rolled } from "../protocol/ledger";
import { WORKERS_TYPE } from "../protocol/resource-types";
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

/** A control plane's or a HostService's. */
function hostOf({ urn, inputs: { connection, stdin = "" } = {}, outputs }: Resource): StoredHost[] {
  if (!connection || !stdin) return [];
  const [record, generation] = [recordIn(stdin) ?? recordOfFormat1(stdin), factsIn(outputs?.stdout).get("generation")];
  return [{ name: parseUrn(urn).name.slice(0, -"/roll".length), connection, record, generation }];
}

function workersOf({ inputs, outputs }: Resource, component: string): StoredHost[] {
  const ledger = ledgerIn<Rolled>(outputs?.stdout);
  return (decodeJob(inputs!.stdin!) as RollJob).workers.map(({ login, target: { cluster, node, identity } }) => ({
    name: `${component}/${node}`,
    connection: login.connection,
    record: { cluster, node, identity, sudoPassword: login.sudoPassword },
    generation: ledger[ledgerId(node)]?.nonce,
  }));
}

/** Each as the last `roll` that succeeded knew it. */
export function targetsIn(state: string): StoredHost[] {
  const rolls = resourcesIn(state).filter(
    ({ urn }) => parseUrn(urn).types.at(-2)?.startsWith("kubestrap:") && urn.endsWith("/roll"),
  );
  const isOfPool = ({ urn }: Resource): boolean => parseUrn(urn).types.at(-2) === WORKERS_TYPE;
  const workers = rolls.filter(isOfPool).flatMap((roll) => workersOf(roll, componentOfPool(roll.parent!)));
  // A run that stopped short of its deletes leaves a worker's earlier `roll`.
  const names = new Set(workers.map(({ name }) => name));
  const others = rolls.flatMap(hostOf).filter(({ name }) => !names.has(name));
  return [...others, ...workers].sort((first, second) =>
    first.name.localeCompare(second.name, "en", { numeric: true }),
  );
}

/** By the name of each Cluster and NodePool, as its last `roster` that succeeded dialled it. */
export function firstControlPlanesIn(resources: Resource[]): [component: string, first: Dialled][] {
  return resources.flatMap(({ urn, inputs }): [string, Dialled][] => {
    const { types, name } = parseUrn(urn);
    const isRoster =
      types.at(-2)?.startsWith("kubestrap:") && types.at(-1) === "command:local:Command" && name.endsWith("/roster");
    return isRoster ? [[name.slice(0, -"/roster".length), decodeJob(inputs!.stdin!) as RosterJob]] : [];
  });
}

export async function exportStack(stack?: string, cwd?: string): Promise<string> {
  const args = [
    "stack",
    "export",
    "--show-secrets",
    "--non-interactive",
    ...(stack ? [`--stack=${stack}`] : []),
    ...(cwd ? [`--cwd=${cwd}`] : []),
  ];
  try {
    return (await promisify(execFile)("pulumi", args, { maxBuffer: Infinity })).stdout;
  } catch (cause) {
    const { code, stderr } = cause as { code: unknown; stderr?: string };
    // Without the cause, which holds the state.
    throw new Error(code === "ENOENT" ? "pulumi is not on PATH." : `The stack cannot be read: ${stderr?.trim()}`);
  }
}
