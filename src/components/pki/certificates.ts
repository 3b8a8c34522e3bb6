import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { CA_VALIDITY_DAYS, type Leaf, subjectNames } from "../../renderers/certificates";
import type { Lifetime } from "../../spec/parse/pki";
import { irreplaceable, REMAKEABLE } from "../engine/irreplaceable";
import { orIfMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";
import { untraced } from "../engine/untraced";

export interface Pair {
  certificate: pulumi.Output<string>;
  key: pulumi.Output<string>;
  expiresAt: pulumi.Output<string>;
}

/** Options for a key, or a CA's certificate, that hosts know the cluster by. */
export function lasting(name: string, parent: pulumi.Resource): pulumi.CustomResourceOptions {
  return {
    parent,
    hooks: irreplaceable(name, "lose a key that the hosts run on. A rotation gives a keyring a new one"),
  };
}

// The provider's default curve is one that Go's TLS does not use.
function ellipticKey(name: string, options: pulumi.CustomResourceOptions): pulumi.Output<string> {
  const key = untraced(() => new tls.PrivateKey(name, { algorithm: "ECDSA", ecdsaCurve: "P256" }, options));
  return orIfMocked(key.privateKeyPem);
}

export function lastingKey(name: string, parent: pulumi.Resource): pulumi.Output<string> {
  return ellipticKey(name, lasting(name, parent));
}

function pairOf(key: Pair["key"], { certPem, validityEndTime }: tls.SelfSignedCert | tls.LocallySignedCert): Pair {
  return { key, certificate: orIfMocked(certPem), expiresAt: orIfMocked(validityEndTime, "2100-01-01T00:00:00Z") };
}

/** A CA never renews by itself: a new one would drag every leaf with it, and be trusted by no host. */
export function rootAuthority(name: string, commonName: string, parent: pulumi.Resource): Pair {
  const key = lastingKey(name, parent);
  const args = {
    privateKeyPem: key,
    subject: { commonName },
    isCaCertificate: true,
    allowedUses: ["cert_signing", "digital_signature"],
    validityPeriodHours: CA_VALIDITY_DAYS * 24,
  };
  return pairOf(
    key,
    untraced(() => new tls.SelfSignedCert(name, args, lasting(name, parent))),
  );
}

/**
 * The provider cannot plan a certificate without this number. So it is never unknown, and depends on no resource: under
 * `deleteBeforeReplace`, the engine would ask with an unknown in its place.
 */
function alwaysKnown(hours: pulumi.Output<number>): pulumi.Output<number> {
  const number = peek(hours).then(({ known, isSecret }) =>
    isSecret ? pulumi.secret(known?.value ?? 0) : (known?.value ?? 0),
  );
  return pulumi.output(number) as pulumi.Output<number>;
}

export interface Terms {
  issuer: Pick<Pair, "certificate" | "key">;
  lifetime: pulumi.Output<Lifetime>;
  hosts?: pulumi.Output<string[]>;
}

export function issue(
  name: string,
  leaf: Leaf,
  { issuer, lifetime, hosts }: Terms,
  parent: pulumi.Resource,
  more?: pulumi.CustomResourceOptions,
): Pair {
  const options = { parent, ...REMAKEABLE, ...more };
  const key = ellipticKey(name, options);
  const names = hosts?.apply(subjectNames);
  const subject = { commonName: leaf.commonName, organization: leaf.organization };
  const request = untraced(
    () =>
      new tls.CertRequest(
        name,
        { privateKeyPem: key, subject, dnsNames: names?.dnsNames, ipAddresses: names?.ipAddresses },
        options,
      ),
  );
  const args = {
    certRequestPem: orIfMocked(request.certRequestPem),
    caCertPem: issuer.certificate,
    caPrivateKeyPem: issuer.key,
    allowedUses: ["digital_signature", ...leaf.usages],
    validityPeriodHours: lifetime.apply(({ validityDays }) => validityDays * 24),
    earlyRenewalHours: alwaysKnown(lifetime.apply(({ renewBeforeDays }) => renewBeforeDays * 24)),
  };
  return pairOf(
    key,
    untraced(() => new tls.LocallySignedCert(name, args, options)),
  );
}

export function firstExpiry(pairs: Pair[]): pulumi.Output<string> {
  return pulumi
    .all(pairs.map(({ expiresAt }) => expiresAt))
    .apply((times) => new Date(Math.min(...times.map(Date.parse))).toISOString());
}

/** A time so many days ahead, which moves on at any `up` past half of them. Pulumi has no clock but a certificate's. */
export function deadline(
  name: string,
  key: Pair["key"],
  days: pulumi.Output<number>,
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const args = {
    privateKeyPem: key,
    subject: { commonName: "deadline" },
    allowedUses: [],
    validityPeriodHours: days.apply((count) => count * 24),
    earlyRenewalHours: alwaysKnown(days.apply((count) => count * 12)),
  };
  return firstExpiry([
    pairOf(
      key,
      untraced(() => new tls.SelfSignedCert(name, args, { parent, ...REMAKEABLE })),
    ),
  ]);
}
