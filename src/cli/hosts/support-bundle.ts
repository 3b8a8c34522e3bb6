// `kubestrap support-bundle`: one archive of what the hosts say. Each takes the secrets out of its own part.
import { open } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { Dialer, WHILE_BUSY } from "../../driver/dialer";
import { atOnce, MOST_AT_ONCE } from "../../driver/lanes";
import { execute } from "../../driver/ssh";
import { factsIn } from "../../protocol/host-report";
import type { Dialled } from "../../protocol/jobs";
import { commandLine } from "../../protocol/payload";
import { suggestion } from "../../spec/parse/combinators";
import {
  exportStack,
  jobsIn,
  type Resource,
  resourcesIn,
  stagedNodesIn,
  type StoredHost,
  targetsIn,
} from "../stack-state";
import { VERSION } from "../version";
import { describeDrift, describeStatus } from "./describe";
import { DEADLINE_SECONDS, driftOf, reportPayload, statusOf } from "./report";

export interface BundleOptions {
  stack?: string;
  cwd?: string;
  output?: string;
  node?: string[];
}

type Files = Record<string, Uint8Array>;

/** A host knows those of its own files, but not the add-ons', and none if it has been left bare. */
function secretWordsIn(resources: Resource[]): string {
  const hosts = ["stage", "objects", "roster"]
    .flatMap((verb) => jobsIn(resources, verb))
    .flatMap(([, job]) => (job.verb === "stage" ? job.workers : (job as Dialled)));
  return [...new Set(hosts.flatMap(({ values }) => values.secretWords?.split("\n") ?? []))].join("\n");
}

function choose(all: StoredHost[], wanted: string[] = []): StoredHost[] {
  if (all.length === 0) throw new Error("This stack has no node or HostService. Choose another with --stack.");
  const namesOf = ({ name, record }: StoredHost): string[] => [record.node, name];
  const known = all.flatMap(namesOf);
  const problems = wanted.filter((name) => !known.includes(name));
  if (problems.length > 0)
    throw new Error(
      problems.map((name) => `--node ${name} is not in this stack; ${suggestion(name, known)}`).join("\n"),
    );
  return all.filter((host) => wanted.length === 0 || namesOf(host).some((name) => wanted.includes(name)));
}

/** Neither a component's name nor a host's answer may lead out of the archive. */
const pathOf = (...names: string[]): string => names.map((name) => name.replace(/[^\w.@-]|^\./g, "_")).join("/");

/** Gives the files, and a sentence for each host that gave none. */
async function collect(hosts: StoredHost[], secretWords: string): Promise<[Files, string[]]> {
  const [files, missing]: [Files, string[]] = [{}, []];
  const dialer = new Dialer(WHILE_BUSY, DEADLINE_SECONDS);
  await atOnce(hosts, MOST_AT_ONCE, async ({ name, connection, record }) => {
    try {
      const payload = reportPayload(record, "bundle", secretWords || undefined);
      const stdout = await dialer.with(connection, (session) => execute(session, commandLine("bundle"), payload));
      const rows = gunzipSync(Buffer.from(factsIn(stdout).get("bundle") ?? "", "base64")).toString();
      for (const [, file, text] of rows.matchAll(/^(.+)\t(.+)$/gm))
        files[pathOf(...name.split("/"), file!)] = Buffer.from(text!, "base64");
    } catch (error) {
      missing.push(`${name} gave no logs: ${(error as Error).message.split("\n")[0]}`);
    }
  });
  await dialer.close();
  return [files, missing.sort()];
}

export async function runSupportBundle({ stack, cwd, node, output }: BundleOptions): Promise<number> {
  const resources = resourcesIn(await exportStack(stack, cwd));
  const byName = new Map([...stagedNodesIn(resources), ...targetsIn(resources)].map((host) => [host.name, host]));
  const hosts = choose([...byName.values()], node).sort((first, second) => first.name.localeCompare(second.name));
  const now = new Date().toISOString();
  const path = output ?? `kubestrap-support-${now.replace(/[-:]|\.\d+/g, "")}.zip`;
  const archive = await open(path, "wx", 0o600).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(
      `${path} ${code === "EEXIST" ? "exists" : `cannot be written (${code})`}. Name another file with --output.`,
    );
  });
  const [status, drift, [files, missing]] = await Promise.all([
    statusOf(hosts),
    driftOf(hosts),
    collect(hosts, secretWordsIn(resources)),
  ]);
  const summary = [`kubestrap ${VERSION}, ${now}`, describeStatus(status), describeDrift(drift), missing.join("\n")];
  files["summary.txt"] = Buffer.from(`${summary.join("\n\n").trim()}\n`);
  files["status.json"] = Buffer.from(`${JSON.stringify(status, null, 2)}\n`);
  await archive.writeFile(zipSync(files));
  await archive.close();
  console.log(
    [...missing, `Wrote ${path}, with the logs of ${hosts.length - missing.length} of ${hosts.length}.`].join("\n"),
  );
  return 0;
}
