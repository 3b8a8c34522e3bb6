// Previews decide in TypeScript, and hosts in bash. Each random edit must get the same answer from both.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import fc from "fast-check";
import { run } from "../../lab/shell";
import { PROGRAMS } from "../../src/protocol/host-program";
import { keyringLines } from "../../src/protocol/records";
import { verbData } from "../../src/protocol/verb-data";
import { assign } from "../../src/renderers/format/shell";
import { judgeKeyring } from "../../src/spec/transitions/keyrings";
import { judgeMembership } from "../../src/spec/transitions/membership";
import { judgeEtcd, judgeVersions } from "../../src/spec/transitions/versions";
import { SEEDED } from "../fixtures";
import { anyKeyring, membershipEdit } from "../lifecycles";

const STATE = mkdtempSync(join(tmpdir(), "kubestrap-"));
mkdirSync(join(STATE, "current"));
after(() => rmSync(STATE, { recursive: true }));

const FAKES = `
is_control_plane() { true; }
has_etcd_data() { true; }
has_joined() { true; }
clear_plan
load_plan() { setting[kubernetes_version]=$on_host; }
current_setting() { echo "$on_host"; }
have_all_control_planes() { false; }
etcd_versions_at() { :; }
state=$1
live_keyrings() { echo "$on_host"; }
etcdctl() { if [[ $1 == member ]]; then echo "$on_host"; else echo "$marks_in_etcd"; fi; }`;

async function assertAgreement(check, cases) {
  const scripts = cases.map(({ context, facts }) =>
    [
      ...verbData("stage", { node: "cp-1", ...context }),
      ...Object.entries(facts).map(([name, lines]) => assign(name, lines.join("\n"))),
      `command_data; read_control_planes; if [[ $(${check}) ]]; then echo refused; else echo allowed; fi`,
    ].join("\n"),
  );
  const input = ["set -u", PROGRAMS.controlPlane, FAKES, ...scripts].join("\n");
  const answers = (await run(["bash", "-c", 'eval "$(cat)"', "test", STATE], { input })).trim().split("\n");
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

/** Each change between two of the versions, with another control plane active and paused. */
function versionCases(versions, judge) {
  const edits = versions.flatMap((live) => versions.map((wanted) => [live, wanted]));
  return edits.flatMap(([live, wanted]) =>
    ["active", "paused"].map((state) => ({
      context: { controlPlanes: [{ name: "cp-2", state, address: "10.0.0.12" }] },
      facts: { on_host: [live], next: [wanted] },
      verdict: judge(live, wanted, state === "paused"),
    })),
  );
}

test("control planes refuse the same versions of Kubernetes as a preview", () => {
  const judge = (live, wanted, hasPaused) => judgeVersions({ controlPlane: live }, { controlPlane: wanted }, hasPaused);
  const check = "setting[kubernetes_version]=$next setting[control_plane_version]=$next && check_versions";
  return assertAgreement(check, versionCases(["1.33.4", "1.34.1", "1.34.3", "1.35.0"], judge));
});

test("control planes refuse the same versions of etcd as a preview", () =>
  assertAgreement(
    "setting[etcd_version]=$next && check_etcd_version",
    versionCases(["3.6.4", "3.6.11", "3.7.5"], judgeEtcd),
  ));
