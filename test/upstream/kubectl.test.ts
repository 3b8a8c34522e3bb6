// A manifest means to us what it means to kubectl, and what we write of it does too.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { attempt } from "../../lab/shell";
import { kubernetes } from "../../lab/toolchain/kubernetes";
import { VERSIONS } from "../../lab/toolchain/programs";
import { toExactJson, toYaml } from "../../src/renderers/format/serialize";
import { Place } from "../../src/spec/parse/combinators";
import { manifestsSchema } from "../../src/spec/parse/manifests";
import { anyText, SEEDED } from "../fixtures";
import { anyObject } from "./any-yaml";

/** The objects that kubectl finds in these files, by name, each as the text that it prints. */
async function readByKubectl(texts) {
  const folder = mkdtempSync(join(tmpdir(), "kubestrap-"));
  texts.forEach((text, index) => writeFileSync(join(folder, `${index}.yaml`), text));
  const kubectl = join(await kubernetes(VERSIONS.kubernetes), "kubectl");
  const { stdout } = await attempt([kubectl, "label", "--local", "--filename", folder, "--output=json", "seen=yes"]);
  rmSync(folder, { recursive: true });
  return new Map((stdout.match(/^\{\n[^]*?\n\}$/gm) ?? []).map((text) => [JSON.parse(text).metadata.name, text]));
}

function readByUs(text) {
  const place = new Place();
  const { entry } = manifestsSchema({ entry: text }, place);
  return place.problems.length > 0 ? [] : entry;
}

async function assertAlike(texts) {
  const objects = texts.map(readByUs);
  const theirs = await readByKubectl(texts);
  const sourceOf = (name) => texts.find((text) => new RegExp(`\\b${name}\\b`).test(text));
  // Of a !!binary that is no text, kubectl silently loses the bytes, and we refuse it.
  for (const [name, text] of theirs)
    if (text.includes("\ufffd") && sourceOf(name).includes("!!binary")) theirs.delete(name);
  for (const write of [toExactJson, (object) => toYaml(object, true)]) {
    const ours = await readByKubectl(objects.flat().map((object) => write(object)));
    const differing = [...new Set([...theirs.keys(), ...ours.keys()])].filter(
      (name) => ours.get(name) !== theirs.get(name),
    );
    const brief = (text) => text?.replace(/\n */g, "").replace(/.*"it":/, "");
    assert.deepEqual(
      differing
        .slice(0, 8)
        .map((name) => [sourceOf(name).replace(/[^]* it:/, ""), brief(ours.get(name)), brief(theirs.get(name))]),
      [],
    );
  }
  return theirs.size;
}

test("any scalar, key, anchor, merge and tag is read, or refused, as kubectl does", async () => {
  const seed = Number(process.env.SEED ?? SEEDED.seed);
  const texts = fc.sample(anyObject, { seed, numRuns: 4000 }).map((named, index) => named(`n${index}`));
  const accepted = await assertAlike(texts);
  assert.ok(accepted > 3000 && accepted < 3950, `${accepted} were accepted`);
});

test("any text in JSON reaches kubectl whole", async () => {
  const texts = fc
    .sample(anyText, { ...SEEDED, numRuns: 1000 })
    .map((text, index) =>
      JSON.stringify(
        { apiVersion: "v1", kind: "Note", metadata: { name: `n${index}` }, spec: { [text]: [text] } },
        null,
        "\t",
      ),
    );
  assert.equal(await assertAlike(texts), 1000);
});

test("a file is split into objects as kubectl splits it", async () => {
  const object = (name) => JSON.stringify({ apiVersion: "v1", kind: "Note", metadata: { name } }, null, 2);
  const texts = [
    `\ufeff# only a comment\n---\n---\n${object("a1")}\n--- # another\nnull\n---\n${object("a2")}\n...\n`,
    `${object("b1")}\n${object("b2")}\n`,
    `{ apiVersion: v1, kind: List, items: [${object("c1")}, ${object("c2")}] }`,
    "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: d1}\n",
    "apiVersion: v1\nkind: List\nitems: null\n",
  ];
  assert.equal(await assertAlike(texts), 7);
});
