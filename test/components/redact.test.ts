import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { maskLines } from "../../src/components/preview/redact";
import { anyText, SEEDED } from "../fixtures";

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
