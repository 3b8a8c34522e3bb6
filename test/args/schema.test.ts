import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { getPulumiComponents } from "@pulumi/pulumi/provider/experimental/provider";
import { REFERENCE, renderReference } from "../../lab/reference";
import { inferSchema } from "../../lab/schema";
import * as kubestrap from "../../src";

const schema = inferSchema();

test("Pulumi infers a schema for every component, with words for every property", () => {
  const exported = getPulumiComponents(kubestrap).map(({ name }) => `kubestrap:index:${name}`);
  assert.deepEqual(Object.keys(schema.resources).sort(), exported.sort());
  const undocumented = Object.entries({ ...schema.resources, ...schema.types }).flatMap(([token, type]) =>
    [...Object.entries(type.inputProperties ?? {}), ...Object.entries(type.properties ?? {})]
      .filter(([, { description }]) => !description)
      .map(([name]) => `${token}.${name}`),
  );
  assert.deepEqual(undocumented, []);
});

test("the reference is what `npm run reference` would write", () => {
  assert.equal(readFileSync(REFERENCE, "utf8"), renderReference(schema));
});
