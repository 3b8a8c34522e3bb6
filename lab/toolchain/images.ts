import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ARCHITECTURE } from "../paths";
import { run } from "../shell";
import { cached, sha256 } from "./cache";
import { containerBase } from "./debian";
import { IN_IMAGES, kubernetes } from "./kubernetes";
import { coreDns, etcd, flannel, VERSIONS } from "./programs";

interface Image {
  /** A binary that the image adds to the base, and the directory that upstream's image has it in. */
  binary?: [source: string, directory: string];
  entrypoint?: string[];
}

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

export const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";

const PATH = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/applets";

async function addBlob(root: string, mediaType: string, data: Buffer): Promise<Descriptor> {
  const digest = `sha256:${sha256(data)}`;
  await writeFile(join(root, "blobs", digest), data);
  return { mediaType, digest, size: data.length };
}

async function addLayer(root: string, tarArguments: string[]): Promise<Descriptor> {
  const file = join(root, "layer.tar");
  await run(["tar", "-cf", file, "--owner=0", "--group=0", ...tarArguments]);
  const layer = await addBlob(root, "application/vnd.oci.image.layer.v1.tar", await readFile(file));
  await rm(file);
  return layer;
}

async function addImage(
  root: string,
  reference: string,
  { binary, entrypoint }: Image,
  base: Descriptor,
): Promise<void> {
  const layers = [base];
  if (binary) {
    const [source, directory] = binary;
    layers.push(await addLayer(root, ["-hC", dirname(source), `--transform=s,^,${directory}/,`, basename(source)]));
  }
  const addJson = (type: string, value: unknown): Promise<Descriptor> =>
    addBlob(root, type, Buffer.from(JSON.stringify(value)));
  const config = await addJson("application/vnd.oci.image.config.v1+json", {
    architecture: ARCHITECTURE,
    os: "linux",
    config: { Entrypoint: entrypoint, Env: [PATH] },
    rootfs: { type: "layers", diff_ids: layers.map(({ digest }) => digest) },
  });
  const manifest = await addJson(MANIFEST_TYPE, { schemaVersion: 2, mediaType: MANIFEST_TYPE, config, layers });
  const tag = join(root, "tags", reference);
  await mkdir(dirname(tag), { recursive: true });
  await writeFile(tag, manifest.digest);
}

/** The registry's content: `blobs/<digest>`, and `tags/<name>:<tag>` holding a manifest's digest. */
export async function images(kubernetesVersion: string): Promise<string> {
  const base = await containerBase();
  const programs = await kubernetes(kubernetesVersion);
  const pause = { entrypoint: ["sleep", "inf"] };
  const table: Record<string, Image> = {
    ...Object.fromEntries(
      IN_IMAGES.map((name) => [`${name}:v${kubernetesVersion}`, { binary: [join(programs, name), "usr/local/bin"] }]),
    ),
    [`coredns/coredns:v${VERSIONS.coreDns}`]: {
      binary: [join(await coreDns(), "coredns"), "."],
      entrypoint: ["/coredns"],
    },
    [`flannel-io/flannel:v${VERSIONS.flannel}`]: { binary: [join(await flannel(), "flanneld"), "opt/bin"] },
    [`library/haproxy:${VERSIONS.haproxy}`]: {},
    "library/busybox:1": {},
    "pause:3.10": pause,
    "pause:3.10.1": pause,
    "pause:3.10.2": pause,
    // For kubeadm, in the benchmark.
    [`etcd:${VERSIONS.etcd}-0`]: { binary: [join(await etcd(), "etcd"), "usr/local/bin"] },
  };
  return cached(`images-${kubernetesVersion}`, [base, table, PATH], async (root) => {
    await mkdir(join(root, "blobs"));
    const baseLayer = await addLayer(root, ["-C", base, "."]);
    for (const [reference, image] of Object.entries(table)) await addImage(root, reference, image, baseLayer);
  });
}
