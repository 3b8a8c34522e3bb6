// A command that succeeds prints its receipt, which state keeps. A preview compares the program with that, and not with
// earlier inputs, since those are only the last that were attempted.
import * as pulumi from "@pulumi/pulumi";
import type { Generation } from "../renderers/generation";
import type { KubernetesObject } from "../renderers/objects/object";
import { isWorkload } from "../renderers/objects";
import { triggersOf } from "../renderers/restarts";
import { toJson } from "../renderers/serialize";
import { Role } from "../spec/args";
import { peek } from "./arguments";
import { contentOf, type Values } from "./binding";
import { fingerprint } from "./derived-secrets";
import { factsIn } from "./facts";

/** A fingerprint for `drain node` and each `restart SERVICE`, `reload SERVICE` and `fixed ARGUMENT`; and each `version ROLE`. */
export type Receipt = Record<string, string>;

/** Each entry is unknown on its own. The whole is absent while the settings are unknown. */
export type ExpectedReceipt = Promise<Record<string, pulumi.Output<string>> | undefined>;

function versionOf(
  key: pulumi.Output<string>,
  details: unknown,
  contents: pulumi.Output<string>[] = [],
): pulumi.Output<string> {
  return pulumi.unsecret(
    pulumi.all([key, ...contents]).apply(([secret, ...texts]) => fingerprint(secret!, toJson([details, texts]))),
  );
}

export async function nodeReceipt(
  generation: pulumi.Output<Generation>,
  values: Values,
  key: pulumi.Output<string>,
): ExpectedReceipt {
  const { known } = await peek(generation);
  if (!known) return undefined;
  const services = triggersOf(known.value).map(({ action, service, files, details }) => [
    `${action} ${service}`,
    versionOf(
      key,
      details,
      files.map((file) => contentOf(file, values)),
    ),
  ]);
  const fixed = Object.entries(known.value.fixed).map(([name, value]) => [`fixed ${name}`, versionOf(key, value)]);
  const { drain_key: drainKey, control_plane_version: controlPlane, kubernetes_version: own } = known.value.settings;
  return {
    ...Object.fromEntries([...services, ...fixed]),
    ...(drainKey && { "drain node": versionOf(key, drainKey) }),
    ...(controlPlane && { "version control-plane": pulumi.output(controlPlane) }),
    ...(known.value.fixed.role === Role.Worker && { "version worker": pulumi.output(own!) }),
  };
}

export async function addonsReceipt(
  objects: pulumi.Output<KubernetesObject[]>,
  key: pulumi.Output<string>,
): ExpectedReceipt {
  const { known } = await peek(objects);
  const entries = known?.value
    .filter(isWorkload)
    .map(({ metadata, spec }) => [`restart ${metadata.name}`, versionOf(key, spec.template)]);
  return entries && Object.fromEntries(entries);
}

export function encodeReceipt(expected: ExpectedReceipt): pulumi.Output<string> {
  return pulumi.output(expected).apply((receipt = {}) => Buffer.from(toJson(receipt)).toString("base64"));
}

export function receiptIn(stdout?: string): Receipt {
  const encoded = factsIn(stdout).get("receipt");
  return encoded ? JSON.parse(Buffer.from(encoded, "base64").toString()) : {};
}
