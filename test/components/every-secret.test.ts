// Marks every argument that the types declare as a secret. Each is refused by its path, or no one else can see it.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import * as kubestrap from "../../src";
import { isLate } from "../../src/components/engine/outputs";
import { inheritedFrom, unpacked as accessIn } from "../../src/components/graph/pool-access";
import { DeferredArgs } from "../../src/components/inputs/deferred-args";
import { isWithin } from "../../src/spec/argument-patterns";
import { Place } from "../../src/spec/parse/combinators";
import { withoutLayer } from "../../src/spec/secrets/paths";
import { PUBLIC } from "../../src/spec/secrets/policies";
import { validateCluster, validateHostService, validatePki } from "../../src/spec/validate";
import { asCluster, validateNodePool } from "../../src/spec/validate-node-pool";
import { POOL_ACCESS, SMALLEST } from "../fixtures";
import { unpacked } from "../payloads";
import { argumentsOf, changed, COMPONENTS, samplesFor, withSamples } from "./every-argument";
import { exposureOf, holds } from "./exposure";
import { jobOf, valueOf } from "./record";

const DUAL_STACK = { podCidrs: ["10.244.0.0/16", "fd01::/56"], serviceCidrs: ["10.96.0.0/12", "fd02::/112"] };
const access = JSON.parse(POOL_ACCESS);
const DUAL_STACK_ACCESS = JSON.stringify({
  ...access,
  inherited: { ...access.inherited, network: { value: DUAL_STACK } },
});

/** A node's settings would hide its pool's, and some arguments exclude each other, so it takes several programs. */
const PROGRAMS = [
  ["Cluster", "its own", (path) => !/^(pools|ssh host$|nodes n-1 (?!role|address))/.test(path), {}],
  [
    "Cluster",
    "a pool's",
    (path) => /^pools p (?!ssh host$|kubelet (image|extraMounts))/.test(path),
    { ...SMALLEST, nodes: { ...SMALLEST.nodes, "w-1": { ...SMALLEST.nodes["w-1"], pool: "p" } } },
  ],
  [
    "Cluster",
    "a node's",
    (path) => /^(nodes|pools p kubelet (image|extraMounts))/.test(path),
    { kubernetesVersion: "1.34.3", network: DUAL_STACK, pools: { p: {} } },
  ],
  [
    "NodePool",
    "a self-joining pool's",
    (path) => !/^(nodes|ssh host$|host maintenance|kubelet (image|extraMounts))/.test(path),
    {},
  ],
  [
    "NodePool",
    "a dialled node's",
    (path) => /^(nodes|host maintenance|kubelet (image|extraMounts))/.test(path),
    { cluster: DUAL_STACK_ACCESS },
  ],
  ["HostService", "one with a URL", (path) => !/^probe command/.test(path), {}],
  ["HostService", "one with a command", (path) => /^(probe command|ssh host$|unit)/.test(path), {}],
  ["ClusterPki", "its own", () => true, {}],
];

/** Only a node may have it. */
const REFUSED_ANYWAY = { Cluster: ["ssh host", "pools p ssh host"], NodePool: ["ssh host"] };

const VALIDATORS = { Cluster: validateCluster, HostService: validateHostService, ClusterPki: validatePki };

/** What its constructor would refuse. */
function problemsOf(component, args) {
  const input =
    component === "NodePool"
      ? new DeferredArgs(
          "",
          asCluster({ name: "own", ...args }, inheritedFrom(accessIn(args.cluster)), (value) => !isLate(value)),
          validateNodePool,
        )
      : new DeferredArgs("", args, VALIDATORS[component]);
  return input.settled.then(
    () => [],
    ({ errors, message }) => errors ?? assert.fail(message),
  );
}

const marked = (args, paths) => paths.reduce((all, path) => changed(all, path, pulumi.secret), args);
const nameOf = (path) => new Place().at(...path).path;
const isAbove = (outer, path) => path.some((_, index) => nameOf(path.slice(0, index + 1)) === outer);

