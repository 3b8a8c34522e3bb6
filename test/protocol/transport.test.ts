import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { bootstrapToken, clusterId, encryptionKey, fingerprintKey } from "../../src/components/pki/derived-secrets";
import { parseFacts } from "../../src/protocol/host-report";
import { commandLine, payload } from "../../src/protocol/payload";
import { fingerprint } from "../../src/renderers/format/hashes";
import { certificate } from "../certificates";

test("a payload that is cut off anywhere runs nothing and shows nothing of itself", () => {
  const whole = payload(["secret='hunter2'", "echo ran", 'start() { echo "$1"; }']);
  const run = (input) => spawnSync("sh", ["-c", commandLine("stage")], { input, encoding: "utf8" });
  assert.equal(run(whole).stdout, "ran\nstage\n");
  for (let length = whole.length - 2; length > 0; length -= length > whole.length - 70 ? 1 : 97) {
    const { stdout, stderr, status } = run(whole.slice(0, length));
    assert.deepEqual([stdout, status === 0, stderr.includes("hunter")], ["", false, false], `cut at ${length}`);
  }
});

test("facts are found among whatever a login prints", () => {
  const stdout = "Welcome! nonce=wrong\nno newline here>kubestrap-fact:nonce=2026-1\nkubestrap-fact:etcd-data=yes\nbye";
  const { nonce, hasEtcdData, needsCertificate } = parseFacts(stdout, "w-1", "");
  assert.deepEqual([nonce, hasEtcdData, needsCertificate], ["2026-1", true, true]);
});

test("a kubelet's certificate must name its node, verify, and be in date at the time of the report", () => {
  const [issuer, stranger] = [certificate("/CN=kubernetes"), certificate("/CN=kubernetes")];
  const reported = certificate("/O=system:nodes/CN=system:node:w-1", { issuer }).cert.replace(/-----.*-----|\n/g, "");
  const needs = ({ text = reported, node = "w-1", bundle = stranger.cert + issuer.cert, hoursOn = 0 }) => {
    const time = Math.round(Date.now() / 1000) + hoursOn * 3600;
    return parseFacts(`kubestrap-fact:time=${time}\nkubestrap-fact:kubelet-certificate=${text}`, node, bundle)
      .needsCertificate;
  };
  assert.equal(needs({}), false);
  const faults = [{ node: "w-11" }, { bundle: stranger.cert }, { hoursOn: 25 }, { text: "unreadable" }];
  assert.deepEqual(faults.map(needs), [true, true, true, true]);
});

test("derived values never change, since hosts and stored Secrets depend on them", () => {
  const values = [
    clusterId("seed"),
    bootstrapToken("seed", "w-1 at 10.0.0.21"),
    encryptionKey("seed"),
    fingerprint(fingerprintKey("seed"), "a"),
  ];
  assert.deepEqual(values, [
    "8b2d740a019caac0a38ba707",
    "025wlr.e6xkbgiow75gy4st",
    "jmtg8Tt8dy4ksMfRhfEuQFsfPt9337J1EoeyEkMNrT4=",
    "192ffda9cfa3ab32",
  ]);
});

test("each node has a well-formed token of its own", () => {
  const tokens = Array.from({ length: 500 }, (_, index) => bootstrapToken("seed", `w-${index}`));
  assert.equal(new Set(tokens.map((token) => token.slice(0, 6))).size, 500);
  for (const token of tokens) assert.match(token, /^[a-z0-9]{6}\.[a-z0-9]{16}$/);
});
