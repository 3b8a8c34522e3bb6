import { gzipSync } from "fflate";
import { assign } from "../renderers/format/shell";
import { STATE } from "../spec/host-paths";
import type { Login } from "./connection";
import { ENTRY, PROGRAMS, script } from "./host-program";

// Node's own zlib gives other bytes on other processors, which would be a diff on every host.
export function pack(text: string): string {
  return Buffer.from(gzipSync(Buffer.from(text), { level: 9, mtime: 0 })).toString("base64");
}

const packedPrograms: Partial<typeof PROGRAMS> = {};

/** For a command that brings its program. `stage` leaves it on the host, for those that follow. */
export function withProgram(kind: keyof typeof PROGRAMS, statements: string[]): string[] {
  packedPrograms[kind] ??= pack(PROGRAMS[kind]);
  return [assign("packed_program", packedPrograms[kind]), assign("packed_data", pack(statements.join("\n")))];
}

export const USER_DATA_PROGRAM = script("user-data.sh");

const STAGED_ENTRY = script("staged-entry.sh");

/** `found` keeps its first payload, whose sudo password may be long out of date. Its delete seldom has any work. */
const ONLY_IF_UNJOINED = `test -e ${STATE}/claim -a ! -e ${STATE}/joined || exit 0; `;

/** The same under any login shell, and free of anything secret or chosen by users. Its flags keep the login's code out. */
export function commandLine(verb: string): string {
  return `bash --norc -pc 'payload=$(cat); ${verb === "unfound" ? ONLY_IF_UNJOINED : ""}eval "$payload"' kubestrap ${verb}`;
}

/** For `ask`, whose payload and further questions are each `framed`. */
export const CONVERSATION = `bash --norc -pc 'read -r size; payload=$(head -c "$size"); eval "$payload"' kubestrap ask`;

export const framed = (text: string): string => `${Buffer.byteLength(text)}\n${text}`;

/** What goes on stdin. It is one compound command, so that bash runs none of it if any is cut off. */
export function payload(statements: string[]): string {
  return ["{", ENTRY, ...statements, 'start "$@"', "}", ""].join("\n");
}

/** A tenth of the size, for a worker that has been staged. It does nothing on a host that has nothing of ours. */
export function shortPayload(statements: string[], state = STATE): string {
  return ["{", ...statements, assign("dir", state), STAGED_ENTRY, "}", ""].join("\n");
}

export function payloadFor(
  { sudoPassword }: Pick<Login, "sudoPassword">,
  statements: string[],
  wrap = payload,
): string {
  return wrap([...(sudoPassword ? [assign("sudo_password", sudoPassword)] : []), ...statements]);
}
