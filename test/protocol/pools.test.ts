import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { decodeJob, encodeJob } from "../../src/protocol/jobs";
import { overridesOf, withOverrides } from "../../src/protocol/overrides";
import { anyText, SEEDED } from "../fixtures";

test("a job comes back as it was, and has a text once for all hosts", () => {
  const sameAgain = (workers) =>
    assert.equal(JSON.stringify(decodeJob(encodeJob({ workers }))), JSON.stringify({ workers }));
  fc.assert(fc.property(fc.array(fc.oneof(anyText, fc.jsonValue())), sameAgain), SEEDED);
  const large = fc.sample(fc.uuid(), { ...SEEDED, numRuns: 2000 }).join();
  const [one, many] = [1, 100].map((length) => encodeJob({ workers: Array(length).fill({ large }) }).length);
  assert.ok(many < one * 1.01);
});

test("a worker's files are its pool's with its overrides, however alike their lines", () => {
  const text = fc.array(fc.constantFrom("a\n", "b\n", "\n", "@@\n", "-a\n", "\\\n", "a\r\n", "c"), {
    maxLength: 30,
    size: "max",
  });
  const files = fc.dictionary(
    fc.constantFrom("/a", "/b"),
    text.map((lines) => lines.join("")),
    { noNullPrototype: true },
  );
  const property = fc.property(files, files, (common, own) =>
    assert.deepEqual(withOverrides({ files: common }, overridesOf({ files: common }, { files: own })), { files: own }),
  );
  fc.assert(property, SEEDED);
});
