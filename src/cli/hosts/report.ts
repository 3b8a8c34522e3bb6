// Asks hosts how they are. `--json` prints these, so fields are only ever added.
import { Dialer, WHILE_BUSY } from "../../driver/dialer";
import { atOnce, MOST_AT_ONCE } from "../../driver/lanes";
import { execute } from "../../driver/ssh";
import type { HostRecord } from "../../protocol/host-record";
import { factsIn, textOf } from "../../protocol/host-report";
import { commandLine, payloadFor, withProgram } from "../../protocol/payload";
import { verbData } from "../../protocol/verb-data";
import { assign } from "../../renderers/format/shell";
import type { StoredHost } from "../stack-state";
import { type Expiry, judgeCertificates } from "./certificates";

interface Report {
  name: string;
  /** Why the host gave no report. */
  error?: string;
  generation?: string;
  /** False while a change is under way, and after one that Pulumi did not see to its end. */
  isRecorded?: boolean;
}

export interface Drift extends Report {
  /** `how` is missing, content, permissions or, for a link, target; or value, for a kernel parameter. */
  differences: { subject: string; how: string }[];
}

export interface Status extends Report {
  versions: Record<string, string>;
  /** Whether each is healthy. */
  services: Record<string, boolean>;
  etcdRole?: string;
  /** Those of any member, such as NOSPACE. */
  etcdAlarms: string[];
  /** The Node's, such as `{ Ready: "True" }`. Empty if the host cannot read it. */
  conditions: Record<string, string>;
  /** Whether each check that applies to the node passes. */
  checks?: Record<string, boolean>;
  whyChecksFail?: string;
  /** Of those on the host, the one that expires first. */
  certificate?: Expiry;
  /** Those whose end is near, the first first. */
  dueCertificates: Expiry[];
  /** It is a control plane that cannot renew certificates. */
  lacksOpenssl?: boolean;
}

type Rows = (kind: string) => [string, string][];

export const DEADLINE_SECONDS = 60;

/** It brings its own program, which the host's copy lacks. */
export function reportPayload(
  { sudoPassword, stateDirectory, ...whom }: HostRecord,
  verb: "report" | "bundle" = "report",
  secretWords?: string,
): string {
  const home = stateDirectory ? [assign("KUBESTRAP_STATE", stateDirectory)] : [];
  const values = { ...whom, secretWords, address: "", timeout: DEADLINE_SECONDS };
  const data = verbData(verb, values);
  return payloadFor({ sudoPassword }, [...home, ...withProgram("report", data)]);
}

async function ask(dialer: Dialer, target: StoredHost, question: string): Promise<[Report, Rows]> {
  const { name, connection, record } = target;
  try {
    const stdout = await dialer.with(connection, (session) =>
      execute(session, commandLine(`report ${question}`), reportPayload(record)),
    );
    const table = textOf(factsIn(stdout), "report")
      .split("\n")
      .map((line) => line.split("\t"));
    const rows: Rows = (kind) =>
      table.filter(([first]) => first === kind).map(([, key = "", value = ""]) => [key, value]);
    const { name: generation, changing } = Object.fromEntries(rows("generation"));
    return [{ name, generation, isRecorded: generation === target.generation && !changing }, rows];
  } catch (error) {
    return [{ name, error: (error as Error).message.split("\n")[0] }, () => []];
  }
}

async function askAll<T>(
  targets: StoredHost[],
  question: string,
  read: (report: Report, rows: Rows) => T,
): Promise<T[]> {
  const results: T[] = [];
  const dialer = new Dialer(WHILE_BUSY, DEADLINE_SECONDS);
  await atOnce([...targets.entries()], MOST_AT_ONCE, async ([index, target]) => {
    results[index] = read(...(await ask(dialer, target, question)));
  });
  await dialer.close();
  return results;
}

export function driftOf(targets: StoredHost[]): Promise<Drift[]> {
  return askAll(targets, "drift", (report, rows) => ({
    ...report,
    differences: rows("drift").map(([how, subject]) => ({ subject, how })),
  }));
}

export function statusOf(targets: StoredHost[]): Promise<Status[]> {
  return askAll(targets, "status", (report, rows) => ({
    ...report,
    versions: Object.fromEntries(rows("version")),
    services: Object.fromEntries(rows("service").map(([name, health]) => [name, health === "healthy"])),
    etcdRole: rows("etcd")[0]?.[1],
    etcdAlarms: rows("alarm").map(([alarm]) => alarm),
    conditions: Object.fromEntries(rows("condition")),
    ...judgeCertificates(rows("certificate"), Date.now()),
    lacksOpenssl: rows("lacks").length > 0 || undefined,
  }));
}
