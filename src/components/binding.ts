// Gives a generation's references their values: in full for the host, and in a readable form for previews.
import { X509Certificate } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { File, Reference } from "../renderers/file";
import { filesOf, type Generation } from "../renderers/generation";
import type { KubernetesObject } from "../renderers/objects/object";
import { toYaml } from "../renderers/serialize";
import { identityOfObject } from "../spec/schema/manifests";
import { peek } from "./arguments";
import { fingerprint } from "./derived-secrets";

export type Values = Record<string, pulumi.Output<string>>;

export function contentOf({ content }: File, values: Values): pulumi.Output<string> {
  if (typeof content === "string") return pulumi.output(content);
  return pulumi.all(content.needs.map((name) => values[name]!)).apply((needed) => content.render(...needed));
}

function shownAs({ content }: File): Reference["shownAs"] {
  return typeof content === "string" ? "text" : content.shownAs;
}

/** Pulumi's mocks give no PEM, and so no certificates. */
export function certificatesIn(pem = ""): X509Certificate[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).map(
    (block) => new X509Certificate(block),
  );
}

function describe({ subject, subjectAltName, validTo, serialNumber }: X509Certificate): string {
  const names = subjectAltName ? ` for ${subjectAltName.replace(/DNS:|IP Address:/g, "")}` : "";
  const until = new Date(validTo).toISOString().slice(0, 10);
  return `certificate ${subject.replaceAll("\n", ", ")}${names}, until ${until}, serial ${serialNumber.slice(-8).toLowerCase()}`;
}

export function bindContents(
  generation: Generation,
  values: Values,
): pulumi.Output<{ contents: Record<string, string>; issuedAt: number }> {
  const files = filesOf(generation);
  return pulumi.all(files.map((file) => contentOf(file, values))).apply((texts) => {
    const certificates = files.flatMap((file, index) =>
      shownAs(file) === "certificate" ? certificatesIn(texts[index]) : [],
    );
    return {
      contents: Object.fromEntries(files.map(({ path }, index) => [path, texts[index]!])),
      issuedAt: Math.max(0, ...certificates.map(({ validFrom }) => Date.parse(validFrom) / 1000)),
    };
  });
}

/** Pulumi shows a changed secret as unchanged, so each secret becomes a fingerprint that it can compare. */
export async function conceal(
  content: pulumi.Output<string>,
  key: pulumi.Output<string>,
  force = false,
): Promise<pulumi.Output<string>> {
  if (!force && !(await pulumi.isSecret(content))) return content;
  return pulumi.unsecret(pulumi.all([key, content]).apply((values) => `secret, fingerprint ${fingerprint(...values)}`));
}

/** A map of separate Outputs, so that one unknown or secret entry hides no other. `apply` would fuse them. */
export async function previewFiles(
  generation: pulumi.Output<Generation>,
  values: Values,
  key: pulumi.Output<string>,
): Promise<pulumi.Input<object>> {
  const { known, isSecret } = await peek(generation);
  if (!known) return pulumi.unsecret(generation.apply(() => ({})));
  const entries = filesOf(known.value).map((file) => {
    const content = contentOf(file, values);
    const shown =
      shownAs(file) === "certificate" ? content.apply((pem) => certificatesIn(pem).map(describe).join("\n")) : content;
    return [file.path, conceal(shown, key, isSecret || shownAs(file) === "secret")];
  });
  return Object.fromEntries(entries);
}

/** Users' objects, by kind, namespace and name. A Secret's content never shows. */
export async function previewManifests(
  manifests: pulumi.Output<KubernetesObject[]>,
  key: pulumi.Output<string>,
): Promise<pulumi.Input<object>> {
  const { known, isSecret } = await peek(manifests);
  if (!known) return pulumi.unsecret(manifests.apply(() => ({})));
  const entries = known.value.map((object) => [
    identityOfObject(object),
    conceal(pulumi.output(toYaml(object)), key, isSecret || object.kind === "Secret"),
  ]);
  return Object.fromEntries(entries);
}

export function previewBinaries({ downloads }: Generation): Record<string, string> {
  const entries = downloads.map(({ name, version, sources }) => {
    const digests = sources.map(
      ({ architecture, sha256 }) => `${architecture} ${sha256?.slice(0, 12) ?? "by checksum file"}`,
    );
    return [name, `${version} (${digests.join(", ")})`.trim()];
  });
  return Object.fromEntries(entries);
}
