import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ARCHITECTURE } from "../paths";
import { run } from "../shell";
import { allOf, cached, sha256 } from "./cache";
import { containerBase } from "./debian";
import { kubernetes } from "./kubernetes";
import { containerd, etcd, runc, cniPlugins, CNI_PLUGINS, BUILT } from "./programs";

export interface Releases {
  /** Served by the mirror: each file at upstream's host and path, with a checksum file of upstream's name. */
  directory: string;
  /** The digest of each download, by its name in `artifacts.binaries`. */
  digests: Record<string, string>;
}

interface Release {
  path: string;
  write: (target: string) => Promise<unknown>;
  checksumFile: string;
}

function github(repository: string, version: string, file: string): string {
  return `github.com/${repository}/releases/download/v${version}/${file}`;
}

function archive(source: string, folder: string, files: string[]): Release["write"] {
  return (target) =>
    run(["tar", "-C", source, "-I", "gzip -1", "-cf", target, `--transform=s,^,${folder}/,`, ...files]);
}

export async function releases(kubernetesVersion: string, companions = BUILT): Promise<Releases> {
  const sources = await allOf({
    kubernetes: kubernetes(kubernetesVersion),
    base: containerBase(),
    runc: runc(companions.runc),
    cniPlugins: cniPlugins(companions.cniPlugins),
    etcd: etcd(companions.etcd),
    containerd: containerd(companions.containerd),
  });
  const kubernetesBinary = (name: string): Release => ({
    path: `dl.k8s.io/release/v${kubernetesVersion}/bin/linux/${ARCHITECTURE}/${name}`,
    write: (target) => copyFile(join(sources.kubernetes, name), target),
    checksumFile: `${name}.sha256`,
  });
  const etcdFolder = `etcd-v${companions.etcd}-linux-${ARCHITECTURE}`;
  const containerdFile = `containerd-static-${companions.containerd}-linux-${ARCHITECTURE}.tar.gz`;
  const cniFile = `cni-plugins-linux-${ARCHITECTURE}-v${companions.cniPlugins}.tgz`;
  const files: Record<string, Release> = {
    kubelet: kubernetesBinary("kubelet"),
    kubectl: kubernetesBinary("kubectl"),
    // For the benchmark, and for clusters to adopt.
    kubeadm: kubernetesBinary("kubeadm"),
    // For tests of `host.binaries`.
    tool: {
      path: "tools/busybox",
      write: (target) => copyFile(join(sources.base, "bin/busybox"), target),
      checksumFile: "busybox.sha256",
    },
    etcd: {
      path: github("etcd-io/etcd", companions.etcd, `${etcdFolder}.tar.gz`),
      write: archive(sources.etcd, etcdFolder, ["etcd", "etcdctl", "etcdutl"]),
      checksumFile: "SHA256SUMS",
    },
    containerd: {
      path: github("containerd/containerd", companions.containerd, containerdFile),
      write: archive(sources.containerd, "bin", ["containerd", "containerd-shim-runc-v2", "ctr"]),
      checksumFile: `${containerdFile}.sha256sum`,
    },
    runc: {
      path: github("opencontainers/runc", companions.runc, `runc.${ARCHITECTURE}`),
      write: (target) => copyFile(join(sources.runc, "runc"), target),
      checksumFile: "runc.sha256sum",
    },
    cniPlugins: {
      path: github("containernetworking/plugins", companions.cniPlugins, cniFile),
      write: archive(sources.cniPlugins, ".", Object.keys(CNI_PLUGINS)),
      checksumFile: `${cniFile}.sha256`,
    },
  };
  const directory = await cached(`releases-${kubernetesVersion}`, [sources, files], async (root) => {
    const digests: Releases["digests"] = {};
    for (const [name, release] of Object.entries(files)) {
      const target = join(root, release.path);
      await mkdir(dirname(target), { recursive: true });
      await release.write(target);
      digests[name] = sha256(await readFile(target));
      await writeFile(join(dirname(target), release.checksumFile), `${digests[name]}  ${basename(target)}\n`);
    }
    await writeFile(join(root, "digests.json"), JSON.stringify(digests));
  });
  return { directory, digests: JSON.parse(await readFile(join(directory, "digests.json"), "utf8")) };
}
