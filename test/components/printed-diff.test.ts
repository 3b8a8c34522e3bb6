import assert from "node:assert/strict";
import { test } from "node:test";
import { diffLines } from "../../src/components/preview/printed-diff";
import { changesIn, UNKNOWN } from "../../src/protocol/changes";

const files = (all) => ({ files: { "/same": "same\n", ...all } });
const config = (address, pods) => files({ "/config": `address: ${address}\nmaxPods: ${pods}\n` });

test("a change is printed once, for the first who has it, and nothing that stays", () => {
  const printed = new Map();
  const linesOf = (name, pods) => diffLines(name, changesIn(config(name, 110), config(name, pods)), printed);
  assert.deepEqual(linesOf("cp-1", 50), ["~ /config", "     address: cp-1", "    -maxPods: 110", "    +maxPods: 50"]);
  assert.deepEqual(linesOf("cp-2", 50), ["~ /config, like /config in cp-1"]);
  const record = (pods) => ({
    objects: { record: `data:\n  maxPods: ${pods}\nkubestrap/kubelet-config-hash: h${pods}\n` },
  });
  assert.deepEqual(diffLines("add-ons", changesIn(record(110), record(50)), printed), [
    "~ record, like /config in cp-1",
  ]);
  assert.equal(linesOf("cp-3", 60).at(-1), "    +maxPods: 60");
});

test("the same line under another key is another change", () => {
  const [before, after] = [1, 2].map((cpu) =>
    files({ "/a": `limits:\n  cpu: ${cpu}\n`, "/b": `requests:\n  cpu: ${cpu}\n` }),
  );
  assert.doesNotMatch(diffLines("cp-1", changesIn(before, after), new Map()).join(), /like/);
});

test("files that come, go and are unknown each have their sign", () => {
  const changes = changesIn(files({ "/gone": "a", "/late": "b" }), files({ "/new": "c", "/late": UNKNOWN }));
  const expected = ["- /gone", "    -a", "~ /late (known after up)", "+ /new", "    +c"];
  assert.deepEqual(diffLines("cp-1", changes, new Map()), expected);
});

test("a user's text reaches neither Pulumi's colours nor the terminal", () => {
  const changes = changesIn(files({}), files({ "/a": "<{%none%}>\x1b[2J\r\tend" }));
  assert.equal(diffLines("cp-1", changes, new Map())[1], "    +<{\\%none%}>\\x1b[2J\\x0d\tend");
});

test("a control plane that is paused, lost or back shows its state, and not all of its files", () => {
  const active = { host: { state: "active" }, binaries: { kubelet: "1" }, ...files({}) };
  for (const state of ["paused", "maintenance", "lost"]) {
    const linesOf = (...sides) => diffLines("cp-1", changesIn(...sides), new Map());
    assert.deepEqual(linesOf(active, { host: { state } }), ["~ host", "    -state: active", `    +state: ${state}`]);
    assert.deepEqual(linesOf({ host: { state } }, active), ["~ host", `    -state: ${state}`, "    +state: active"]);
  }
});
