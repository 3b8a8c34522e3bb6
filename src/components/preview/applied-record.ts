// A command that succeeds prints its receipt, which state keeps. A preview compares the program with that, and not with
// earlier inputs, since those are only the last that were attempted.
import * as pulumi from "@pulumi/pulumi";
import { Adoption, Role } from "../../args";
import { factsIn } from "../../protocol/host-report";
import type { Receipt } from "../../protocol/ledger";
import { fingerprint } from "../../renderers/format/hashes";
import { toJson } from "../../renderers/format/serialize";
import { filesOf } from "../../renderers/generation";
import { isWorkload } from "../../renderers/objects";
import { triggersOf } from "../../renderers/restarts";
import type { File } from "../../renderers/service";
import { peek } from "../engine/outputs";
import type { References } from "../pki/credentials";
import { withContents } from "../pki/fill-references";
import { type GenerationView, isFileUnknown, isObjectUnknown, type ObjectsView } from "./partial-render";

/** Each entry is unknown on its own. The whole is absent while the settings are unknown. */
export type ExpectedReceipt = Promise<Record<string, pulumi.Output<string>> | undefined>;

function versionOf(
  key: pulumi.Output<string>,
  details: unknown,
  files: File[] = [],
  values: References = {},
): pulumi.Output<string> {
  const version = key.apply((secret) => {
    const print = (texts: string[]): string => fingerprint(secret, toJson([details, texts]));
    return files.length === 0 ? print([]) : withContents(files, values, print);
  });
  return pulumi.unsecret(version as pulumi.Output<string>);
}

export async function generationReceipt(
  pending: Promise<GenerationView>,
  values: References,
  key: pulumi.Output<string>,
): ExpectedReceipt {
  const view = await pending;
  const { known, effects, unknown } = view;
  // What a file restarts is known only once the file is.
  const isRendered = (path: string): boolean => filesOf(known!).some((file) => file.path === path);
  if (!known || effects.some(({ makes, changes }) => makes && changes.length === 0 && !isRendered(makes)))
    return undefined;
  const services = triggersOf(known).map(({ action, service, files, details }) => [
    `${action} ${service}`,
    known.settings.adoption === Adoption.GiveBack
      ? pulumi.output("kubeadm")
      : files.some(({ path }) => isFileUnknown(view, path))
        ? unknown
        : versionOf(key, details, files, values),
  ]);
  const fixed = Object.entries(known.fixed).map(([name, value]) => [`fixed ${name}`, versionOf(key, value)]);
  const {
    drain_key: drainKey,
    control_plane_version: controlPlane,
    kubernetes_version: own,
    etcd_version: etcd,
    network_migration: migration,
  } = known.settings;
  return {
    ...Object.fromEntries([...services, ...fixed]),
    ...(drainKey && { "drain node": effects.some(({ mayDrain }) => mayDrain) ? unknown : versionOf(key, drainKey) }),
    ...(controlPlane && { "version control-plane": pulumi.output(controlPlane) }),
    ...(migration && { "consent network": pulumi.output(migration) }),
    ...(etcd && { "version etcd": pulumi.output(etcd) }),
    ...(known.fixed.role === Role.Worker && { "version worker": pulumi.output(own!) }),
  };
}

export async function addonsReceipt(
  pending: Promise<ObjectsView>,
  part: "early" | "late",
  key: pulumi.Output<string>,
): ExpectedReceipt {
  const view = await pending;
  const entries = view.known?.[part]
    .filter(isWorkload)
    .map(({ metadata: { name }, spec }) => [
      `restart ${name}`,
      isObjectUnknown(view, name) ? view.unknown : versionOf(key, spec.template),
    ]);
  return entries && Object.fromEntries(entries);
}

/** An entry that is unknown is there, with no value. */
export async function knownEntriesOf(expected: ExpectedReceipt): Promise<Partial<Receipt> | undefined> {
  const entries = await expected;
  const known = Object.entries(entries ?? {}).map(async ([entry, version]) => [
    entry,
    (await peek(version)).known?.value,
  ]);
  return entries && Object.fromEntries(await Promise.all(known));
}

/** What tells a worker from those like it. These are short, as a ledger has them for each. */
export function hostReceipt(key: string, incarnation: unknown[], names: string[], providerId?: string): Receipt {
  const print = (...parts: unknown[]): string => fingerprint(key, toJson(parts)).slice(0, 8);
  return {
    "host identity": print(incarnation),
    "own kubelet": print(names, providerId ?? ""),
    ...(providerId && { "fixed providerId": print(providerId) }),
  };
}

export const UNKNOWN_HOST: Partial<Receipt> = { "host identity": undefined, "own kubelet": undefined };

export function encodeReceipt(expected: ExpectedReceipt): pulumi.Output<string> {
  return pulumi.output(expected).apply((receipt = {}) => Buffer.from(toJson(receipt)).toString("base64"));
}

export function receiptIn(stdout?: string): Receipt {
  const encoded = factsIn(stdout).get("receipt");
  return encoded ? JSON.parse(Buffer.from(encoded, "base64").toString()) : {};
}
