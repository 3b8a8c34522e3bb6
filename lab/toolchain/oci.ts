// Makes container images from files, in the form that the lab's registry serves.
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ARCHITECTURE } from "../paths";
import { run } from "../shell";
import { cached, sha256 } from "./cache";

export interface Image {
  /** What it adds to the base: the file to copy to each path. */
  files?: Record<string, string>;
  entrypoint?: string[];
  command?: string[];
  user?: string;
  /** Its index names a second platform that the registry lacks, as in a mirror that was filled for one. */
  hasAbsentPlatform?: boolean;
}

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";
const INDEX = "application/vnd.oci.image.index.v1+json";
const PATH = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/applets";

async function addBlob(root: string, mediaType: string, data: Buffer): Promise<Descriptor> {
  const digest = `sha256:${sha256(data)}`;
  await writeFile(join(root, "blobs", digest), data);
  return { mediaType, digest, size: data.length };
}

async function addLayer(root: string, directory: string): Promise<Descriptor> {
  const file = join(root, "layer.tar");
  await run(["tar", "-cf", file, "--owner=0", "--group=0", "-C", directory, "."]);
  const layer = await addBlob(root, "application/vnd.oci.image.layer.v1.tar", await readFile(file));
  await rm(file);
  return layer;
}

async function addFiles(root: string, files: Record<string, string>): Promise<Descriptor> {
  const directory = join(root, "layer");
  for (const [path, source] of Object.entries(files)) await cp(source, join(directory, path), { dereference: true });
  const layer = await addLayer(root, directory);
  await rm(directory, { recursive: true });
  return layer;
}

async function addImage(root: string, image: Image, base: Descriptor): Promise<Descriptor> {
  const layers = [base, ...(image.files ? [await addFiles(root, image.files)] : [])];
  const addJson = (type: string, value: unknown): Promise<Descriptor> =>
    addBlob(root, type, Buffer.from(JSON.stringify(value)));
  const platform = { architecture: ARCHITECTURE, os: "linux" };
  const config = await addJson("application/vnd.oci.image.config.v1+json", {
    ...platform,
    config: { Entrypoint: image.entrypoint, Cmd: image.command, User: image.user, Env: [PATH] },
    rootfs: { type: "layers", diff_ids: layers.map(({ digest }) => digest) },
  });
  const manifest = await addJson(MANIFEST, { schemaVersion: 2, mediaType: MANIFEST, config, layers });
  if (!image.hasAbsentPlatform) return manifest;
  const absent = {
    ...manifest,
    digest: `sha256:${sha256("absent")}`,
    platform: { ...platform, architecture: "s390x" },
  };
  return addJson(INDEX, { schemaVersion: 2, mediaType: INDEX, manifests: [{ ...manifest, platform }, absent] });
}

/** A directory of `blobs/<digest>`, and of `tags/<name>:<tag>` holding a digest. `base` is every image's first layer. */
export function registryContent(name: string, base: string, images: Record<string, Image>): Promise<string> {
  return cached(name, [base, images, PATH], async (root) => {
    await mkdir(join(root, "blobs"));
    const baseLayer = await addLayer(root, base);
    for (const [reference, image] of Object.entries(images)) {
      const tag = join(root, "tags", reference);
      await mkdir(dirname(tag), { recursive: true });
      await writeFile(tag, (await addImage(root, image, baseLayer)).digest);
    }
  });
}
