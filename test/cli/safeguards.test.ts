import assert from "node:assert/strict";
import { test } from "node:test";
import { UNKNOWN } from "../../src/protocol/changes";
import { weakeningsOf } from "../../src/cli/plan/safeguards";

const rollout = (settings) => ({ rollout: settings });
const inPool = (settings) => ({ pools: { gpu: rollout(settings) } });
const weakened = (before, after) => weakeningsOf(before, after).map(({ argument }) => argument);

test("a safeguard is weakened one way, and not the other", () => {
  const cases = [
    [{}, rollout({ drain: "never" }), "rollout.drain"],
    [rollout({ drain: "always" }), {}, "rollout.drain"],
    [{}, rollout({ maxUnavailable: "50%" }), "rollout.maxUnavailable"],
    [rollout({ maxUnavailable: "1" }), {}, "rollout.maxUnavailable"],
    [rollout({ maxUnavailable: "9" }), rollout({ maxUnavailable: "10" }), "rollout.maxUnavailable"],
    [{}, rollout({ deleteEmptyDirData: true }), "rollout.deleteEmptyDirData"],
    [{}, inPool({ deleteUnmanagedPods: true }), "pools.gpu.rollout.deleteUnmanagedPods"],
    [
      { ...rollout({ drain: "never" }), ...inPool({ drain: "auto" }) },
      rollout({ drain: "never" }),
      "pools.gpu.rollout.drain",
    ],
    [{ skipChecks: ["clock"] }, { skipChecks: ["firewall", "clock"] }, "skipChecks"],
    [{}, rollout({ soakSeconds: 5 }), "rollout.soakSeconds"],
    [rollout({ readyWorkloads: ["ds/a"] }), {}, "rollout.readyWorkloads"],
    [rollout({ checkScript: "true" }), {}, "rollout.checkScript"],
    [{ adoption: "trial" }, { adoption: "commit" }, "adoption"],
    [{}, { networkMigration: "disconnected" }, "networkMigration"],
    [{}, { etcd: { backup: { enabled: false } } }, "etcd.backup.enabled"],
    [{}, { etcd: { restore: { force: true } } }, "etcd.restore.force"],
  ];
  for (const [before, after, argument] of cases)
    assert.deepEqual([weakened(before, after), weakened(after, before), weakened(after, after)], [[argument], [], []]);
});

test("`retainHosts` counts both ways, a default that is spelt out does not, and what is unknown does", () => {
  assert.deepEqual(
    [weakened({}, { retainHosts: true }), weakened({ retainHosts: true }, {})],
    [["retainHosts"], ["retainHosts"]],
  );
  assert.deepEqual(
    weakened({}, { retainHosts: false, skipChecks: [], ...rollout({ drain: "auto", maxUnavailable: "10%" }) }),
    [],
  );
  assert.deepEqual(weakened({}, { skipChecks: UNKNOWN }), ["skipChecks"]);
  assert.equal(weakened({}, { rollout: UNKNOWN }).length, 5);
});