/** `ClusterPki` has a cluster's `apiServer.extraSans` at its top. */
const isPublic = (path) =>
  path[0] === "extraSans" ||
  Object.values(PUBLIC)
    .flat()
    .some((pattern) => isWithin(withoutLayer(path.map(String)), pattern));

test("the programs below have every argument of every component", () => {
  const missed = COMPONENTS.flatMap((component) =>
    argumentsOf(component)
      .filter(({ type }) => type)
      .map(({ path }) => path.join(" "))
      .filter((path) => !PROGRAMS.some(([own, , takes]) => own === component && takes(path))),
  );
  assert.deepEqual(missed.sort(), Object.values(REFUSED_ANYWAY).flat().sort());
});

for (const [component, title, takes, base] of PROGRAMS) {
  test(`${component}, ${title}: each secret is refused, or stays unseen`, async () => {
    const declared = argumentsOf(component).filter(({ path }) => takes(path.join(" ")));
    const samples = declared.filter(({ type }) => type).flatMap(samplesFor);
    const args = withSamples(base, samples);
    assert.deepEqual(await problemsOf(component, args), [], "give these a sample in every-argument.ts");

    const secrets = samples.filter(({ canBeSecret }) => canBeSecret);
    const refusals = await problemsOf(
      component,
      marked(
        args,
        secrets.map(({ path }) => path),
      ),
    );
    const refused = refusals.map(({ propertyPath, reason }) => {
      assert.match(reason, /^is secret, and .*; /);
      assert.doesNotMatch(reason, /needle|cannot keep it/, `${propertyPath} needs its place in secrets/policies.ts`);
      return secrets.find(({ path }) => nameOf(path) === propertyPath) ?? assert.fail(`${propertyPath} was not marked`);
    });
    const accepted = secrets.filter((sample) => !refused.includes(sample));

    // A secret is no less one for being in a map that is secret as a whole.
    for (const { path } of declared.filter(({ isPlain }) => !isPlain)) {
      const within = refused.filter((sample) => isAbove(nameOf(path), sample.path.slice(0, -1)));
      if (within.length === 0) continue;
      const problems = await problemsOf(component, marked(args, [path]));
      const passed = within.filter(
        (sample) => !problems.some(({ propertyPath }) => isAbove(propertyPath, sample.path)),
      );
      assert.deepEqual(passed, [], `with ${nameOf(path)} secret`);
    }

    const paths = accepted.map(({ path }) => path);
    const { inPulumi, onHosts, payloads, resources, outputs } = await exposureOf(() => {
      const made = new kubestrap[component]("own", marked(args, paths));
      return valueOf(made.ready ?? made.kubeconfig);
    });
    const everything =
      JSON.stringify([resources, outputs, resources.map(({ inputs }) => jobOf(inputs))]) +
      payloads.map(unpacked).join();
    const faults = accepted.flatMap(({ path, needle }) => {
      // A number or a switch cannot be looked for.
      if (!needle) return isPublic(path) || path.includes("ssh") ? [] : `${nameOf(path)} has no needle`;
      // A CA's certificate is an output of the cluster, and no secret there.
      if (path[0] === "pki" && /^(certificate|chain)$/.test(path.at(-1))) return [];
      const places = {
        ...inPulumi,
        ...(!isPublic(path) && { "what others can read on hosts or in the API": onHosts }),
      };
      const seen = Object.entries(places).filter(([, text]) => holds(text, needle));
      // Otherwise the search would prove nothing. Such a pool dials no host, and signs no certificate.
      const unused = args.addressRanges ? ["repair", "ssh", "cluster"] : ["repair"];
      const isUsed = isPublic(path) || component === "ClusterPki" || unused.includes(path[0]);
      return [
        ...seen.map(([place]) => `${nameOf(path)} is in ${place}`),
        ...(isUsed || holds(everything, needle) ? [] : [`${nameOf(path)} went nowhere`]),
      ];
    });
    assert.deepEqual(faults, []);
  });
}
