import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { parseDocument } from "yaml";
import type { ClusterArgs } from "../../args";
import { isMap } from "../../spec/parse/combinators";
import { valueAt } from "../../spec/parse/documents";
import { validateCluster } from "../../spec/validate";
import { refuseProblems } from "./deferred-args";

/** The arguments that are text, however much like JSON they look. */
const TEXT_KEYS = ["kubernetesVersion", "clusterName", "endpoint", "repair", "adoption", "networkMigration"];

/** These shape the graph or name the node in it, so they are never treated as secrets. */
const PUBLIC = [
  /^(nodes|pools)\/[^/]+\/(role|state|pool|address|secondaryAddress|kubernetesVersion)$/,
  /^(pki\/[^/]+|encryption\/keyring)\/active$/,
  /^(etcd\/restore\/(id|node)|pki\/\w+Days|retainHosts|adoption|networkMigration)$/,
];

/** Maps that hold such values, or whose keys are such. */
const OPEN =
  /^((nodes|pools)(\/[^/]+)?|etcd(\/restore)?|pki|encryption|(pki\/[^/]+|encryption\/keyring)(\/keys(\/[^/]+)?)?)$/;

function mapValues(value: unknown, change: (entry: unknown, key: string) => unknown): unknown {
  return isMap(value)
    ? Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, change(entry, key)]))
    : value;
}

/** Previews compare it as they show it, so one that turned plain would read as another host. */
const STAYS_SECRET = /^nodes\/[^/]+\/instanceId$/;

/** The `config` of the stack's file, with every scalar as text. Nothing, if the config is kept elsewhere. */
function storedConfig(): unknown {
  const path = join(pulumi.getRootDirectory(), `Pulumi.${pulumi.getStack()}.yaml`);
  return existsSync(path)
    ? valueAt(parseDocument(readFileSync(path, "utf8"), { schema: "failsafe" }).toJS(), "config")
    : undefined;
}

/**
 * Pulumi says only that a key holds a secret somewhere. What the stack's file has in plain is none, and all else that can
 * be secret is.
 */
function asSecret(path: string, value: unknown, stored: unknown): unknown {
  if (value === null || PUBLIC.some((pattern) => pattern.test(path))) return value;
  if (Array.isArray(value) && Array.isArray(stored))
    return value.map((entry, index) => asSecret(`${path}/${index}`, entry, stored[index]));
  if (OPEN.test(path) || (isMap(value) && isMap(stored) && !("secure" in stored)))
    return mapValues(value, (entry, key) => asSecret(`${path}/${key}`, entry, valueAt(stored, key)));
  // Only text is ever encrypted.
  const isPlain =
    typeof stored === "string" && (typeof value === "string" ? value === stored : typeof value !== "object");
  return isPlain && !STAYS_SECRET.test(path) ? value : pulumi.secret(value);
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
  const stored = storedConfig();
  return mapValues(args, (value, key) =>
    secretKeys.includes(prefix + key)
      ? asSecret(key, value, valueAt(stored, prefix + key) ?? valueAt(stored, key))
      : value,
  ) as ClusterArgs;
}
