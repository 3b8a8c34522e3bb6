import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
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
