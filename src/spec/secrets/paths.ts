// Where in the arguments the secrets are.

/** The keys that lead to an argument, or to a part of one. */
export type SecretPath = string[];

/** Each value that was marked as a secret. An entry of a list goes by its `name`, if it has one. */
export interface WithSecrets {
  secrets?: SecretPath[];
}

/** Whether a path is at or below a pattern: keys with spaces between, `|` for a choice and `*` for any. */
export function isWithin(path: SecretPath, pattern: string): boolean {
  return pattern
    .split(" ")
    .every((key, index) => index < path.length && (key === "*" || key.split("|").includes(path[index]!)));
}

/** What a node or pool sets, without that node or pool. */
export function withoutLayer(path: SecretPath): SecretPath {
  return isWithin(path, "nodes|pools *") ? path.slice(2) : path;
}

/** Whether the value at these keys, or any part of it, was marked. */
export function isMarked({ secrets = [] }: WithSecrets, ...keys: string[]): boolean {
  return secrets.some((path) => keys.every((key, index) => key === path[index]));
}
