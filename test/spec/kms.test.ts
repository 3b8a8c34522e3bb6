import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { filesOf } from "../../src/renderers/generation";
import { generationOf, podOf, problemsOf } from "../fixtures";

const vault = { kmsSocket: "/run/kms/plugin.sock" };
const ring = (active, keys, more) => ({ encryption: { keyring: { active, keys }, ...more } });

function providersOf(args) {
  const { content } = filesOf(generationOf("cp-1", args)).find(({ path }) => path.endsWith("/encryption.yaml"));
  const { resources } = parse(content.render(...content.needs));
  return resources.map(({ resources: [name], providers }) => `${name}: ${providers.flatMap(Object.keys).join(" ")}`);
}

test("the active key writes, every key reads, and a plugin is named once", () => {
  const keys = { initial: {}, vault };
  assert.deepEqual(providersOf(ring("initial", keys)), ["secrets: secretbox kms identity", "*.*: identity secretbox"]);
  assert.deepEqual(providersOf(ring("vault", keys)), ["secrets: kms secretbox identity", "*.*: identity secretbox"]);
  assert.deepEqual(providersOf(ring("vault", { vault })), ["secrets: kms identity", "*.*: identity"]);
});

test("a socket as people type it gives the API server its folder, once", () => {
  const keys = { vault, next: { kmsSocket: " unix:///run/kms/plugin.sock\n" } };
  const { volumes } = podOf("kube-apiserver", ring("vault", keys)).spec;
  assert.deepEqual(volumes.slice(2), [
    { name: "sockets-0", hostPath: { path: "/run/kms", type: "DirectoryOrCreate" } },
  ]);
});

test("a socket in a shared folder, a key beside it, and further resources are refused", () => {
  for (const kmsSocket of [
    "/run/kms.sock",
    "/var/run/kms.sock",
    "/run/a/../kms.sock",
    "@kms",
    "kms/a/b.sock",
    `/run/kms/${"a".repeat(99)}`,
  ])
    assert.match(
      String(problemsOf(ring("vault", { vault: { kmsSocket } }))),
      /vault.kmsSocket.*folder of its own/,
      kmsSocket,
    );
  assert.match(
    String(problemsOf(ring("vault", { vault: { ...vault, key: `${"a".repeat(42)}A=` } }))),
    /vault.key.*no use/,
  );
  assert.match(String(problemsOf(ring("vault", { vault }, { resources: ["configmaps"] }))), /resources.*Secrets alone/);
});
