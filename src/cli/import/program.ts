// Writes arguments as a TypeScript program.
import type { ArgumentPath } from "../../spec/argument-patterns";
import { type Document, valueAt } from "../../spec/parse/documents";
import { mapLeaves, Stored } from "./draft";

const WIDTH = 120;

/** Such as `kubernetesCaKey`. */
function configKeyOf(path: ArgumentPath): string {
  const words = path
    .filter((key) => !/^(pki|keyring|keys|initial|config)$/.test(key))
    .flatMap((key) => key.split(/[\W_]+/));
  return words.map((word, index) => (index > 0 ? word.charAt(0).toUpperCase() + word.slice(1) : word)).join("");
}

/** By their keys in the stack's config. */
export function storedIn(args: Document): Map<Stored, string> {
  const keys = new Map<Stored, string>();
  mapLeaves(args, (leaf, path) => {
    const key = configKeyOf(path);
    if (leaf instanceof Stored) keys.set(leaf, [...keys.values()].includes(key) ? key + keys.size : key);
  });
  return keys;
}

function sourceOf(value: unknown, keys: Map<Stored, string>, indent: string, used = 0): string {
  if (value instanceof Stored) return `config.require${value.isSecret ? "Secret" : ""}("${keys.get(value)}")`;
  // A template literal would lose a carriage return.
  if (typeof value === "string" && /^[^\r]*\n[^\r]*$/.test(value)) return `\`${value.replace(/[\\`]|\$\{/g, "\\$&")}\``;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
  const parts = entries.map(([key, entry]) => {
    const label = Array.isArray(value) ? "" : `${/^[a-z]\w*$/i.test(key) ? key : JSON.stringify(key)}: `;
    return label + sourceOf(entry, keys, `${indent}  `, label.length);
  });
  const [open, close, gap] = Array.isArray(value) ? ["[", "]", ""] : ["{", "}", parts.length > 0 ? " " : ""];
  const line = `${open}${gap}${parts.join(", ")}${gap}${close}`;
  if (!line.includes("\n") && indent.length + used + line.length < WIDTH) return line;
  return [open, ...parts.map((part) => `${indent}  ${part},`), indent + close].join("\n");
}

export function programOf(args: Document): string {
  return [
    'import * as pulumi from "@pulumi/pulumi";',
    'import { Cluster } from "kubestrap";',
    "",
    "const config = new pulumi.Config();",
    "",
    `const cluster = new Cluster("cluster", ${sourceOf(args, storedIn(args), "")});`,
    "",
    "export const { kubeconfig } = cluster;",
    "",
  ].join("\n");
}

/** Each is in the program only to keep kubeadm's behaviour: its path, the value that it has then, and what its removal gives. */
const HARDENING: [path: string, value: RegExp, gain: string][] = [
  ["apiServer.admission", /"enforce":"privileged"/, "Pod Security at baseline"],
  ["apiServer.authentication.anonymous", /^\{"enabled":true\}$/, "anonymous requests for health checks alone"],
  ["apiServer.auditPolicy", /^\{"rules":\[\{"level":"None"\}\]\}$/, "an audit log"],
  ["apiServer.flags.service-account-extend-token-expiration", /true/, "pods' tokens that expire within the hour"],
  ["kubelet.config.systemReserved", /^\{\}$/, "CPU and memory kept for the system"],
  ["kubelet.config.shutdownGracePeriod", /"0s"/, "pods that stop gracefully when their host shuts down"],
  ["network.kubeProxy.config.mode", /iptables/, "NodePorts on each node's own address alone"],
  ["metricsServer", /false/, "metrics-server, after the commit"],
];

export function hardeningOf(args: Document): string[] {
  return HARDENING.filter(([path, value]) => value.test(JSON.stringify(valueAt(args, ...path.split("."))))).map(
    ([path, , gain]) => `${path}: ${gain}`,
  );
}
