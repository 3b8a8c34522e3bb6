import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { toFlags } from "../../src/renderers/format/flags";
import { toToml, toYaml } from "../../src/renderers/format/serialize";
import { call } from "../../src/renderers/format/shell";
import { environmentFile, wordsFile } from "../../src/renderers/format/systemd";
import { anyLine, anyText, podOf, SEEDED } from "../fixtures";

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

test("a flags file quotes for both of systemd's passes", () => {
  assert.equal(
    wordsFile("FLAGS", toFlags({ a: "plain", b: `x "y" 'z' $HOME 5% \\` })),
    String.raw`FLAGS="
--a=plain
'--b=x \"y\" \\'z\\' \$HOME 5% \\\\'
"
`,
  );
});

test("any line survives the kubelet's expansion of a pod's command and environment", () => {
  const expanded = (text) => text.replace(/\$\$|\$\(\w+\)/g, (match) => (match === "$$" ? "$" : "expanded"));
  const survives = (text) => {
    const scheduler = { flags: { "leader-elect-resource-name": text }, env: { A: text } };
    const [{ command, env }] = podOf("kube-scheduler", { scheduler }).spec.containers;
    assert.ok(command.map(expanded).includes(`--leader-elect-resource-name=${text}`));
    assert.equal(expanded(env[0].value), text);
  };
  fc.assert(fc.property(anyLine, survives), { ...SEEDED, numRuns: 100 });
});

// systemd reads double quotes in such a file as a shell does. The lab's kubelet scenario gives the same lines to systemd.
test("any line survives an environment file", () => {
  const lines = fc.sample(anyLine, SEEDED);
  const file = environmentFile(Object.fromEntries(lines.map((line, index) => [`V${index}`, line])));
  const input = `${file}printf '%s\\0' ${lines.map((_, index) => `"$V${index}"`).join(" ")}`;
  assert.deepEqual(execFileSync("sh", { input, encoding: "utf8" }).split("\0").slice(0, -1), lines);
});
