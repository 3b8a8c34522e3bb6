import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import {
  CA_COMMON_NAMES,
  CA_VALIDITY_DAYS,
  type Leaf,
  LEAF_VALIDITY_DAYS,
  RENEW_BEFORE_DAYS,
  subjectNames,
} from "../renderers/certificates";
import type { CaName, Keyring } from "../spec/keyring";
import { untraced } from "./untraced";

export interface Pair {
  certificate: pulumi.Output<string>;
  key: pulumi.Output<string>;
  expiresAt: pulumi.Output<string>;
}

export interface Authority {
  issuer: Pair;
  /** Every accepted certificate. */
  bundle: pulumi.Output<string>;
}

// The provider's default curve is one that Go's TLS does not use.
export function ellipticKey(name: string, parent: pulumi.Resource): tls.PrivateKey {
  return untraced(() => new tls.PrivateKey(name, { algorithm: "ECDSA", ecdsaCurve: "P256" }, { parent }));
}

/** A CA never renews by itself: a new one would drag every leaf with it, and be trusted by no host. */
export function authority(prefix: string, ca: CaName, keyring: Keyring, parent: pulumi.Resource): Authority {
  const pairs = keyring.keys.map((keyName): Pair => {
    const name = `${prefix}/${ca}/${keyName}`;
    const key = ellipticKey(name, parent).privateKeyPem;
    const args = {
      privateKeyPem: key,
      subject: { commonName: CA_COMMON_NAMES[ca] },
      isCaCertificate: true,
      allowedUses: ["cert_signing", "digital_signature"],
      validityPeriodHours: CA_VALIDITY_DAYS * 24,
    };
    const { certPem, validityEndTime } = untraced(() => new tls.SelfSignedCert(name, args, { parent }));
    return { key, certificate: certPem, expiresAt: validityEndTime };
  });
  return {
    issuer: pairs[keyring.keys.indexOf(keyring.active)]!,
    bundle: pulumi.concat(...pairs.map(({ certificate }) => certificate)),
  };
}

export function issue(
  name: string,
  leaf: Leaf,
  issuer: Pair,
  parent: pulumi.Resource,
  hosts?: pulumi.Output<string[]>,
): Pair {
  const key = ellipticKey(name, parent).privateKeyPem;
  const names = hosts?.apply(subjectNames);
  const subject = { commonName: leaf.commonName, organization: leaf.organization };
  const request = untraced(
    () =>
      new tls.CertRequest(
        name,
        { privateKeyPem: key, subject, dnsNames: names?.dnsNames, ipAddresses: names?.ipAddresses },
        { parent },
      ),
  );
  const args = {
    certRequestPem: request.certRequestPem,
    caCertPem: issuer.certificate,
    caPrivateKeyPem: issuer.key,
    allowedUses: ["digital_signature", ...leaf.usages],
    validityPeriodHours: LEAF_VALIDITY_DAYS * 24,
    earlyRenewalHours: RENEW_BEFORE_DAYS * 24,
  };
  const { certPem, validityEndTime } = untraced(() => new tls.LocallySignedCert(name, args, { parent }));
  return { key, certificate: certPem, expiresAt: validityEndTime };
}
