// The inputs that exist only to be read in previews. Each is a map of separate values, so that one which is unknown or
// secret hides no other. `apply` would fuse them.
import type { X509Certificate } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { Role } from "../../args";
import { toYaml } from "../../renderers/format/serialize";
import { filesOf, type Generation } from "../../renderers/generation";
import { nameOf, renderManifests } from "../../renderers/objects";
import type { KubernetesObject } from "../../renderers/objects/object";
import type { File } from "../../renderers/service";
import { asSeenBy } from "../../spec/argument-patterns";
import type { ClusterInput } from "../../spec/parse/cluster";
import { identityOfObject, type Manifest } from "../../spec/parse/manifests";
import { certificatesIn } from "../../spec/parse/pem";
import { type NodeMetadata, resolveMetadata } from "../../spec/resolve/node";
import { holdsCredential } from "../../spec/secrets/credentials";
import { OWN } from "../../spec/validate-node-pool";
import { peek } from "../engine/outputs";
import type { Showable } from "../inputs/deferred-args";
import { ResolvedSpec } from "../inputs/resolved-spec";
import type { References } from "../pki/credentials";
import { shownAs, withContents } from "../pki/fill-references";
import { type GenerationView, isFileUnknown, isObjectUnknown, type ObjectsView } from "./partial-render";
import { masked, maskedEach, type Texts, unknownLike } from "./redact";

type Key = pulumi.Output<string>;
type NodeText = "address" | "secondaryAddress" | "instanceId" | "providerId";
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

/** Those of these arguments that the node has. */
export function shownOfNode(settings: ResolvedSpec, name: string, key: Key, ...fields: NodeText[]): object {
  const shown = async (field: NodeText): Promise<unknown> => {
    const text = settings.input.derive([`nodes ${name} ${field}`], ({ nodes }) => nodes![name]![field]!);
    const { known } = await peek(text);
    return known && known.value === undefined ? undefined : masked(key, text, text);
  };
  return Object.fromEntries(
    fields.filter((field) => settings.hasOwn(name, field)).map((field) => [field, shown(field)]),
  );
}

export function shownHost(settings: ResolvedSpec, name: string, key: Key): object {
  return { state: settings.stateOf(name), ...shownOfNode(settings, name, key, "address", "instanceId") };
}

/** A node's or, given no name, that of a pool's worker with none of its own. */
export async function shownMetadata(
  settings: ResolvedSpec,
  node: string | undefined,
  key: Key,
  pool = settings.poolOf(node!),
): Shown {
  const name = node ?? OWN.name;
  const resolve = (input: ClusterInput): NodeMetadata =>
    resolveMetadata(node ? input : { ...input, nodes: { [name]: { role: Role.Worker, pool } } }, name);
  const whole = node
    ? settings.metadata(node)
    : settings.input.derive([`pools ${pool} labels|annotations|taints`], resolve);
  const peeked = await peek(whole);
  if (peeked.known && !peeked.isSecret && !holdsCredential(peeked.known.value)) return whole;
  const showable = await settings.input.showable;
  const [known, open] = [resolve(showable.known), resolve(showable.open())];
  const unknownIn = (...fields: string[]): (string | undefined)[] =>
    showable.unknownPaths.flatMap((path) => {
      const [field = "", entry] = asSeenBy(pool, name, path) ?? [];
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

function textsOf(objects: KubernetesObject[]): Texts {
  return Object.fromEntries(objects.map((object) => [nameOf(object), toYaml(object)]));
}

export async function shownObjects(pending: Promise<ObjectsView>, part: "early" | "late", key: Key): Shown {
  const view = await pending;
  if (!view.known) return view.unknown;
  const entries = Object.entries(maskedEach(key, textsOf(view.known[part]), view.open && textsOf(view.open[part])));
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
