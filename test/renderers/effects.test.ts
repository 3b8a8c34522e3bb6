import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { settings } from "../../examples/configured/settings";
import { maskLines } from "../../src/components/preview/redact";
import { effectOnFiles, effectOnObjects } from "../../src/renderers/effects";
import { filesOf, renderGeneration } from "../../src/renderers/generation";
import { renderObjects } from "../../src/renderers/objects";
import { PENDING, withoutPending } from "../../src/spec/parse/combinators";
import { resolveCluster } from "../../src/spec/resolve/cluster";
import { merge } from "../../src/spec/resolve/merge";
import { resolveNode } from "../../src/spec/resolve/node";
import { resolvePools } from "../../src/spec/resolve/pool";
import { validateCluster } from "../../src/spec/validate";
import { anyText, SEEDED } from "../fixtures";

const ARGS = merge(settings, {
  scheduleOnControlPlanes: true,
  nodes: { "w-1": { secondaryAddress: "fd00::1" } },
  host: { kernelModules: ["dummy"], staticPods: { own: { spec: { containers: [{ name: "a", image: "a:1" }] } } } },
  kubelet: { env: { A: "b" }, flags: { "reserved-cpus": "0" } },
  containerd: { config: { root: "/data" } },
  apiServer: {
    files: { "a.txt": "a" },
    env: { A: "b" },
    serviceAccountIssuers: ["https://a.example"],
    authorization: { authorizers: [{ type: "AlwaysDeny", name: "no" }] },
  },
  etcd: { backup: { enabled: true, keep: 2, directory: "/mnt/etcd" } },
  scheduler: { flags: { "leader-elect-lease-duration": "60s" } },
  network: { kubeProxy: { config: { mode: "iptables" } }, flannel: { podPatch: { metadata: { labels: { a: "b" } } } } },
});

const pathsIn = (value, path = []) =>
  typeof value === "object"
    ? Object.entries(value).flatMap(([key, entry]) => [[...path, key], ...pathsIn(entry, [...path, key])])
    : [];

function pendingAt(value, [key, ...rest]) {
  return key === undefined
    ? PENDING
    : Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: pendingAt(value[key], rest) });
}

function rendered(args) {
  const { value, problems } = withoutPending(validateCluster(args));
  if (problems.length > 0 || !value.kubernetesVersion) return undefined;
  const cluster = resolveCluster(value);
  const text = (content) => content?.render?.(...content.needs) ?? content;
  const generations = Object.keys(value.nodes).map((name) => [
    name,
    renderGeneration(cluster, resolveNode(value, name)),
  ]);
  const { early, late } = renderObjects(cluster, resolvePools(value));
  return {
    files: generations.flatMap(([name, generation]) =>
      filesOf(generation).map(
        (file) => `${name} ${file.path} ${JSON.stringify({ ...file, content: text(file.content) })}`,
      ),
    ),
    drainKeys: generations.map(([, generation]) => generation.settings.drain_key).join(),
    objects: [...early, ...late].map((object) => `- ${object.metadata.name} ${JSON.stringify(object)}`),
  };
}

const namesThatDiffer = (first, second) =>
  [...first, ...second]
    .filter((entry) => !first.includes(entry) || !second.includes(entry))
    .map((entry) => entry.split(" ")[1]);

test("whatever an argument changes is among what its being unknown hides", () => {
  const whole = rendered(ARGS);
  let narrowed = 0;
  for (const path of pathsIn(ARGS)) {
    // What must be plain is refused.
    const without = rendered(pendingAt(ARGS, path));
    if (!without) continue;
    const relative = ["nodes", "pools"].includes(path[0]) ? path.slice(2) : path;
    const [onFiles, onObjects] = [effectOnFiles(relative), effectOnObjects(relative)];
    const missedObjects = namesThatDiffer(whole.objects, without.objects).filter(
      (name) => onObjects && !onObjects.some((start) => name.startsWith(start)),
    );
    assert.deepEqual(missedObjects, [], path.join("."));
    if (!onFiles) continue;
    narrowed++;
    const missed = namesThatDiffer(whole.files, without.files).filter(
      (file) => file !== onFiles.makes && !onFiles.changes.includes(file),
    );
    assert.deepEqual(missed, [], path.join("."));
    assert.ok(onFiles.mayDrain || whole.drainKeys === without.drainKeys, path.join("."));
  }
  assert.ok(narrowed > 100);
});

test("a masked text holds only masks and lines of the text without secrets, and changes when the text does", () => {
  const lines = fc
    .array(fc.oneof(fc.constantFrom("a: 1", "  b: 2"), anyText), { maxLength: 8 })
    .map((all) => all.map((line) => `${line}\n`).join(""));
  fc.assert(
    fc.property(lines, lines, lines, (open, text, other) => {
      const shown = maskLines("key", text, open);
      const strangers = shown
        .split("\n")
        .filter((line) => !open.split("\n").includes(line) && !/^ *secret, fingerprint \w{16}$/.test(line));
      assert.deepEqual(strangers, []);
      assert.equal(shown === maskLines("key", other, open), text === other);
    }),
    SEEDED,
  );
});
