import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "fflate";
import { assign } from "../renderers/shell";
import { STATE } from "../spec/paths";

const HOST = join(__dirname, "../../host");

/** Without comments and indentation, since state holds two copies for each node. Git on Windows may have added CRs. */
function script(path: string): string {
  const lines = readFileSync(join(HOST, path), "utf8").split("\n");
  return lines
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"))
    .join("\n");
}

function scriptsIn(folder: string): string[] {
  const names = readdirSync(join(HOST, folder)).filter((name) => name.endsWith(".sh"));
  return names.sort().map((name) => script(`${folder}/${name}`));
}

export const HOST_PROGRAM = `${[...scriptsIn("lib"), ...scriptsIn("verbs"), script("main.sh")].join("\n")}\n`;

// Node's own zlib gives other bytes on other processors, which would be a diff on every host.
const PACKED = Buffer.from(gzipSync(Buffer.from(HOST_PROGRAM), { level: 9, mtime: 0 })).toString("base64");

/** For `stage`, which leaves it on the host. */
export function withProgram(statements: string[]): string[] {
  return [assign("packed_program", PACKED), ...statements];
}

export const USER_DATA_PROGRAM = script("user-data.sh");

const ENTRY = script("entry.sh");

/** `found` keeps its first payload, whose sudo password may be long out of date. Its delete seldom has any work. */
const ONLY_IF_UNJOINED = `test -e ${STATE}/claim -a ! -e ${STATE}/joined || exit 0; `;

/** The same under any login shell, and free of anything secret or chosen by users. */
export function commandLine(verb: string): string {
  return `bash -c 'payload=$(cat); ${verb === "unfound" ? ONLY_IF_UNJOINED : ""}eval "$payload"' kubestrap ${verb}`;
}

/** What goes on stdin. It is one compound command, so that bash runs none of it if any is cut off. */
export function payload(statements: string[]): string {
  return ["{", ENTRY, ...statements, 'start "$@"', "}", ""].join("\n");
}
