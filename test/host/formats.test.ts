// The host program's own readers, against Node's.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { test } from "node:test";
import fc from "fast-check";
import { PROGRAMS } from "../../src/protocol/host-program";
import { call } from "../../src/renderers/format/shell";
import { certificate } from "../certificates";
import { SEEDED } from "../fixtures";
import { TestHost } from "./test-host";

async function printed(statements, host = new TestHost()) {
  const { code, stdout, output } = await host.bash(["set -euo pipefail", PROGRAMS.worker, ...statements]);
  assert.equal(code, 0, output);
  assert.equal(output, stdout);
  return stdout.split("\n").slice(0, -1);
}

const text = fc.string({ unit: fc.constantFrom(...'"\\{}[],: a1é&*@', "$(echo ran >&2)") });
const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    fc.integer(),
    fc.constantFrom(true, null, 1e21),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(text, tie("value"), { maxKeys: 3 }),
  ),
}));

const leavesOf = (value, path = "") =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, entry]) => leavesOf(entry, `${path}.${key}`))
    : [`${path}=${value}`];

test("JSON gives each value by its path, however it is spaced", async () => {
  const documents = fc.sample(anyValue, SEEDED).map((value, index) => (index % 3 ? { value } : [value]));
  const lines = await printed(
    documents.flatMap((document, index) => [
      call("read_json", JSON.stringify(document, null, index % 2)),
      `for path in "\${!json[@]}"; do printf '%s\\n' "${index}$path=\${json[$path]}"; done`,
    ]),
  );
  assert.ok(lines.length > 200);
  assert.deepEqual(lines.sort(), documents.flatMap((document, index) => leavesOf(document, String(index))).sort());
});

test("what is not JSON has no such value, and runs nothing", async () => {
  const texts = [
    "",
    "404 page not found",
    "]}",
    '["a[$(echo ran >&2)]":1,2]',
    '{"a":',
    '{"b":{"a":1}}',
    '{"b":"\\"a\\":1"}',
  ];
  const answers = await printed(texts.map((each) => `${call("json_at", each, ".a")} || echo none`));
  assert.deepEqual(
    answers,
    texts.map(() => "none"),
  );
});

test("a certificate's life is read before and after 2049, whatever its names look like, and not from another file", async () => {
  const host = new TestHost();
  const pems = [1, 400, 40_000].map((days) => certificate(`/CN=${"010101000000Z".repeat(4)}`, { days }).cert);
  for (const [index, pem] of [...pems, "no\ncertificate\n"].entries()) host.write(`${index}.crt`, pem + pems[0]);
  const expected = pems
    .map((pem) => new X509Certificate(pem))
    .map(({ validFrom, validTo }) => `${Date.parse(validFrom) / 1000} ${Date.parse(validTo) / 1000}`);
  const answers = await printed(
    [0, 1, 2, 3].map((index) => `validity_of "$root/${index}.crt" || echo none`),
    host,
  );
  assert.deepEqual(answers, [...expected, "none"]);
});
