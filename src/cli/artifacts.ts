// `kubestrap artifacts`: all that hosts fetch for a version, for filling a mirror and a registry. It fetches nothing.
import { list, oneOf, Place, required } from "../spec/parse/combinators";
import { type Architecture, ARCHITECTURES, resolveArtifacts, type Source } from "../spec/resolve/artifacts";
import { kubernetesVersion } from "../spec/upstream/versions";
import { refuseOptions } from "./options";

/** `--json` prints this, so fields are only ever added. */
interface Listing {
  files: (Source & { name: string })[];
  images: { name: string; image: string }[];
}

export function listArtifacts(version: string | undefined, arch: string[] = [...ARCHITECTURES]): Listing {
  const root = new Place();
  const release = required(kubernetesVersion, "give one such as 1.34.3")(version, root.at("VERSION"));
  const wanted: Architecture[] = list(oneOf(ARCHITECTURES))(
    arch.flatMap((some) => some.split(",")),
    root.at("--arch"),
  )!;
  refuseOptions(root);
  const { downloads, images } = resolveArtifacts(release!);
  return {
    files: Object.values(downloads).flatMap(({ name, sources }) =>
      sources.filter(({ architecture }) => wanted.includes(architecture)).map((source) => ({ name, ...source })),
    ),
    images: Object.entries(images).map(([name, image]) => ({ name, image })),
  };
}

/** A line for each thing to copy. */
export function describeArtifacts({ files, images }: Listing): string {
  const lines = files.flatMap(({ url, sha256, checksumsUrl }) =>
    sha256 ? `file ${url} ${sha256}` : [`file ${url}`, `file ${checksumsUrl}`],
  );
  return [...new Set(lines), ...images.map(({ image }) => `image ${image}`)].join("\n");
}

export function runArtifacts(version: string | undefined, { arch, json }: { arch?: string[]; json?: boolean }): number {
  const listing = listArtifacts(version, arch);
  console.log(json ? JSON.stringify(listing, null, 2) : describeArtifacts(listing));
  return 0;
}
