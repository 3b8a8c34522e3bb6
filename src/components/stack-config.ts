import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs } from "../spec/args";
import { isMap } from "../spec/parser";
import { validateCluster } from "../spec/validate";
import { refuseProblems } from "./arguments";

/** The arguments that are text, however much like JSON they look. */
const TEXT_KEYS = ["kubernetesVersion", "clusterName", "endpoint", "repair"];

/** These shape the graph or name the node in it, so they are never treated as secrets. */
const PUBLIC = [
  /^(nodes|pools)\/[^/]+\/(role|state|pool|address|secondaryAddress|kubernetesVersion)$/,
  /^(pki\/[^/]+|encryption\/keyring)\/active$/,
  /^(etcd\/restore\/(id|node)|pki\/\w+Days|retainHosts)$/,
];

/** Maps that hold such values, or whose keys are such. */
const OPEN =
  /^((nodes|pools)(\/[^/]+)?|etcd(\/restore)?|pki|encryption|(pki\/[^/]+|encryption\/keyring)(\/keys(\/[^/]+)?)?)$/;

function mapValues(value: unknown, change: (entry: unknown, key: string) => unknown): unknown {
  return isMap(value)
    ? Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, change(entry, key)]))
    : value;
}

/** Pulumi says only that a key holds a secret somewhere, so all of it that can be secret is. */
function asSecret(path: string, value: unknown): unknown {
  if (value === null || PUBLIC.some((pattern) => pattern.test(path))) return value;
  return OPEN.test(path) ? mapValues(value, (entry, key) => asSecret(`${path}/${key}`, entry)) : pulumi.secret(value);
}

/** Text that is no JSON is left for validation to refuse. Pulumi's own error for it would quote the value. */
function parse(key: string, text: string): unknown {
  try {
    return TEXT_KEYS.includes(key) ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

/** Each key of this project's stack config is one argument. */
export function argsFromStackConfig(): ClusterArgs {
  const prefix = `${pulumi.getProject()}:`;
  // A key with `null` or nothing after it arrives as empty text.
  const entries = Object.entries(pulumi.runtime.allConfig()).filter(([key, text]) => key.startsWith(prefix) && text);
  const args = Object.fromEntries(
    entries.map(([key, text]) => [key.slice(prefix.length), parse(key.slice(prefix.length), text)]),
  );
  refuseProblems("The stack's config", validateCluster(args).problems);
  const secretKeys: string[] = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]");
  return mapValues(args, (value, key) =>
    secretKeys.includes(prefix + key) ? asSecret(key, value) : value,
  ) as ClusterArgs;
}
