import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { judgeKeyring, nearExpiry } from "../../src/spec/transitions/keyrings";
import { judgeMembership } from "../../src/spec/transitions/membership";
import { SEEDED } from "../fixtures";
import { anyKeyring, FIRST_KEYRING, membershipEdit } from "../lifecycles";

const isAllowed = ({ refusals }) => refusals.length === 0;
const mayChange = (live, wanted, lost = []) => isAllowed(judgeMembership(live, wanted, lost));
const holds = (...property) => fc.assert(fc.property(...property), SEEDED);

test("an edit that is allowed keeps half of the control planes on their hosts, or only removes some", () =>
  holds(membershipEdit, ({ live, wanted, lost }) => {
    fc.pre(mayChange(live, wanted, lost));
    const kept = Object.entries(live.controlPlanes).filter(([name, { address, instance }]) => {
      const next = wanted.controlPlanes[name];
      return next?.address === address && (!instance || next.instance === instance);
    });
    const isCut =
      kept.length === Object.keys(wanted.controlPlanes).length && !lost.some((name) => name in live.controlPlanes);
    assert.ok(isCut || kept.length * 2 >= Object.keys(live.controlPlanes).length);
  }));

test("any set of hosts can be reached by adding them and then removing the rest, or by a new restore", () =>
  holds(membershipEdit, ({ live, wanted, lost }) => {
    const renamed = Object.entries(wanted.controlPlanes).map(([name, host]) => [`new-${name}`, host]);
    const end = { controlPlanes: Object.fromEntries(renamed) };
    const both = { controlPlanes: { ...live.controlPlanes, ...end.controlPlanes } };
    assert.ok(mayChange(live, both) && mayChange(both, end));
    assert.ok(mayChange(live, { ...wanted, restore: "a" }, lost));
    assert.equal(
      mayChange({ ...live, restore: "a" }, { ...wanted, restore: "a" }, lost),
      mayChange(live, wanted, lost),
    );
  }));

test("a host that is unknown in a preview lets nothing pass that would be refused", () =>
  holds(membershipEdit, fc.nat(), ({ live, wanted, lost }, pick) => {
    const names = Object.keys(wanted.controlPlanes);
    const previewed = { controlPlanes: { ...wanted.controlPlanes, [names[pick % names.length]]: {} } };
    assert.ok(mayChange(live, wanted, lost) || !mayChange(live, previewed, lost));
  }));

test("one edited VM image is refused, and one VM that stays while its address is unknown is not", () => {
  const on = (host) => ({ controlPlanes: Object.fromEntries(["a", "b", "c"].map((name) => [name, host(name)])) });
  const live = on((name) => ({ address: name, instance: name }));
  const [refusal] = judgeMembership(
    live,
    on(() => ({})),
    [],
  ).refusals;
  assert.match(refusal, /^a, b, c: 3 of 3 control planes would be replaced.*unknown counts as new/);
  assert.ok(
    mayChange(
      live,
      on((name) => ({ instance: name })),
    ),
  );
});

test("whatever is edited, and wherever each run fails, every host accepts every host's active key", () => {
  let activations = 0;
  const runs = fc.array(fc.tuple(anyKeyring, fc.subarray([0, 1, 2])), { minLength: 60, maxLength: 60 });
  holds(runs, (edits) => {
    const hosts = Array(3).fill(FIRST_KEYRING);
    for (const [wanted, failed] of edits) {
      if (!hosts.every((live) => isAllowed(judgeKeyring("etcd-ca", live, wanted, [])))) continue;
      if (wanted.active !== hosts[0].active) activations++;
      for (const index of hosts.keys()) if (!failed.includes(index)) hosts[index] = wanted;
      for (const { active, fingerprints } of hosts)
        for (const peer of hosts) assert.equal(peer.fingerprints[active], fingerprints[active]);
    }
  });
  assert.ok(activations > 100, `only ${activations} activations`);
});

test("the three steps of a rotation pass in order, and activation waits for paused nodes", () => {
  const keyring = (active, ...names) => ({
    active,
    fingerprints: Object.fromEntries(names.map((name) => [name, name])),
  });
  const steps = [keyring("a", "a"), keyring("a", "a", "b"), keyring("b", "a", "b"), keyring("b", "b")];
  const passing = (paused) =>
    steps.map((live) =>
      steps.flatMap((wanted, to) => (isAllowed(judgeKeyring("encryption", live, wanted, paused)) ? [to] : [])).join(""),
    );
  assert.deepEqual(passing([]), ["01", "012", "123", "23"]);
  assert.deepEqual(passing(["w-1"]), ["01", "01", "23", "23"]);
});

test("an expiry is told of only within its window", () => {
  const on = (today) => nearExpiry("2030-02-01T00:00:00Z", 10, Date.parse(today));
  assert.deepEqual(["2030-01-21", "2030-01-22", "2030-02-02"].map(on), [
    undefined,
    "expires on 2030-02-01",
    "expired on 2030-02-01",
  ]);
});
