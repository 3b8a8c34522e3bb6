// Previews decide in TypeScript, and hosts in bash. Each random edit must get the same answer from both.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { run } from "../../lab/shell";
import { PROGRAMS } from "../../src/protocol/host-program";
import { keyringLines, rollData } from "../../src/protocol/verb-data";
import { assign } from "../../src/renderers/format/shell";
import { judgeKeyring } from "../../src/spec/transitions/keyrings";
import { judgeMembership } from "../../src/spec/transitions/membership";
import { SEEDED } from "../fixtures";
import { anyKeyring, membershipEdit } from "../lifecycles";

const FAKES = `
is_control_plane() { true; }
has_etcd_data() { true; }
has_joined() { true; }
live_keyrings() { echo "$on_host"; }
etcdctl() { if [[ $1 == member ]]; then echo "$on_host"; else echo "$marks_in_etcd"; fi; }`;

async function assertAgreement(check, cases) {
  const scripts = cases.map(({ context, facts }) =>
    [
      ...rollData({ node: "cp-1" }, "", {}, context),
      ...Object.entries(facts).map(([name, lines]) => assign(name, lines.join("\n"))),
      `command_data; read_control_planes; if [[ $(${check}) ]]; then echo refused; else echo allowed; fi`,
    ].join("\n"),
  );
  const input = ["set -u", PROGRAMS.controlPlane, FAKES, ...scripts].join("\n");
  const answers = (await run(["bash", "-c", 'eval "$(cat)"', "test"], { input })).trim().split("\n");
  assert.deepEqual(new Set(answers), new Set(["allowed", "refused"]));
  for (const [index, { verdict, ...edit }] of cases.entries())
    assert.equal(answers[index], verdict.refusals.length > 0 ? "refused" : "allowed", JSON.stringify(edit));
}

test("hosts refuse the same changes of members as a preview", () => {
  const cases = fc.sample(membershipEdit, SEEDED).map(({ live, wanted, lost }) => {
    const members = Object.entries(live.controlPlanes);
    const controlPlanes = [
      ...Object.entries(wanted.controlPlanes).map(([name, host]) => ({ name, state: "active", ...host })),
      ...lost.map((name) => ({ name, state: "lost", address: "" })),
    ];
    const facts = {
      on_host: members.map(([name, { address }], id) => `${id}, started, ${name}, https://${address}:2380, url, false`),
      marks_in_etcd: members.map(
        ([name, host]) => `/kubestrap/members/https://${host.address}:2380\n${name} ${host.instance}`,
      ),
    };
    return { context: { controlPlanes }, facts, verdict: judgeMembership(live, wanted, lost) };
  });
  return assertAgreement("check_members", cases);
});

test("hosts refuse the same changes of keys as a preview", () => {
  const cases = fc
    .sample(fc.tuple(anyKeyring, anyKeyring, fc.subarray(["w-1"])), SEEDED)
    .map(([live, wanted, paused]) => ({
      context: { keyrings: { "etcd-ca": wanted }, paused },
      facts: { on_host: keyringLines({ "etcd-ca": live }) },
      verdict: judgeKeyring("etcd-ca", live, wanted, paused),
    }));
  return assertAgreement("check_keyrings", cases);
});
