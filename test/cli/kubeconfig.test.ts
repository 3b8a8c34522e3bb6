import assert from "node:assert/strict";
import { createPrivateKey, X509Certificate } from "node:crypto";
import { test } from "node:test";
import fc from "fast-check";
import { accessTo, requestFrom } from "../../src/cli/kubeconfig/command";
import { resourcesIn } from "../../src/cli/stack-state";
import { issueLeaf } from "../../src/driver/leaf-certificate";
import { embeddedKubeconfig } from "../../src/renderers/format/kubeconfig";
import { certificate } from "../certificates";
import { SEEDED } from "../fixtures";

test("a lifetime is read as people type it, and every mistake is named at once", () => {
  const seconds = (ttl) => requestFrom({ user: "a", ttl }).seconds;
  assert.deepEqual([undefined, "30m", "1h30m", " 2 H", "30d"].map(seconds), [28800, 1800, 5400, 7200, 2592000]);
  for (const ttl of ["8", "-1h", "1.5h", "0m", "31d", ""]) assert.throws(() => seconds(ttl), /--ttl: must be/, ttl);
  assert.throws(() => requestFrom({ group: ["dev", "system:masters"], ttl: "1y" }), {
    message: /^--user: is missing.*\n--group\[1\]: is one of Kubernetes' own.*\n--ttl: /,
  });
});

test("a certificate is the CA's, for its own key, and names exactly the user and the groups", async () => {
  const ca = certificate("/CN=kubernetes");
  const name = fc.oneof(
    fc.constantFrom("#0c01", "a,O=system:masters", '"quoted"', "back\\slash+CN=x"),
    fc.string({ unit: "grapheme", minLength: 1 }),
  );
  const notAfter = new Date("2099-01-01T00:00:00Z");
  const property = fc.asyncProperty(name, fc.array(name, { maxLength: 3 }), async (user, groups) => {
    const pair = await issueLeaf({ certificate: ca.cert, key: ca.key }, { user, groups }, notAfter);
    const [issued, issuer] = [pair.certificate, ca.cert].map((pem) => new X509Certificate(pem));
    assert.ok(issued.checkIssued(issuer) && issued.verify(issuer.publicKey) && !issued.ca);
    assert.ok(issued.checkPrivateKey(createPrivateKey(pair.key)));
    const { CN, O = [] } = issued.toLegacyObject().subject;
    assert.deepEqual([CN, [O].flat(), new Date(issued.validTo)], [user, groups, notAfter]);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 40 });
});

function cluster(name, { isUp = true } = {}) {
  const urn = (types, path = "") => `urn:pulumi:s::p::kubestrap:index:Cluster${types}::${name}${path}`;
  const pki = "$kubestrap:index:ClusterPki";
  const admin = (key, more) => ({
    urn: urn(`${pki}$tls:index/locallySignedCert:LocallySignedCert`, "/admin"),
    parent: urn(pki),
    inputs: { caCertPem: "ca", caPrivateKeyPem: key },
    ...more,
  });
  const kubeconfig = embeddedKubeconfig({ name, server: `https://${name}`, trusted: "ca" }, "admin", {
    certificate: "c",
    key: "k",
  });
  return [
    { urn: urn(""), outputs: isUp ? { kubeconfig } : {} },
    { urn: urn(pki), parent: urn("") },
    admin("replaced", { delete: true }),
    admin(`key of ${name}`),
  ];
}

test("each cluster of a stack signs with its own CA, and a choice that is not clear is refused", () => {
  const access = (resources, name) => accessTo(resourcesIn(JSON.stringify({ deployment: { resources } })), name);
  const both = [...cluster("prod"), ...cluster("staging")];
  assert.deepEqual(access(both, "staging"), {
    name: "staging",
    server: "https://staging",
    trusted: "ca",
    issuer: { certificate: "ca", key: "key of staging" },
  });
  assert.equal(access(cluster("prod")).issuer.key, "key of prod");
  assert.throws(() => access(both), /--cluster: prod, staging/);
  assert.throws(() => access(both, "prd"), /did you mean prod/);
  assert.throws(() => access([]), /has no cluster/);
  assert.throws(() => access(cluster("prod", { isUp: false })), /is not up yet/);
});
