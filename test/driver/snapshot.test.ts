// How an apply is taken back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Snapshot } from "../../src/driver/cluster/snapshot";
import { documentOf } from "../../src/protocol/cluster-work";
import { scriptedHost } from "./scripted-host";

const LONG_AGO = "2020-01-01T00:00:00Z";

function live(kind, name, body, fieldsV1, { apiVersion = "v1", creationTimestamp = LONG_AGO } = {}) {
  const managedFields = fieldsV1 && [{ manager: "kubestrap", operation: "Apply", fieldsV1 }];
  return { apiVersion, kind, metadata: { name, uid: name, creationTimestamp, managedFields }, ...body };
}

const fresh = (kind, name, apiVersion) =>
  live(kind, name, {}, {}, { apiVersion, creationTimestamp: new Date(Date.now() + 60_000).toISOString() });

/** Gives what it said, and its writes in order. */
async function restored(before, after) {
  const answers = [before, after].map((items) =>
    JSON.stringify({ kind: "List", items }, null, 4).replace('"LARGE"', "9007199254740993"),
  );
  const { api, asked, sent } = scriptedHost([[/--show-managed-fields/, () => answers.shift()]]);
  const said = await (
    await Snapshot.of(
      api,
      after.map((object) => documentOf(object)),
    )
  ).restore();
  const applied = sent(/ apply /);
  const writes = asked.flatMap((question) =>
    / apply /.test(question) ? applied.shift() : (/ delete .* (\S+\/\S+) /.exec(question)?.[1] ?? []),
  );
  return { said, writes };
}

test("only our fields are put back, with the keys of their lists and all their digits", async () => {
  const fields = {
    "f:spec": {
      "f:size": {},
      "f:ports": { 'k:{"port":80,"protocol":"TCP"}': { ".": {}, "f:port": {}, "f:name": {} } },
      "f:tags": { 'v:"ours"': {} },
    },
  };
  const ports = (name) => [
    { name, port: 80, protocol: "TCP", nodePort: 30000 },
    { port: 81, protocol: "TCP" },
  ];
  const thing = (name, size) =>
    live("Thing", "a", { spec: { size, replicas: 3, ports: ports(name), tags: ["ours", "theirs"] } }, fields);
  assert.deepEqual((await restored([thing("old", "LARGE")], [thing("new", 1)])).writes, [
    '{"spec":{"size":9007199254740993,"ports":[{"port":80,"protocol":"TCP","name":"old"}],"tags":["ours"]},"apiVersion":"v1","kind":"Thing","metadata":{"name":"a"}}',
  ]);
});

test("a field that we took from someone else gets its value back, and so does a Secret's `stringData`", async () => {
  const before = live("Secret", "a", { data: { taken: "b2xk", other: "eA==" } });
  const after = live(
    "Secret",
    "a",
    { data: { taken: "bmV3", added: "eA==", other: "eA==" } },
    { "f:stringData": { "f:taken": {}, "f:added": {} } },
  );
  assert.deepEqual(JSON.parse((await restored([before], [after])).writes[0]).data, { taken: "b2xk" });
});

test("a new webhook goes first, and nothing goes or changes that may hold data, or that was there unseen", async () => {
  const definition = (versions) =>
    live("CustomResourceDefinition", "crd", { spec: { versions } }, { "f:spec": { "f:versions": {} } });
  const same = live("ConfigMap", "same", { data: { a: "b" } }, { "f:data": { "f:a": {} } });
  const added = [
    fresh("ValidatingWebhookConfiguration", "hook", "admissionregistration.k8s.io/v1"),
    ...[fresh("Namespace", "shop"), fresh("PersistentVolumeClaim", "claim"), fresh("ConfigMap", "new")],
  ];
  const { said, writes } = await restored(
    [definition(["v1"]), same],
    [definition(["v2"]), same, live("ConfigMap", "unseen", {}, {}), ...added],
  );
  assert.deepEqual(writes, ["ValidatingWebhookConfiguration.admissionregistration.k8s.io/hook", "ConfigMap/new"]);
  assert.equal(
    said.at(-1),
    "Left as they are, as they may hold data: PersistentVolumeClaim claim, Namespace shop, CustomResourceDefinition crd.",
  );
});
