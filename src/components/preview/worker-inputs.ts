// What a preview shows of a pool: its files once, and for each worker its host and where it differs.
import * as pulumi from "@pulumi/pulumi";
import { overridesOf } from "../../protocol/overrides";
import { OWN_FILES, type ServingTerms } from "../../protocol/serving-pair";
import { isMap } from "../../spec/parse/combinators";
import { certificatesIn } from "../../spec/parse/pem";
import { settled } from "../engine/outputs";
import type { ResolvedSpec } from "../inputs/resolved-spec";
import { type Shown, shownHost, shownMetadata, shownOfNode } from "./diff-inputs";

type Generation = Record<"files" | "binaries", Shown>;

export interface Pool {
  settings: ResolvedSpec;
  pool: string;
  names: string[];
  /** Of a worker with no settings of its own. */
  common: Generation;
  /** Of each active one. Like workers share theirs. */
  shown: Map<string, Generation>;
  serving: pulumi.Output<ServingTerms>;
}

async function withoutOwnFiles(generation: Generation): Promise<Record<string, unknown>> {
  const { files, binaries } = (await settled(generation)) as Record<string, unknown>;
  return {
    files: isMap(files)
      ? Object.fromEntries(Object.entries(files).filter(([path]) => !OWN_FILES.includes(path)))
      : files,
    binaries,
  };
}

function describe({ issuer, until }: ServingTerms): string {
  return `from ${certificatesIn(issuer)[0]?.subject.replaceAll("\n", ", ")}, until ${until.slice(0, 10)}`;
}

export function shownWorkers(
  { settings, pool, names, common, shown, serving }: Pool,
  key: pulumi.Output<string>,
): pulumi.Inputs {
  const [base, metadata] = [withoutOwnFiles(common), settled(shownMetadata(settings, undefined, key, pool))];
  const overrides = new Map(
    [...new Set(shown.values())].map((own) => [
      own,
      Promise.all([base, withoutOwnFiles(own)]).then((both) => overridesOf(...both)),
    ]),
  );
  const member = async (name: string): Promise<[string, unknown]> => {
    const host = await settled({
      ...shownHost(settings, name, key),
      ...shownOfNode(settings, name, key, "secondaryAddress", "providerId"),
    });
    const own = shown.get(name);
    if (!own) return [name, { host }];
    const hasMetadata = settings.hasOwn(name, "labels", "annotations", "taints");
    const ownMetadata = hasMetadata
      ? overridesOf(await metadata, await settled(shownMetadata(settings, name, key)))
      : undefined;
    return [name, { host, ...((await overrides.get(own)) as object), metadata: ownMetadata }];
  };
  return {
    files: base.then(({ files }) => files),
    binaries: base.then(({ binaries }) => binaries),
    metadata,
    servingCertificates: pulumi.unsecret(serving.apply(describe)),
    members: Promise.all(names.map(member)).then(Object.fromEntries),
  };
}
