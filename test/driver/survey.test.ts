// What the driver refuses, by a host's report.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { judge } from "../../src/driver/survey";
import { lossesOf } from "../../src/driver/survey/pools";
import { keyringLines, keyringsIn } from "../../src/protocol/records";
import { SEEDED } from "../fixtures";
import { anyKeyring } from "../lifecycles";
import { failure, list, liveNode, scriptedHost } from "./scripted-host";

const peer = (state = "active") => ({ name: "cp-2", state, address: "10.0.0.12" });

/** The error's text, or nothing. A `null` for etcd makes it a worker. */
async function refusal({ live = "1.34.3", etcd = "3.6.18", wanted, rules, values, keyrings = "", voters = "", facts }) {
  const report = { "kubernetes-version": btoa(live), "etcd-version": etcd && btoa(etcd), joined: "yes" };
  const { host } = scriptedHost(rules, values, { ...report, keyrings: btoa(keyrings), voters: btoa(voters), ...facts });
  const versions = { controlPlane: live, ...(etcd ? { etcd } : { worker: live }), ...wanted };
  return judge(host, versions).then(
    () => "",
    ({ message }) => message,
  );
}

test("a host that runs nothing of ours is asked nothing more", async () => {
  const { host, asked } = scriptedHost();
  await judge(host, { controlPlane: "1.34.3", etcd: "3.6.18" });
  assert.deepEqual(asked, ["survey"]);
});

test("Kubernetes goes a minor at a time, and back only while a control plane lags", async () => {
  const to = (controlPlane, more) => refusal({ wanted: { controlPlane }, ...more });
  const running = (...versions) => ({
    rules: [[/node-role/, list(...versions.map((version) => liveNode("a", { version })))]],
  });
  assert.equal(await to("1.35.0"), "");
  assert.match(await to("1.36.0"), /^Preflight found problems on cp-1:\n- .* skips a minor/);
  assert.match(await to("1.35.0", { values: { controlPlanes: [peer("paused")] } }), /while a control plane is paused/);
  assert.deepEqual([await to("1.33.4", running("v1.34.3", "v1.33.4")), await to("1.33.4")], ["", ""]);
  assert.match(await to("1.33.4", running("v1.34.3", "v1.34.1")), /can no longer be taken back/);
  assert.match(await to("1.37.0", { live: "1.33.4", etcd: null }), /kubelet runs 1.33, which is too old/);
});

test("etcd's minor follows what its members run", async () => {
  const step = (etcd, to, members, more) => {
    const answer = members ? JSON.stringify({ etcdserver: members[0], etcdcluster: members[1] }) : failure();
    return refusal({
      etcd,
      wanted: { etcd: to },
      rules: [[/^etcd-versions/, answer]],
      values: { controlPlanes: [peer()] },
      ...more,
    });
  };
  assert.equal(await step("3.6.11", "3.7.5", ["3.6.18", "3.6.0"]), "");
  assert.match(await step("3.6.18", "3.7.5", ["3.6.9", "3.6.0"]), /can follow only 3.6.11/);
  assert.match(await step("3.6.18", "3.7.5", null, { values: { controlPlanes: [peer("paused")] } }), /is paused/);
  assert.equal(await step("3.7.5", "3.6.18", ["3.6.18", "3.6.0"]), "");
  assert.match(await step("3.7.5", "3.6.18", ["3.7.5", "3.7.0"]), /cannot go back to 3.6/);
  assert.equal(await step("3.7.5", "3.6.18", ["3.7.5", "3.7.0"], { facts: { "restore-pending": "yes" } }), "");
});

test("a majority of the voters may be removed, and not lost or replaced", async () => {
  const values = { controlPlanes: [{ ...peer(), name: "cp-1" }] };
  const after = (fate) => refusal({ values, voters: `cp-1 stays\ncp-2 ${fate}\ncp-3 removed\n` });
  assert.deepEqual([await after("removed"), await after("stays")], ["", ""]);
  for (const fate of ["lost", "replaced"]) assert.match(await after(fate), /cp-2, cp-3: 2 of 3 control planes/);
});

