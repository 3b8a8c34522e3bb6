import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { run } from "../../lab/shell";
import { PROGRAMS } from "../../src/protocol/host-program";
import { assign, call } from "../../src/renderers/format/shell";
import { addressIn, boundsOf, contains, nodeAddress } from "../../src/spec/addresses";
import { Place } from "../../src/spec/parse/combinators";
import { SEEDED } from "../fixtures";

async function linesOf(statements) {
  const input = [PROGRAMS.controlPlane, "set -uo pipefail", "LC_ALL=C", ...statements].join("\n");
  return (await run(["bash", "-c", 'eval "$(cat)"', "test"], { input })).split("\n").slice(0, -1);
}

test("the approver finds an address in a range exactly when it is there", async () => {
  const group = fc.constantFrom("0", "0", "1", "ff", "fd00");
  const ipv6 = fc
    .array(group, { minLength: 7, maxLength: 7 })
    .map((groups) => nodeAddress(`fd00:${groups.join(":")}`, new Place()));
  const ipv4 = fc
    .array(fc.constantFrom(1, 9, 127, 200), { minLength: 3, maxLength: 3 })
    .map((bytes) => `10.${bytes.join(".")}`);
  const any = fc.oneof(ipv4, ipv6);
  const cases = fc.sample(fc.tuple(any, any, fc.integer({ min: 8, max: 32 })), SEEDED).map(([address, base, bits]) => {
    const length = base.includes(":") ? bits * 2 : bits;
    return [address, `${addressIn(`${base}/${length}`, 0)}/${length}`];
  });
  const answers = await linesOf(
    cases.map(
      ([address, range]) =>
        `is_within "$(address_in_hex ${address})" ${boundsOf(range).join("-")} && echo true || echo false`,
    ),
  );
  assert.deepEqual(
    answers,
    cases.map(([address, range]) => String(contains(range, address))),
  );
  assert.ok(answers.includes("true"));
});

test("the approver reads only a request for the node's own name and for addresses", async () => {
  const make = "openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null".split(" ");
  const read = async (names, { node = "a.1", more = [] } = {}) => {
    const pem = await run([
      ...make,
      "-subj",
      `/O=system:nodes/CN=system:node:${node}`,
      "-addext",
      `subjectAltName=${names}`,
      ...more,
    ]);
    return (await linesOf([`${call("requested_addresses", "a.1", pem)} || echo refused`]))[0].trim();
  };
  assert.equal(await read("DNS:a.1,IP:10.0.0.5,IP:fd00::5"), "10.0.0.5 FD00:0:0:0:0:0:0:5");
  for (const names of [
    "DNS:a-1,IP:10.0.0.5",
    "DNS:*.1,IP:10.0.0.5",
    "DNS:a.1,IP:10.0.0.5,DNS:api",
    "IP:10.0.0.5,URI:a:b",
  ])
    assert.equal(await read(names), "refused", names);
  assert.equal(await read("IP:10.0.0.5", { node: "other" }), "refused");
  assert.equal(await read("IP:10.0.0.5", { more: ["-addext", "basicConstraints=CA:TRUE"] }), "refused");
});

test("a cluster knows which change would leave a pool's node behind", async () => {
  const losses = ({ keys = ["initial 1 active"], address = "10.0.0.11", version = "1.34.3" }) =>
    linesOf([
      `declare -A wanted_address=([lost]='' [cp]=${address}) setting=([kubernetes_version]=${version})`,
      assign("keyrings", [...keys.map((key) => `pki.kubernetesCa ${key}`), "pki.etcdCa other 3 active"].join("\n")),
      "list_losses 10.0.0.11,10.0.0.12,pki.kubernetesCa/initial/active v1.33.4",
    ]);
  for (const change of [
    {},
    { keys: ["initial 1 active", "next 2 accepted"] },
    { address: "10.0.0.12" },
    { version: "1.36.1" },
  ])
    assert.deepEqual(await losses(change), []);
  assert.match(
    (await losses({ keys: ["initial 1 accepted", "next 2 active"] })).join(),
    /^has yet to get pki.kubernetesCa.keys.next/,
  );
  assert.match((await losses({ keys: ["next 2 active"] })).join(), /still uses pki.kubernetesCa.keys.initial/);
  assert.deepEqual(await losses({ address: "10.0.0.1" }), ["knows none of these control planes"]);
  assert.match((await losses({ version: "1.37.0" })).join(), /^runs v1.33.4, which is too old/);
});
