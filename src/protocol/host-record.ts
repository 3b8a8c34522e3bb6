// What the `kubestrap` command needs of a host that the plugin dials. State keeps it at the end of the host's `roll`.
import type { Target } from "./records";

export interface HostRecord extends Pick<Target, "cluster" | "node" | "identity"> {
  sudoPassword?: string;
  /** A HostService's own. */
  stateDirectory?: string;
}

/** To bash it is a comment. */
const MARK = "\n#record ";

export function withRecord(
  payload: string,
  { cluster, node, identity, sudoPassword, stateDirectory }: HostRecord,
): string {
  return `${payload}${MARK}${JSON.stringify({ cluster, node, identity, sudoPassword, stateDirectory })}\n`;
}

export function recordIn(stdin: string): HostRecord | undefined {
  const start = stdin.lastIndexOf(MARK);
  return start < 0 ? undefined : JSON.parse(stdin.slice(start + MARK.length));
}
