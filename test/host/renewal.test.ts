import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { aged, certificate, IS_CA } from "../certificates";
import { TestHost } from "./test-host";

const root = certificate("/CN=Root", { extension: IS_CA, days: 900 });
const ca = certificate("/CN=Own", { issuer: root, extension: IS_CA, days: 900 });
const [PATH, CURRENT] = ["etc/own.crt", "var/lib/kubestrap/current"];

const FAKES = `
  load() {
    clear_plan && generation=$state/current
    plan_setting issuer /issuer && plan_service own pod own '' nothing
    for name in crt key; do plan_file /etc/own.$name 600 ${process.getuid()} ''; done
  }
  verb_renew() { load && renew_own_certificates; }
  verb_judge() { load && may_renew_for w-1 "$root/${PATH}"; }
  verb_keep() { load && generation=$root/next && keep_renewed; }`;

async function hostWith(
  days,
  {
    issuer = ca,
    subject = "/O=system:nodes/CN=system:node:w-1",
    extension = "subjectAltName=DNS:w-1,IP:10.0.0.21,IP:fd00::21",
  } = {},
) {
  const host = Object.assign(new TestHost(), { program: PROGRAMS.controlPlane, extra: FAKES });
  const text = (await aged(certificate(subject, { issuer, extension }).cert, issuer, days)) + ca.cert;
  for (const path of [PATH, `${CURRENT}/files/${PATH}`]) host.write(path, text);
  host.write("issuer.crt", ca.cert);
  host.write("issuer.key", ca.key);
  return [host, text];
}

test("one that is due or expired gets as long again, with its key, names and chain", async () => {
  for (const days of [60, -30]) {
    const [host, text] = await hostWith(days);
    await host.succeeds(host.execute("renew"));
    const [old, next] = [text, host.read(PATH)].map((pem) => new X509Certificate(pem));
    assert.equal(Math.round((Date.parse(next.validTo) - Date.now()) / 86_400_000), 365);
    assert.deepEqual([next.subject, next.subjectAltName], [old.subject, old.subjectAltName]);
    assert.ok(next.publicKey.equals(old.publicKey) && next.verify(new X509Certificate(ca.cert).publicKey));
    assert.ok(host.read(PATH).endsWith(ca.cert) && !next.ca);
    assert.equal(host.read(`${CURRENT}/files/${PATH}`), host.read(PATH));
  }
});

test("it keeps its usages", async () => {
  const [host] = await hostWith(1, { extension: "extendedKeyUsage=clientAuth" });
  await host.succeeds(host.execute("renew"));
  assert.deepEqual(new X509Certificate(host.read(PATH)).keyUsage, ["1.3.6.1.5.5.7.3.2"]);
});

test("one with time left, or of another CA, stays", async () => {
  for (const [host, text] of [await hostWith(62), await hostWith(10, { issuer: root })]) {
    await host.succeeds(host.execute("renew"));
    assert.equal(host.read(PATH), text);
  }
});

test("a stack that brings the old one again leaves the renewed, and any other replaces it", async () => {
  const [host, text] = await hostWith(10);
  await host.succeeds(host.execute("renew"));
  for (const [staged, expected] of [
    ["newer", "newer"],
    [text, host.read(PATH)],
  ]) {
    host.write(`next/files/${PATH}`, staged);
    await host.succeeds(host.execute("keep"));
    assert.equal(host.read(`next/files/${PATH}`), expected);
  }
  assert.equal(host.read(`next/issued/${PATH}`), text);
});

test("a worker gets only its own serving certificate renewed, and only while that holds", async () => {
  const isGranted = async (...terms) => (await (await hostWith(...terms))[0].execute("judge")).code === 0;
  assert.ok(await isGranted(10));
  const others = [
    ...[[-1], [100], [10, { issuer: root }], [10, { extension: "extendedKeyUsage=clientAuth" }]],
    ...["/CN=system:node:w-10", "/CN=kube-apiserver", "/CN=x,CN=system:node:w-1"].map((subject) => [10, { subject }]),
  ];
  for (const terms of others) assert.ok(!(await isGranted(...terms)), JSON.stringify(terms));
});
