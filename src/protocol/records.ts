// The records that commands carry, and the lines that hosts get them as.
import type { NodeState } from "../args";
import { INITIAL_KEY, KEYRING_NAMES, KEYRING_OPTIONS, type KeyringName } from "../spec/resolve/keyrings";
import type { KeyringRecord } from "../spec/transitions/keyrings";

/** Whom a command is meant for. A host that is claimed otherwise refuses it. */
export interface Target {
  cluster: string;
  node: string;
  address: string;
  identity: string;
  /** A hash of the node's `instanceId`, if it has one. */
  instance?: string;
  timeout: number;
}

export interface ControlPlane {
  name: string;
  state: NodeState;
  address: string;
  instance?: string;
}

export type KeyringRecords = Partial<Record<KeyringName, KeyringRecord>>;

export function controlPlaneLine({ name, state, address, instance = "" }: ControlPlane): string {
  return `${name} ${state} ${address} ${instance}`.trim();
}

export function nodeLine({ node, address, instance = "" }: Pick<Target, "node" | "address" | "instance">): string {
  return `${node} ${address} ${instance}`;
}

/** Hosts and etcd keep these lines, so their form never changes. */
export function keyringLines(keyrings: KeyringRecords): string[] {
  return Object.entries(keyrings).flatMap(([name, { active, fingerprints }]) =>
    Object.entries(fingerprints).map(
      ([key, print]) =>
        `${KEYRING_OPTIONS[name as KeyringName]} ${key} ${print} ${key === active ? "active" : "accepted"}`,
    ),
  );
}

/** The reverse. Where there is no record, each of the `wanted` keyrings has only the key that kubestrap made. */
export function keyringsIn(lines: string, wanted: KeyringRecords): KeyringRecords {
  const rows = lines.split("\n").map((line) => line.split(" "));
  const recordOf = (name: KeyringName): KeyringRecord => {
    const keys = rows.filter(([option]) => option === KEYRING_OPTIONS[name]);
    const active = keys.find(([, , , use]) => use === "active")?.[1];
    if (active) return { active, fingerprints: Object.fromEntries(keys.map(([, key, print]) => [key, print])) };
    const print = wanted[name]!.fingerprints[INITIAL_KEY];
    return {
      active: INITIAL_KEY,
      fingerprints: { [INITIAL_KEY]: print?.startsWith("generated-") ? print : "generated" },
    };
  };
  return Object.fromEntries(KEYRING_NAMES.filter((name) => wanted[name]).map((name) => [name, recordOf(name)]));
}
