// The records that commands carry, and the lines that hosts get them as.
import type { NodeState } from "../args";
import { KEYRING_OPTIONS, type KeyringName } from "../spec/resolve/keyrings";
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

export function nodeLine({ node, address, instance = "" }: Target): string {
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
