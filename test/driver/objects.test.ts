// How the driver applies objects, and what it does with one that has left the program.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apply } from "../../src/driver/cluster/apply";
import { settleObject } from "../../src/driver/cluster/departed-objects";
import { documentOf } from "../../src/protocol/cluster-work";
import { toExactJson } from "../../src/renderers/format/serialize";
import { inventoryLine, labelled } from "../../src/renderers/objects/inventory";
import { failure, list, scriptedHost } from "./scripted-host";

const object = (name, more) => labelled({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, ...more });
const live = (given, labels, more) => ({
  ...given,
  metadata: { namespace: "default", uid: "u", creationTimestamp: "2026", ...given.metadata, labels, ...more },
});

async function applied(objects, found) {
  const { api, sent } = scriptedHost([[/ get /, found]]);
  const documents = objects.map((each) => documentOf(each, toExactJson));
  const error = await apply(api, "them", documents).catch(({ message }) => message);
  return { error, lines: sent(/ apply /).flatMap((input) => input.split("\n")) };
}

const originsIn = (lines) => lines.map((line) => JSON.parse(line).metadata.labels["kubestrap/created"]);

test("each apply notes whether we made the object, found it, or cannot know", async () => {
  const all = ["new", "theirs", "ours", "made-earlier", "changed-earlier"].map((name) => object(name));
  const appliedAt = (time) => ({ managedFields: [{ manager: "kubestrap", time }] });
  const found = list(
    live(all[1]),
    live(all[2], { "kubestrap/created": "true" }),
    live(all[3], all[3].metadata.labels, appliedAt("2026")),
    live(all[4], all[4].metadata.labels, appliedAt("2027")),
  );
  assert.deepEqual(originsIn((await applied(all, found)).lines), ["true", "false", "true", "true", "unknown"]);
});

test("a large number and a null reach kubectl as they were", async () => {
  const { lines } = await applied([object("a", { spec: { big: 2n ** 63n - 1n, none: null } })], "");
  assert.match(lines[0], /"spec":\{"big":9223372036854775807,"none":null\}/);
});

test("an object that cannot be read is not applied, and holds back no other", async () => {
  const [fine, broken] = [object("fine"), object("broken")];
  const found = (input) => {
    const readable = input.includes("fine") ? list(live(fine)) : "";
    return input.includes("broken") ? failure("conversion webhook failed", readable) : readable;
  };
  const { error, lines } = await applied([fine, broken], found);
  assert.deepEqual(originsIn(lines), ["false"]);
  assert.match(error, /^Gave up on the API to accept them[^]*conversion webhook failed/);
  assert.equal((await applied([fine], failure('error: no matches for kind "ConfigMap"'))).lines.length, 1);
});

test("a refusal that no wait would change ends it, and quotes no value", async () => {
  const { api, asked } = scriptedHost([
    [/ apply /, failure('The Secret "a" is invalid: data: Invalid value: "hunter2": no')],
  ]);
  api.host.target.timeout = 5;
  await assert.rejects(apply(api, "them", [documentOf(object("a"))]), {
    message:
      'The API refuses them:\nThe Secret "a" is invalid: data: Invalid value: no\nCorrect that, and run pulumi up.',
  });
  assert.deepEqual(asked.join().match(/ apply |redact/g), [" apply ", "redact"]);
});

/** kubectl's verbs for it, and what the user is told. */
async function settled(given, { origin = "true", rules, answers = [], ...metadata } = {}) {
  const found = live(given, { ...given.metadata.labels, "kubestrap/created": origin }, metadata);
  const { api, asked } = scriptedHost([...answers, [/ get /, list(found)]]);
  const notice = await settleObject(api, inventoryLine(given), { owners: [], deleteWithData: [], ...rules });
  return [...asked.slice(1).map((question) => question.split(" ")[2]), ...(notice ? [notice] : [])].join(": ");
}

test("only an object that we made is deleted, and not its copy", async () => {
  assert.equal(await settled(object("a")), "delete");
  assert.equal(await settled(object("a"), { name: "copy" }), "");
  assert.equal(await settled(object("a"), { origin: "false" }), "apply");
  assert.match(
    await settled(object("a"), { origin: "false", answers: [[/ apply /, failure()]] }),
    /^apply: patch: .* was there before/,
  );
  assert.equal(
    await settled(object("a"), { origin: "unknown" }),
    "patch: ConfigMap default/a may not have been made by kubestrap. To delete it: kubectl delete configmap a --namespace default",
  );
  assert.equal(
    await settled(object("a"), { answers: [[/ get /, failure("the server doesn't have a resource type")]] }),
    "",
  );
  await assert.rejects(settled(object("a"), { answers: [[/ get /, failure("timeout")]] }), /timeout/);
});

test("one that may hold data is deleted only by name", async () => {
  const claim = object("a", { kind: "PersistentVolumeClaim" });
  const custom = (apiVersion) => settled(object("a", { apiVersion, kind: "Database" }), { finalizers: ["keep"] });
  for (const outcome of [settled(claim), settled(object("a"), { rules: { owners: ["u"] } }), custom("example.com/v1")])
    assert.match(await outcome, /^patch: .* may hold data/);
  assert.equal(await custom("networking.k8s.io/v1"), "delete");
  const naming = (name) => settled(claim, { rules: { deleteWithData: [`persistentvolumeclaim/${name}`] } });
  assert.deepEqual([await naming("a"), await naming("default/a")], ["delete", "delete"]);
  assert.match(await naming("other/a"), /may hold data/);
});
