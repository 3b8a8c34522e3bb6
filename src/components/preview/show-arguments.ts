// Shows the arguments that no file or object does. One that is added later shows too, as a fingerprint until it is named here.
import * as pulumi from "@pulumi/pulumi";
import { type Change, changedArguments, type Inputs } from "../../protocol/changes";
import { ARGUMENTS_TYPE } from "../../protocol/resource-types";
import { toJson } from "../../renderers/format/serialize";
import { type ArgumentPath, isWithin } from "../../spec/argument-patterns";
import { isMap } from "../../spec/parse/combinators";
import { withoutLayer } from "../../spec/secrets/paths";
import type { Showable } from "../inputs/deferred-args";
import { shownComponent } from "./printed-diff";
import { maskLines } from "./redact";

const SHOWN_ELSEWHERE = [
  "kubernetesVersion|manifests|unit|name|secrets",
  "role|address|secondaryAddress|instanceId|providerId|state|labels|annotations|taints",
  "kubelet|containerd|apiServer|controllerManager|scheduler|etcd config|flags|env|files|podPatch",
  "kubelet cloudConfig",
  "containerd runtimes",
  "apiServer admission|auditPolicy|authentication|authorization",
  "etcd backup uploadScript|env",
  "host staticPods|sysctls|kernelModules|trustedCas",
  "host files * content",
  "files * content",
  "network * config|podPatch",
  "metricsServer podPatch",
  "nodePool owner|isSelfJoining|keyrings|cluster",
];

/** Texts that have no room for a credential, unlike a password or a URL. */
const READABLE = [
  "adoption|networkMigration|rollout|skipChecks|deleteWithData|repair|clusterName|endpoint|pool|network|virtualIp|nodePool|binDir",
  "ssh host|user|hostKey",
  "ssh bastion host|user|hostKey",
  "pki|encryption * active",
  "encryption resources",
  "encryption keyring keys * kmsSocket",
  "apiServer extraSans|serviceAccountIssuers",
  "etcd restore id|node",
  "etcd backup schedule|directory",
  "kubelet image|extraMounts",
  "containerd defaultRuntime",
  "host binDir|swap|maintenance",
  "host|artifacts binaries * version|sha256|member",
  "binaries * version|sha256|member",
  "kubeletBinary sha256",
  "host files * mode|owner|restarts",
  "files * mode|owner",
  "artifacts imageRegistry|images",
];

const isAmong = (patterns: string[], path: ArgumentPath): boolean =>
  patterns.some((pattern) => isWithin(withoutLayer(path), pattern));

/** `open` is the same part of the arguments with no secret, and `unknown` has the paths within it that a preview lacks. */
function shownPart(key: string, path: ArgumentPath, known: unknown, open: unknown, unknown: ArgumentPath[]): unknown {
  if (isAmong(SHOWN_ELSEWHERE, path)) return undefined;
  if (unknown.some((rest) => rest.length === 0 || Array.isArray(known))) return pulumi.runtime.unknownValue;
  if (known === undefined && unknown.length === 0) return undefined;
  if (known !== undefined && !isMap(known)) {
    const isReadable = typeof known === "boolean" || typeof known === "number" || isAmong(READABLE, path);
    return isReadable && toJson([known]) === toJson([open]) ? known : maskLines(key, toJson([known]));
  }
  const names = [...new Set([...Object.keys(known ?? {}), ...unknown.map(([first]) => first!)])];
  const entries = names.flatMap((name) => {
    const below = unknown.flatMap(([first, ...rest]) => (first === name ? [rest] : []));
    const part = shownPart(key, [...path, name], known?.[name], isMap(open) ? open[name] : undefined, below);
    return part === undefined ? [] : [[name, part]];
  });
  if (entries.length === 0 && names.length > 0) return undefined;
  // The keys of a secret map are secret too.
  return known && !isMap(open) ? maskLines(key, toJson(entries)) : Object.fromEntries(entries);
}

type Arguments = pulumi.Output<Record<string, unknown>>;

export function shownArguments(pending: Promise<Showable<object>>, fingerprintKey: pulumi.Output<string>): Arguments {
  const shown = fingerprintKey.apply(async (key) => {
    const { known, open, unknownPaths } = await pending;
    const unknown = unknownPaths.filter((path) => !isAmong(SHOWN_ELSEWHERE, path));
    return shownPart(key, [], known, open(), unknown) ?? {};
  });
  return pulumi.unsecret(shown) as Arguments;
}

/** State takes them once `after` has succeeded. */
export function showArguments(
  prefix: string,
  shown: pulumi.Input<object>,
  parent: pulumi.Resource,
  after: pulumi.Resource,
): void {
  const compare = (old: Inputs, next: Inputs): Change[] => changedArguments(old.arguments, next.arguments);
  shownComponent(ARGUMENTS_TYPE, `${prefix}/arguments`, { arguments: shown }, compare, { parent, dependsOn: [after] });
}
