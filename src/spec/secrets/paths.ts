// Where in the arguments the secrets are.
import { type ArgumentPath, isWithin } from "../argument-patterns";

/** Each value that was marked as a secret. An entry of a list goes by its `name`, if it has one. */
export interface WithSecrets {
  secrets?: ArgumentPath[];
}

/** What a node or pool sets, without that node or pool. */
export function withoutLayer(path: ArgumentPath): ArgumentPath {
  return isWithin(path, "nodes|pools *") ? path.slice(2) : path;
}

/** Whether the value at these keys, or any part of it, was marked. */
export function isMarked({ secrets = [] }: WithSecrets, ...keys: string[]): boolean {
  return secrets.some((path) => keys.every((key, index) => key === path[index]));
}
