import assert from "node:assert/strict";
import { test } from "node:test";
import { judgeCertificates } from "../../src/cli/hosts/certificates";
import { certificate } from "../certificates";

function isDue(path, days, left) {
  const body = certificate("/CN=own", { days }).cert.replace(/-----.*|\n/g, "");
  return judgeCertificates([[path, body]], Date.now() + (days - left) * 86_400_000).dueCertificates.length > 0;
}

test("a certificate is due for a quarter of its life, and a kubelet's own only once it is late", () => {
  const cases = [
    ["a.crt", 3650, 90],
    ["a.crt", 365, 90],
    ["a.crt", 40, 10],
    ["kubelet.pem", 360, 30],
  ];
  for (const [path, days, from] of cases)
    assert.deepEqual([isDue(path, days, from + 1), isDue(path, days, from - 1)], [false, true], `${path} ${days}`);
  assert.equal(judgeCertificates([["a.crt", "junk"]], Date.now()).dueCertificates.length, 1);
});
