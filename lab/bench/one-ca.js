/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
// The least that a program with a certificate can be.
const tls = require("@pulumi/tls");

const { privateKeyPem } = new tls.PrivateKey("ca", { algorithm: "ECDSA", ecdsaCurve: "P256" });
new tls.SelfSignedCert("ca", {
  privateKeyPem,
  subject: { commonName: "ca" },
  isCaCertificate: true,
  allowedUses: [],
  validityPeriodHours: 24,
});