test("keyrings are read back from a host's lines, and no lines mean the generated key", () => {
  for (const keyring of fc.sample(anyKeyring, SEEDED))
    assert.deepEqual(
      keyringsIn(keyringLines({ "etcd-ca": keyring }).join("\n"), { "etcd-ca": keyring })["etcd-ca"],
      keyring,
    );
  const first = (initial) =>
    keyringsIn("", { encryption: { active: "next", fingerprints: { initial, next: "b" } } }).encryption;
  assert.deepEqual(first("generated-a1"), { active: "initial", fingerprints: { initial: "generated-a1" } });
  assert.notEqual(first("given-a1").fingerprints.initial, "given-a1");
});

test("a key is activated only once the host has it, unless that is a worker which has lost touch", async () => {
  const values = { keyrings: { "kubernetes-ca": { active: "next", fingerprints: { initial: "a", next: "b" } } } };
  const early = { values, keyrings: "pki.kubernetesCa initial a active" };
  assert.equal(await refusal({ values, keyrings: `${early.keyrings}\npki.kubernetesCa next b accepted` }), "");
  for (const etcd of ["3.6.18", null])
    assert.match(await refusal({ ...early, etcd }), /next has yet to reach[^]*import the newest/);
  assert.equal(await refusal({ ...early, etcd: null, rules: [[/^registration/, failure()]] }), "");
});

test("an encryption key stays while it encrypts anything, or etcd does not say", async () => {
  const removal = (answer) =>
    refusal({
      values: { keyrings: { encryption: { active: "next", fingerprints: { next: "b" } } } },
      keyrings: "encryption.keyring initial a accepted\nencryption.keyring next b active",
      rules: [[/^encrypted/, answer]],
    });
  assert.equal(await removal("next /registry/secrets/a/b\n"), "");
  assert.match(
    await removal("initial /registry/secrets/a/c\n"),
    /initial still encrypts objects, such as \/registry\/secrets\/a\/c/,
  );
  assert.match(await removal(failure()), /etcd does not answer/);
});

test("a cluster knows which change would leave a pool's node behind", () => {
  const losses = ({ active = "initial", keys = [active], address = "10.0.0.11", version = "1.34.3" }) =>
    lossesOf(["10.0.0.11", "10.0.0.12", "pki.kubernetesCa/initial/active"], "v1.33.4", version, {
      controlPlanes: [{ address: "" }, { address }],
      keyrings: {
        "kubernetes-ca": { active, fingerprints: Object.fromEntries(keys.map((key) => [key, "1"])) },
        "etcd-ca": { active: "other", fingerprints: { other: "3" } },
      },
    }).join();
  for (const change of [{}, { keys: ["initial", "next"] }, { address: "10.0.0.12" }, { version: "1.36.1" }])
    assert.equal(losses(change), "");
  assert.match(
    losses({ active: "next", keys: ["initial", "next"] }),
    /^has yet to get pki.kubernetesCa.keys.next[^,]*,[^,]*$/,
  );
  assert.match(losses({ active: "next" }), /still uses pki.kubernetesCa.keys.initial/);
  assert.equal(losses({ address: "10.0.0.1" }), "knows none of these control planes");
  assert.match(losses({ version: "1.37.0" }), /^runs v1.33.4, which is too old/);
});

test("a pool's node counts only while it is Ready, and keeps its name from control planes", async () => {
  const marks = { labels: { "kubestrap/owner": "pool.team" }, annotations: { "kubestrap/knows": "10.0.0.99" } };
  const beside = (name, ready) =>
    refusal({
      values: { controlPlanes: [peer()] },
      rules: [[/kubestrap\/owner/, list(liveNode(name, { ready, ...marks }))]],
    });
  assert.match(await beside("t-1", "True"), /A node of the pool team knows none of these control planes/);
  assert.equal(await beside("t-1", "Unknown"), "");
  assert.match(await beside("cp-2", "Unknown"), /cp-2 is a node of the pool team/);
});
