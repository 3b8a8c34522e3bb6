// The package's schema, as Pulumi infers it for programs in other languages.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Analyzer } from "@pulumi/pulumi/provider/experimental/analyzer";
import { generateSchema, type PackageSpec } from "@pulumi/pulumi/provider/experimental/schema";
import { CHECKOUT } from "./paths";

const COMPONENTS = ["Cluster", "ClusterPki", "HostService", "NodePool"];

export function inferSchema(): PackageSpec {
  const manifest = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  const { name, version, description } = manifest;
  const { components, typeDefinitions, dependencies } = new Analyzer(
    CHECKOUT,
    name,
    manifest,
    new Set(COMPONENTS),
  ).analyze();
  return generateSchema(name, version, description, components, typeDefinitions, dependencies);
}
