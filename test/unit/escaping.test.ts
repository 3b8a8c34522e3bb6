import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { toFlags, toToml, toYaml } from "../../src/renderers/serialize";
import { call } from "../../src/renderers/shell";
import { flagsFile } from "../../src/renderers/systemd";
import { SEEDED } from "../fixtures";

const special = fc.constantFrom(
  ..."'\"\\$`%#:;&|*?!~{}[]() \t\n\r-=",
  "$(",
  "no",
  "0o7",
  "null",
  "\u2028",
  "\u0085",
  "é",
  "😀",
);
const anyText = fc.string({ unit: fc.oneof(special, fc.string({ unit: "binary", maxLength: 1 })) });

test("any text is one word to bash", () => {
  const words = fc.sample(anyText, SEEDED).filter((word) => !word.includes("\0"));
  const output = execFileSync("bash", { input: call("printf", "%s\\0", ...words), encoding: "utf8" });
  assert.deepEqual(output.split("\0").slice(0, -1), words);
});

test("any text survives YAML, as a key and as a value", () => {
  const survives = (text) => {
    const written = toYaml({ [`k${text}`]: [text] });
    assert.doesNotMatch(written, /[\u007f-\u009f\u2028\u2029]/);
    assert.deepEqual(parseYaml(written, { version: "1.1" }), { [`k${text}`]: [text] });
  };
  fc.assert(fc.property(anyText, survives), SEEDED);
});

test("any text survives TOML, as a key and as a value", () => {
  const survives = (text) =>
    assert.deepEqual({ ...parseToml(toToml({ table: { [text]: text } })).table }, { [text]: text });
  fc.assert(fc.property(anyText, survives), SEEDED);
});

test("equal settings give equal bytes, and null removes a key", () => {
  assert.equal(toYaml({ b: 1, a: { d: null, c: "on" } }), 'a:\n  c: "on"\nb: 1\n');
});

test("flags are sorted, and a repeated flag keeps its order", () => {
  assert.deepEqual(toFlags({ z: ["2", "1"], a: false, gone: undefined }), ["--a=false", "--z=2", "--z=1"]);
});

// The lab's settings scenario gives such a file to a real systemd.
test("a flags file quotes for both of systemd's passes", () => {
  assert.equal(
    flagsFile("FLAGS", { a: "plain", b: `x "y" 'z' $HOME 5% \\` }),
    String.raw`FLAGS="
--a=plain
'--b=x \"y\" \\'z\\' \$HOME 5% \\\\'
"
`,
  );
});
