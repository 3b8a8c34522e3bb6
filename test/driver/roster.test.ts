// What `roster` does first in a cluster that refuses writes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { beginWork } from "../../src/driver/cluster/begin";
import { clusterRoster } from "../../src/driver/cluster/roster";
import { rosterWork } from "../../src/protocol/cluster-work";
import { inventoryLine, labelled } from "../../src/renderers/objects/inventory";
import { failure, list, scriptedHost } from "./scripted-host";

const object = (apiVersion, kind, name) => labelled({ apiVersion, kind, metadata: { name } });

test("a webhook that leaves goes after its successor has come, and before any other write", async () => {
  const [old, next] = ["old", "next"].map((name) =>
    object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", name),
  );
  const other = object("v1", "ConfigMap", "other");
  const found = ({ metadata, ...rest }) =>
    list({ ...rest, metadata: { ...metadata, labels: { ...metadata.labels, "kubestrap/created": "true" } } });
  const rules = [
    [/get \/kubestrap\/objects/, [old, other].map(inventoryLine).join("\n")],
    [/get --output=json Mutating/, found(old)],
    [/get --output=json ConfigMap/, found(other)],
  ];
  const values = { keyrings: {}, skippedChecks: ["admission"] };
  const { host, asked, sent } = scriptedHost(rules, values, { time: 1 });
  await clusterRoster(host, rosterWork({ early: [], late: [object("v1", "Service", "dns")] }, [next], []));
  const isApply = / apply (?!.*--dry-run)/;
  const applied = sent(isApply).map((input) => JSON.parse(input).metadata.name);
  const writes = asked.flatMap((question) =>
    isApply.test(question)
      ? `apply ${applied.shift()}`
      : (/ (delete) (?!.*--selector).*\/(\w+) --namespace/.exec(question)?.slice(1).join(" ") ?? []),
  );
  assert.deepEqual(writes, ["apply next", "apply next", "delete old", "apply dns", "apply next", "delete other"]);

  const refusing = scriptedHost([[/ apply /, failure("next is invalid: no")], ...rules], values, { time: 1 });
  await assert.rejects(
    clusterRoster(refusing.host, rosterWork({ early: [], late: [] }, [next], [])),
    /refuses the webhooks/,
  );
  assert.deepEqual(refusing.sent(/ delete /), []);
});

test("only an alarm for space is cleared, and one whose cause remains stops the run with its remedy", async () => {
  const begin = async (alarms, rules) => {
    const { host, asked } = scriptedHost(rules, {}, { time: 1, "etcd-alarms": btoa(alarms) });
    await beginWork(host);
    return asked.filter((question) => question.includes("disarm")).length;
  };
  assert.deepEqual([await begin(""), await begin("NOSPACE\n"), await begin("CORRUPT\nNOSPACE\n")], [0, 1, 0]);
  const full = [[/ put /, failure("a warning\nError: database space exceeded")]];
  await assert.rejects(
    begin("NOSPACE\n", full),
    /no write: Error: database space exceeded\nRaise .*quota-backend-bytes/,
  );
});
