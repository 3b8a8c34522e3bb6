// The nodes and HostServices of a stack, from its state. Its secrets stay in memory.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Connection } from "../driver/ssh";
import { factsIn } from "../protocol/host-report";
import { parseUrn } from "./urn";

export interface StoredHost {
  /** `<cluster>/<node>`, or `<component>/<unit>`. */
  name: string;
  connection: Connection;
  /** The statements that tell the host program whom a command is meant for, and how to become root. */
  identity: string[];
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

export function targetsIn(state: string): StoredHost[] {
  const targets = resourcesIn(state).flatMap(({ urn, inputs: { connection, stdin } = {}, outputs }): StoredHost[] => {
    const { types, name } = parseUrn(urn);
    if (!types.at(-2)?.startsWith("kubestrap:") || !name.endsWith("/roll") || !connection || !stdin) return [];
    const identity = stdin
      .split("\n")
      .filter((line) => /^(KUBESTRAP_STATE|sudo_password|cluster|node|identity)=/.test(line));
    return [
      {
        name: name.slice(0, -"/roll".length),
        connection,
        identity,
        generation: factsIn(outputs?.stdout).get("generation"),
      },
    ];
  });
  return targets.sort((first, second) => first.name.localeCompare(second.name, "en", { numeric: true }));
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
