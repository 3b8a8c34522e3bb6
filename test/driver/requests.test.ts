import assert from "node:assert/strict";
import { test } from "node:test";
import { Unmet } from "../../src/driver/api";
import { Lasting } from "../../src/driver/gate/examination";
import { Probe } from "../../src/driver/gate/probe";
import { listAt, read } from "../../src/driver/gate/requests";
import { failure, scriptedHost } from "./scripted-host";

const answer = (code, body) => `${JSON.stringify(body)}\n${code}`;
const refusal = (message) => answer(403, { kind: "Status", reason: "Forbidden", message });

test("a list's items get their kind, and its selector is escaped", async () => {
  const { api, asked } = scriptedHost([[/GET/, answer(200, { apiVersion: "v1", kind: "PodList", items: [{ a: 1 }] })]]);
  assert.deepEqual(await listAt(api, "/pods", { labelSelector: "a in (b)" }), [
    { apiVersion: "v1", kind: "Pod", a: 1 },
  ]);
  assert.deepEqual(asked, ["request GET /pods?labelSelector=a+in+%28b%29"]);
});

test("a refusal, a proxy's page and no answer each fail with their own words, and may pass", async () => {
  const cases = [
    [refusal("not you"), "Error from server (Forbidden): not you"],
    ["bad gateway\n\n502", "Error from server (502): bad gateway"],
    [failure("curl: (7) refused", "\n000"), "curl: (7) refused"],
  ];
  for (const [given, message] of cases) {
    const error = await read(scriptedHost([[/GET/, given]]).api, "/version").catch((thrown) => thrown);
    assert.deepEqual([error instanceof Unmet, error.message], [true, message]);
  }
});

test("a probe's object moves to kube-system if a policy denies it, and is deleted from both", async () => {
  const denied = refusal("a policy denied request");
  const { api, asked } = scriptedHost([
    [/PATCH .*kube-public/, denied],
    [/PATCH/, (input) => `${input}\n201`],
    [/DELETE .*kube-public/, answer(404, {})],
    [/DELETE/, answer(200, {})],
  ]);
  const probe = new Probe(api);
  const slice = { apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice" };
  assert.equal((await probe.put(slice)).metadata.namespace, "kube-system");
  await assert.rejects(probe.put(slice, ["kube-public"]), Lasting);
  await probe.clear();
  assert.deepEqual(
    asked.filter((question) => question.includes("DELETE")).map((question) => question.split(/[ ?]/)[2]),
    ["kube-public", "kube-system"].map(
      (name) => `/apis/discovery.k8s.io/v1/namespaces/${name}/endpointslices/${probe.name}`,
    ),
  );
});
