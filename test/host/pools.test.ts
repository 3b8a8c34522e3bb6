import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { run } from "../../lab/shell";
import { PROGRAMS } from "../../src/protocol/host-program";
import { call } from "../../src/renderers/format/shell";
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
