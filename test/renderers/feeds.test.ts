import assert from "node:assert/strict";
import { test } from "node:test";
import { settings } from "../../examples/configured/settings";
import { nodeRendering } from "../../src/protocol/plan";
import { patternsOf } from "../../src/renderers/feeds";
import { filesOf } from "../../src/renderers/generation";
import { NODE_FEEDS, placementOf, servicesFor } from "../../src/renderers/node-services";
import { OBJECTS_RENDERING } from "../../src/renderers/objects";
import { inLayers, pick } from "../../src/spec/argument-patterns";
import { PENDING, withoutPending } from "../../src/spec/parse/combinators";
import { resolveCluster } from "../../src/spec/resolve/cluster";
import { merge } from "../../src/spec/resolve/merge";
import { resolveNode } from "../../src/spec/resolve/node";
import { poolOf, seenFromPool } from "../../src/spec/resolve/pool";
import { validateCluster } from "../../src/spec/validate";
import { everyArgument } from "../components/every-argument";
import { valid } from "../fixtures";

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

const asText = (value) => JSON.stringify(value, (_, part) => part?.render?.(...part.needs) ?? part);

/** From all the arguments, declared or not: a line for each file, by its node, and for each object. */
function rendered(args) {
  const { value, problems } = withoutPending(validateCluster(args));
  if (problems.length > 0 || !value.kubernetesVersion) return undefined;
  const nodes = Object.keys(value.nodes).map((name) => {
    const plan = nodeRendering(value, name).render(value);
    return [
      name,
      { files: filesOf(plan).map((file) => `${file.path} ${asText(file)}`), drainKey: plan.settings.drain_key },
    ];
  });
  const { early, late } = OBJECTS_RENDERING.render(value);
  return {
    nodes: Object.fromEntries(nodes),
    objects: [...early, ...late].map((object) => `${object.metadata.name} ${asText(object)}`),
  };
}

const namesThatDiffer = (first, second) =>
  [...first, ...second]
    .filter((entry) => !first.includes(entry) || !second.includes(entry))
    .map((entry) => entry.split(" ")[0]);

test("whatever an argument changes is among what its being unknown hides", () => {
  const [whole, shape] = [rendered(ARGS), valid(ARGS)];
  let narrowed = 0;
  for (const path of pathsIn(ARGS)) {
    // What must be plain is refused.
    const without = rendered(pendingAt(ARGS, path));
    if (!without) continue;
    const onObjects = OBJECTS_RENDERING.effects(path);
    const isHidden = (name) => onObjects.some((starts) => starts?.some((start) => name.startsWith(start)) ?? true);
    assert.deepEqual(
      namesThatDiffer(whole.objects, without.objects).filter((name) => !isHidden(name)),
      [],
      path.join("."),
    );
    for (const [name, { files, drainKey }] of Object.entries(whole.nodes)) {
      const effects = nodeRendering(shape, name).effects(path);
      if (effects.includes(undefined)) continue;
      narrowed++;
      const hidden = effects.flatMap(({ changes, makes }) => [...changes, makes]);
      const missed = namesThatDiffer(files, without.nodes[name].files).filter((file) => !hidden.includes(file));
      assert.deepEqual(missed, [], `${path.join(".")} on ${name}`);
      assert.ok(effects.some(({ mayDrain }) => mayDrain) || drainKey === without.nodes[name].drainKey, path.join("."));
    }
  }
  assert.ok(narrowed > 200, `only ${narrowed} hid less than all files`);
});

const withWorker = (args) => merge(args, { nodes: { "w-1": { role: "worker", address: "10.0.0.21", pool: "p" } } });

const PROGRAMS = {
  "an example": ARGS,
  "every argument of the cluster": merge(
    withWorker(everyArgument("Cluster", (path) => !/^(pools|ssh host$|nodes n-1 (?!role|address))/.test(path))),
    { pools: { p: {} } },
  ),
  "every argument of a pool": withWorker(
    everyArgument("Cluster", (path) =>
      /^(kubernetesVersion|nodes n-1 (role|address)|pools p (?!ssh host$))/.test(path),
    ),
  ),
};

for (const [title, args] of Object.entries(PROGRAMS)) {
  test(`with ${title}, each service, each plan and the objects need only what they declare`, () => {
    const { value, problems } = validateCluster(args);
    assert.deepEqual(problems, []);
    const renderings = [OBJECTS_RENDERING];
    for (const name of Object.keys(value.nodes)) {
      const services = servicesFor(placementOf(value, name)).map(({ feeds, render }) => ({
        reads: inLayers(patternsOf([NODE_FEEDS, feeds]), poolOf(value, name), name),
        render: (input) => {
          const node = resolveNode(input, name);
          return render(seenFromPool(resolveCluster(input), node.pool), node);
        },
      }));
      renderings.push(nodeRendering(value, name), ...services);
    }
    for (const { reads, render } of renderings)
      assert.deepEqual(JSON.parse(asText([render(pick(value, reads))])), JSON.parse(asText([render(value)])));
  });
}

test("a node is handed no login, key or manifest, and nothing of another node's or, as a worker, of a control plane's", () => {
  const value = valid(PROGRAMS["every argument of the cluster"]);
  const { nodes, pki, ...rest } = pick(value, nodeRendering(value, "w-1").reads);
  assert.deepEqual(Object.keys(nodes), ["w-1"]);
  assert.doesNotMatch(JSON.stringify(pki), /BEGIN/);
  assert.deepEqual(Object.keys(rest).sort(), [
    "adoption",
    "artifacts",
    "containerd",
    "externalCloudProvider",
    "host",
    "kubelet",
    "kubernetesVersion",
    "network",
    "networkMigration",
    "pools",
  ]);
});
