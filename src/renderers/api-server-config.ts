import { type Document, merge } from "../spec/documents";
import { activeFirst } from "../spec/keyring";
import { AUDIT_POLICY } from "../spec/policies";
import type { ClusterSpec } from "../spec/resolve";
import type { Reference } from "./file";
import { toYaml } from "./serialize";

export function auditPolicy(cluster: ClusterSpec): string {
  const policy = cluster.auditPolicy ?? {
    omitStages: ["RequestReceived"],
    rules: [{ level: "None", nonResourceURLs: ["/healthz*", "/livez*", "/readyz*"] }, { level: "Metadata" }],
  };
  return toYaml(merge<Document>(policy, AUDIT_POLICY.header));
}

/** The first key encrypts. `identity` comes last, or Secrets would be written in clear. */
export function encryptionConfig({ keyrings }: ClusterSpec): Reference {
  const names = activeFirst(keyrings.encryption);
  return {
    needs: names.map((name) => `encryption/${name}`),
    shownAs: "secret",
    render: (...secrets) => {
      const keys = names.map((name, index) => ({ name, secret: secrets[index] }));
      return toYaml({
        apiVersion: "apiserver.config.k8s.io/v1",
        kind: "EncryptionConfiguration",
        resources: [{ resources: ["secrets"], providers: [{ secretbox: { keys } }, { identity: {} }] }],
      });
    },
  };
}
