// The API server's configuration documents.
import type { AdmissionPlugin } from "../../spec/parse/admission";
import { type Document, headerOf, valueAt } from "../../spec/parse/documents";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { activeFirst } from "../../spec/resolve/keyrings";
import { including, merge } from "../../spec/resolve/merge";
import { ADMISSION_PLUGINS, AUDIT_POLICY, AUTHENTICATION, AUTHORIZATION } from "../../spec/upstream/document-policies";
import { completed } from "../format/config-document";
import { toYaml } from "../format/serialize";
import type { Reference } from "../service";

const API_VERSION = "apiserver.config.k8s.io/v1";
const HEALTH_PATHS = ["/healthz", "/livez", "/readyz"];

export function auditPolicy(minor: string, given?: Document | string): string {
  if (typeof given === "string") return given;
  const policy = given ?? {
    omitStages: ["RequestReceived"],
    rules: [{ level: "None", nonResourceURLs: HEALTH_PATHS.map((path) => `${path}*`) }, { level: "Metadata" }],
  };
  return toYaml(completed(AUDIT_POLICY, minor, policy));
}

/** The add-ons in kube-system are privileged, so that stays exempt. */
function podSecurity(given?: Document): Document {
  const namespaces = including(["kube-system"], (valueAt(given, "exemptions", "namespaces") ?? []) as string[]);
  const level = valueAt(given, "defaults", "enforce") || "baseline";
  return merge<Document>({ defaults: { enforce: level, warn: level, audit: level } }, given, {
    exemptions: { namespaces },
  });
}

export function admissionConfig(minor: string, given: AdmissionPlugin[] = []): string {
  const plugins = including([{ name: "PodSecurity" }], given, ({ name }) => name).flatMap(
    ({ name = "", configuration }) => {
      const settings = name === "PodSecurity" ? podSecurity(configuration) : configuration;
      const rules = ADMISSION_PLUGINS[name];
      return settings ? [{ name, configuration: { ...settings, ...(rules && headerOf(rules, minor)) } }] : [];
    },
  );
  return toYaml({ apiVersion: API_VERSION, kind: "AdmissionConfiguration", plugins });
}

/** To upstream, `anonymous` with no conditions means every path. */
export function authenticationConfig(minor: string, given?: Document): string {
  const theirs = (valueAt(given, "anonymous", "conditions") ?? []) as { path: string }[];
  const isEveryPath = valueAt(given, "anonymous", "enabled") && theirs.length === 0;
  const conditions = including(
    HEALTH_PATHS.map((path) => ({ path })),
    theirs,
    ({ path }) => path,
  );
  return toYaml(completed(AUTHENTICATION, minor, given, isEveryPath ? {} : { anonymous: { conditions } }));
}

export function authorizationConfig(minor: string, given: Document): string {
  const ours = ["Node", "RBAC"].map((type) => ({ type, name: type.toLowerCase() }));
  const authorizers = including(ours, (given.authorizers ?? []) as typeof ours, ({ type }) => type);
  return toYaml(completed(AUTHORIZATION, minor, given, { authorizers }));
}

/** The API server refuses a list in which a wildcard covers another entry. */
function withoutOverlaps(resources: string[]): string[] {
  const wildcardOf = (resource: string): string => `*.${resource.split(".").slice(1).join(".")}`;
  if (resources.includes("*.*")) return ["*.*"];
  return [...new Set(resources)].filter(
    (resource) => resource.startsWith("*") || !resources.includes(wildcardOf(resource)),
  );
}

/**
 * The first provider writes, and any of them reads. Every resource can be read with the keys, so that none is lost when
 * it leaves the list, or while control planes differ on it. `writesPlain` is for as long as an API server with no key must read.
 */
export function encryptionConfig({ keyrings }: ClusterSpec, given: string[] = [], writesPlain = false): Reference {
  const { active, kms = {} } = keyrings.encryption;
  const names = activeFirst(keyrings.encryption);
  const local = names.filter((name) => !Object.hasOwn(kms, name));
  const plugins = names
    .filter((name) => !local.includes(name))
    .map((name) => ({ kms: { apiVersion: "v2", name, endpoint: `unix://${kms[name]}`, timeout: "5s" } }));
  const resources = withoutOverlaps(including(["secrets"], given));
  return {
    needs: local.map((name) => `encryption/${name}`),
    shownAs: "secret",
    render: (...secrets) => {
      const keys = local.map((name, index) => ({ name, secret: secrets[index] }));
      const [boxes, plain] = [keys.length > 0 ? [{ secretbox: { keys } }] : [], { identity: {} }];
      const sealing = local.includes(active) ? [...boxes, ...plugins] : [...plugins, ...boxes];
      const providers = writesPlain ? [plain, ...sealing] : [...sealing, plain];
      // The API server takes a plugin's name only once, so plugins cover Secrets alone.
      const others = resources.includes("*.*") ? [] : [{ resources: ["*.*"], providers: [plain, ...boxes] }];
      return toYaml({
        apiVersion: API_VERSION,
        kind: "EncryptionConfiguration",
        resources: [{ resources, providers }, ...others],
      });
    },
  };
}

export function kmsSockets({ keyrings }: ClusterSpec): string[] {
  return [...new Set(Object.values(keyrings.encryption.kms ?? {}))].sort();
}
