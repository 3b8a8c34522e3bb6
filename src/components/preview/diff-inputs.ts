// The inputs that exist only to be read in previews. Each is a map of separate values, so that one which is unknown or
// secret hides no other. `apply` would fuse them.
import type { X509Certificate } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { NodeState } from "../../args";
import { toYaml } from "../../renderers/format/serialize";
import { filesOf, type Generation } from "../../renderers/generation";
import { type ClusterObjects, nameOf, renderManifests } from "../../renderers/objects";
import type { File } from "../../renderers/service";
import { asSeenBy } from "../../spec/argument-patterns";
import type { ClusterInput } from "../../spec/parse/cluster";
import { identityOfObject, type Manifest } from "../../spec/parse/manifests";
import { certificatesIn } from "../../spec/parse/pem";
import { resolveMetadata } from "../../spec/resolve/node";
import { poolOf } from "../../spec/resolve/pool";
import { holdsCredential } from "../../spec/secrets/credentials";
import { peek } from "../engine/outputs";
import type { Showable } from "../inputs/deferred-args";
import { ResolvedSpec } from "../inputs/resolved-spec";
import type { References } from "../pki/credentials";
import { shownAs, withContents } from "../pki/fill-references";
import { type GenerationView, isFileUnknown, isObjectUnknown, type ObjectsView } from "./partial-render";
import { masked, maskedEach, type Texts, unknownLike } from "./redact";

type Key = pulumi.Output<string>;
export type Shown = Promise<pulumi.Input<object | string>>;

function describe({ subject, subjectAltName, validTo, serialNumber }: X509Certificate): string {
  const names = subjectAltName ? ` for ${subjectAltName.replace(/DNS:|IP Address:/g, "")}` : "";
  const until = new Date(validTo).toISOString().slice(0, 10);
  return `certificate ${subject.replaceAll("\n", ", ")}${names}, until ${until}, serial ${serialNumber.slice(-8).toLowerCase()}`;
}

function shownFile(file: File, open: File | undefined, values: References, key: Key): Promise<pulumi.Input<string>> {
  if (typeof file.content === "string") return masked(key, file.content, open?.content as string | undefined);
  const text = withContents([file], values, ([content]) =>
    shownAs(file) === "certificate" ? certificatesIn(content).map(describe).join("\n") : content!,
  );
  // Settings reach a reference only if it is shown as a secret.
  return masked(key, text, shownAs(file) === "secret" ? undefined : text);
}

export async function shownFiles(pending: Promise<GenerationView>, values: References, key: Key): Shown {
  const view = await pending;
  if (!view.known) return view.unknown;
  const open = new Map((view.open ? filesOf(view.open) : []).map((file) => [file.path, file]));
  const entries = filesOf(view.known).map((file) => [
    file.path,
    isFileUnknown(view, file.path) ? view.unknown : shownFile(file, open.get(file.path), values, key),
  ]);
  return Object.fromEntries([
    ...entries,
    ...view.effects.flatMap(({ makes }) => (makes ? [[makes, view.unknown]] : [])),
  ]);
}

function binariesOf({ downloads }: Generation): Texts {
  const entries = downloads.map(({ name, version, sources }) => {
    const digests = sources.map(
      ({ architecture, sha256 }) => `${architecture} ${sha256?.slice(0, 12) ?? "by checksum file"}`,
    );
    return [name, `${version} (${digests.join(", ")})`.trim()];
  });
  return Object.fromEntries(entries);
}

export async function shownBinaries(pending: Promise<GenerationView>, key: Key): Shown {
  const { known, open, unknown } = await pending;
  return known ? maskedEach(key, binariesOf(known), open && binariesOf(open)) : unknown;
}

export function shownHost(settings: ResolvedSpec, name: string, state: NodeState, key: Key): object {
  const shown = (text: pulumi.Output<string>): Shown => masked(key, text, text);
  const instanceId = settings.instanceId(name) as pulumi.Output<string>;
  const isAbsent = peek(instanceId).then(({ known }) => known && known.value === undefined);
  return {
    state,
    address: shown(settings.identity(name).address),
    instanceId: isAbsent.then((absent) => (absent ? undefined : shown(instanceId))),
  };
}

export async function shownMetadata(settings: ResolvedSpec, name: string, key: Key): Shown {
  const whole = settings.metadata(name);
  const peeked = await peek(whole);
  if (peeked.known && !peeked.isSecret && !holdsCredential(peeked.known.value)) return whole;
  const showable = await settings.input.showable;
  const [known, open] = [resolveMetadata(showable.known, name), resolveMetadata(showable.open(), name)];
  const unknownIn = (...fields: string[]): (string | undefined)[] =>
    showable.unknownPaths.flatMap((path) => {
      const [field = "", entry] = asSeenBy(poolOf(showable.known, name), name, path) ?? [];
      return fields.includes(field) ? [entry] : [];
    });
  const entries = (field: "labels" | "annotations"): unknown =>
    unknownIn(field).includes(undefined)
      ? unknownLike(whole)
      : {
          ...maskedEach(key, known[field], open[field]),
          ...Object.fromEntries(unknownIn(field).map((entry) => [entry, unknownLike(whole)])),
        };
  const taints = known.taints.map((taint) => masked(key, taint, open.taints.includes(taint) ? taint : undefined));
  return {
    labels: entries("labels"),
    annotations: entries("annotations"),
    taints: unknownIn("taints", "scheduleOnControlPlanes").length > 0 ? unknownLike(whole) : taints,
  };
}

function textsOf({ early, late }: ClusterObjects): Texts {
  return Object.fromEntries([...early, ...late].map((object) => [nameOf(object), toYaml(object)]));
}

export async function shownObjects(pending: Promise<ObjectsView>, key: Key): Shown {
  const view = await pending;
  if (!view.known) return view.unknown;
  const entries = Object.entries(maskedEach(key, textsOf(view.known), view.open && textsOf(view.open)));
  return Object.fromEntries(
    entries.map(([name, text]) => [name, isObjectUnknown(view, name.split("/")[1]!) ? view.unknown : text]),
  );
}

/** By the user's name for them, and then by kind, namespace and name. No Secret shows, and no object with a credential. */
export async function shownManifests(
  whole: pulumi.Output<unknown>,
  pending: Promise<Showable<ClusterInput>>,
  key: Key,
): Shown {
  const { isSecret } = await peek(whole);
  const showable = await pending;
  const unknown = showable.unknownPaths.filter(([argument]) => argument === "manifests").map(([, name]) => name);
  if (unknown.includes(undefined)) return unknownLike(whole);
  const open = (isSecret ? showable.open() : showable.known).manifests;
  const texts = (objects: Manifest[] = []): Texts =>
    Object.fromEntries(renderManifests({ objects }).map((object) => [identityOfObject(object), toYaml(object, true)]));
  const entries = Object.entries(showable.known.manifests ?? {}).map(([name, objects]) => [
    name,
    maskedEach(
      key,
      texts(objects),
      texts(open?.[name]?.filter((object) => object.kind !== "Secret" && !holdsCredential(object))),
    ),
  ]);
  return Object.fromEntries([...entries, ...unknown.map((name) => [name, unknownLike(whole)])]);
}
