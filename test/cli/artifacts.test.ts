import assert from "node:assert/strict";
import { test } from "node:test";
import { describeArtifacts, listArtifacts } from "../../src/cli/artifacts";
import { resolveArtifacts } from "../../src/spec/resolve/artifacts";
import { generationOf, objectsOf } from "../fixtures";

test("with no options, every download is upstream's, and has a pinned digest or upstream's checksum file", () => {
  const sources = Object.values(resolveArtifacts("1.34.3").downloads).flatMap((download) => download.sources);
  assert.equal(sources.length, 12);
  const upstream = /^https:\/\/(dl\.k8s\.io|github\.com)\/\S+$/;
  for (const { url, sha256, checksumsUrl } of sources) {
    assert.match(url, upstream);
    assert.match(sha256 ?? checksumsUrl, url.includes("/kube") ? /^[0-9a-f]{64}$/ : upstream);
  }
});

test("a version with no pinned digest uses the checksum file beside it", () => {
  const { downloads } = resolveArtifacts("1.37.3", {
    mirror: "http://mirror/k8s",
    binaries: { runc: { version: "1.5.1" } },
  });
  assert.equal(
    downloads.kubelet.sources[1].checksumsUrl,
    "http://mirror/k8s/dl.k8s.io/release/v1.37.3/bin/linux/arm64/kubelet.sha256",
  );
  assert.equal(
    downloads.runc.sources[0].checksumsUrl,
    "http://mirror/k8s/github.com/opencontainers/runc/releases/download/v1.5.1/runc.sha256sum",
  );
});

test("a URL of one's own is used only for architectures that have a digest", () => {
  const runc = { url: "https://files/runc-{arch}", sha256: { arm64: "a".repeat(64) } };
  assert.deepEqual(resolveArtifacts("1.34.3", { binaries: { runc } }).downloads.runc.sources, [
    { architecture: "arm64", url: "https://files/runc-arm64", sha256: "a".repeat(64) },
  ]);
});

test("imageRegistry moves every image that is not named outright", () => {
  const { images } = resolveArtifacts("1.34.3", {
    imageRegistry: "r.example.com/k8s",
    images: { pause: "other.example.com/p:1" },
  });
  assert.equal(images.flannel, "r.example.com/k8s/flannel-io/flannel:v0.28.11");
  assert.deepEqual(
    Object.values(images).filter((image) => !image.startsWith("r.example.com/k8s/")),
    ["other.example.com/p:1"],
  );
});

test("`kubestrap artifacts` lists exactly what hosts fetch", () => {
  const args = { kubernetesVersion: "1.37.3" };
  const fetched = ["cp-1", "w-1"].flatMap((node) => {
    const { downloads, images } = generationOf(node, args);
    const sources = downloads.flatMap((download) => download.sources).filter((one) => one.architecture === "arm64");
    return [...sources.flatMap(({ url, checksumsUrl }) => [url, checksumsUrl ?? url]), ...images];
  });
  for (const { spec } of Object.values(objectsOf(args)))
    fetched.push(...(spec?.template?.spec.containers ?? []).map(({ image }) => image));
  const lines = describeArtifacts(listArtifacts("v1.37.3", ["arm64"])).split("\n");
  assert.deepEqual(new Set(lines.map((line) => line.split(" ")[1])), new Set(fetched));
  assert.match(describeArtifacts(listArtifacts("1.34.3")), /^file \S+kubelet [0-9a-f]{64}$/m);
  assert.throws(() => listArtifacts("1.34", ["x86"]), /VERSION: must be a version[^]*--arch\[0\]: unknown value/);
});
