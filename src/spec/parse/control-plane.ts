import { X509Certificate } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { certificateName } from "../addresses";
import { AUDIT_POLICY, AUTHENTICATION, AUTHORIZATION, SCHEDULER_CONFIG } from "../upstream/document-policies";
import { API_SERVER_FLAGS, CONTROLLER_MANAGER_FLAGS, ETCD_FLAGS, SCHEDULER_FLAGS } from "../upstream/flag-policies";
import { admission } from "./admission";
import { backupSchema } from "./backup";
import { list, map, matching, object, type Parsed, type Parser, type Place, refine } from "./combinators";
import { document, type Document, enforce, fileText, fromYaml, headerOf, isBlank, valueAt } from "./documents";
import { type FlagPolicy, flags, type Flags } from "./flags";
import { encryptionKeyring } from "./pki";
import { asStatic, podPatch } from "./pod";
import { environment, fileName } from "./process";
import { restoreSchema } from "./restore";

export interface ComponentSpec {
  flags?: Flags;
  env?: Record<string, string>;
  files?: Record<string, string>;
  podPatch?: Document;
}

export interface WithSecretFiles {
  /** By their paths within the component's directory. */
  secretFiles?: string[];
}

function component(
  option: string,
  policy: FlagPolicy,
): { [K in keyof ComponentSpec]-?: Parser<NonNullable<ComponentSpec[K]>> } {
  const patch = asStatic(podPatch(policy.component, `use ${option}.flags`));
  return {
    flags: flags(policy),
    env: environment(),
    files: map(fileName, fileText),
    podPatch: enforce(patch, { forced: { spec: { hostNetwork: true } } }),
  };
}

function isCertificate(pem: string): boolean {
  try {
    return Boolean(new X509Certificate(pem));
  } catch {
    return false;
  }
}

function checkJwt(authenticator: unknown, place: Place): void {
  const [url, ca] = ["url", "certificateAuthority"].map((field) => valueAt(authenticator, "issuer", field));
  if (typeof url === "string" && !url.startsWith("https://")) place.at("issuer", "url").refuse("must be an https URL");
  if (typeof ca === "string" && ca && !isCertificate(ca)) {
    place
      .at("issuer", "certificateAuthority")
      .refuse("must be the text of a certificate in PEM form, and not a file's path");
  }
  for (const claim of ["username", "groups"]) {
    const mapping = (valueAt(authenticator, "claimMappings", claim) ?? {}) as Document;
    if (!isBlank(mapping.claim) && (mapping.prefix ?? undefined) === undefined) {
      place.at("claimMappings", claim, "prefix").refuse('is needed with claim; give one such as "oidc:", or ""');
    }
  }
}

const authentication = refine(document(AUTHENTICATION), (value, place) => {
  if (Array.isArray(value.jwt)) value.jwt.forEach((each, index) => checkJwt(each, place.at("jwt", index)));
  return value;
});

/** Those of any minor. `checkEtcdFlags` knows which one runs. */
const etcdFlags: Parser<Flags> = (value, place) => flags(ETCD_FLAGS)(value, place.under());

/** A whole document that needs nothing from us stays the text that it is, with its comments. */
const auditPolicy: Parser<Document | string> = (given, place) => {
  const policy = document(AUDIT_POLICY)(given, place);
  const whole = policy && { ...policy, ...headerOf(AUDIT_POLICY, place.minor) };
  return typeof given === "string" && whole && isDeepStrictEqual(fromYaml(given, place), whole) ? given : policy;
};

export const extraSans: Parser<string[]> = list(certificateName);

export const controlPlaneFields = {
  apiServer: object({
    ...component("apiServer", API_SERVER_FLAGS),
    extraSans,
    admission,
    auditPolicy,
    authentication,
    authorization: document(AUTHORIZATION),
    serviceAccountIssuers: list(matching(/^[^\s,]+$/, "one issuer, such as https://issuer.example.com")),
  }),
  controllerManager: object(component("controllerManager", CONTROLLER_MANAGER_FLAGS)),
  scheduler: object({ ...component("scheduler", SCHEDULER_FLAGS), config: document(SCHEDULER_CONFIG) }),
  etcd: object({ flags: etcdFlags, backup: backupSchema, restore: restoreSchema }),
  encryption: object({
    keyring: encryptionKeyring,
    resources: list(
      matching(
        /^(\*\.\*|\*\.([a-z0-9][a-z0-9.-]*)?|[a-z0-9]+(\.[a-z0-9][a-z0-9.-]*)?)$/,
        "a resource in lowercase and plural, such as configmaps or deployments.apps, or *.<group> or *.*",
      ),
    ),
  }),
};

export type ControlPlaneSpec = {
  [K in keyof typeof controlPlaneFields]: Parsed<(typeof controlPlaneFields)[K]> & WithSecretFiles;
};
