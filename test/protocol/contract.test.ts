import assert from "node:assert/strict";
import { test } from "node:test";
import { breachesOfContract, hostSource } from "../../lab/contract/breaches";
import { verbData } from "../../src/protocol/verb-data";

const EDITS = [
  ["verb_teardown() {", 'verb_teardown() {\n  echo "$restore_id"', "teardown reads restoreId, which it does not take"],
  [
    "has_seen_restore() {",
    "has_seen_restore() {\n  ((boot_seconds > 1))",
    "inspect reads bootSeconds, which it does not take",
  ],
  ["$cluster_has_data", "$other", "found never reads clusterHasData"],
  ["fact unclaimed ", "fact free ", "stage reports free, which it does not declare", "stage never reports unclaimed"],
  ["verb_erase()", "verb_wipe()", "wipe is no verb of the contract", "erase is no verb of the host program"],
  ["[oldest_kernel]", "[oldest]", "no plan has the setting oldest", "the setting oldest_kernel is never read"],
];

for (const [before, after, ...breaches] of EDITS) {
  test(`the linter finds that ${breaches[0]}`, () => {
    assert.deepEqual(breachesOfContract(hostSource().replace(before, () => after)), breaches);
  });
}

test("a verb is sent only what it takes, and its functions apart from its variables", () => {
  const data = { node: "web", plan: "a b", stagedContents: [["/a", "it's"]], paused: ["w-1"] };
  assert.deepEqual(verbData("stage_unit", data), [
    "command_data() {\n:\nnode=web\nplan='a b'\n}",
    "staged_contents() {\n:\ncontent /a 'it'\\''s'\n}",
  ]);
});
