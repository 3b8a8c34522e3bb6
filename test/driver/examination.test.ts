// How checks are waited for, and whose turn it is.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Unmet } from "../../src/driver/api";
import { Turns } from "../../src/driver/gate/canary";
import { whoKeepsTheChange } from "../../src/driver/gate/changed-nodes";
import { examine, Harm, Lasting, MOOT } from "../../src/driver/gate/examination";
import { scriptedHost } from "./scripted-host";

/** Its outcomes in order. The last one stays. */
function check(name, outcomes, more) {
  const own = { name, runs: 0, ...more };
  own.run = async () => {
    const outcome = outcomes[Math.min(own.runs++, outcomes.length - 1)];
    if (typeof outcome === "function") throw new outcome(`${name} fails`);
    return outcome;
  };
  return own;
}

const PASS = undefined;
const outcomeOf = async (checks, terms) => {
  const { passed, failures } = await examine(checks, { seconds: 60, ...terms });
  return [[...passed].sort(), [...failures.keys()]];
};

test("a failure is waited out, and a check waits for the one that it needs", async () => {
  const [first, second] = [check("a", [Unmet, Lasting, PASS]), check("b", [PASS], { needs: "a" })];
  assert.deepEqual([await outcomeOf([first, second]), second.runs], [[["a", "b"], []], 1]);
  assert.deepEqual(await outcomeOf([check("a", [MOOT]), check("b", [Harm], { needs: "a" })]), [[], []]);
  assert.deepEqual(await outcomeOf([check("a", [Unmet])], { seconds: 0 }), [[], ["a"]]);
  await assert.rejects(outcomeOf([check("a", [TypeError])]), TypeError);
});

test("a check with a longer time of its own outlasts the others'", async () => {
  const terms = { seconds: 0, leastSeconds: { dns: 60 } };
  assert.deepEqual(await outcomeOf([check("dns", [Unmet, PASS])], terms), [["dns"], []]);
  assert.deepEqual(await outcomeOf([check("logs", [Unmet, PASS])], terms), [[], ["logs"]]);
});

test("harm ends the wait for another check at once, unless it has been undone", async () => {
  assert.deepEqual(await outcomeOf([check("slow", [Unmet]), check("harm", [PASS, Harm], { isWatched: true })]), [
    [],
    ["harm"],
  ]);
  assert.deepEqual(await outcomeOf([check("harm", [Harm, PASS])], { isUndone: true }), [["harm"], []]);
});

test("a survey waits for nothing that lasts, and goes on", async () => {
  const checks = [check("a", [Lasting, PASS]), check("b", [Unmet, PASS]), check("c", [PASS], { needs: "a" })];
  assert.deepEqual(await outcomeOf(checks, { isSurvey: true }), [["b"], ["a"]]);
});

test("after a soak every check runs again", async () => {
  assert.deepEqual(await outcomeOf([check("a", [PASS, Harm])]), [["a"], []]);
  assert.deepEqual(await outcomeOf([check("a", [PASS, Harm])], { soakSeconds: 0.01 }), [[], ["a"]]);
});

test("a canary goes alone, in its pool and among pools, and its failure halts them all", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "kubestrap-"));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const hasPassed of [true, false]) {
    const run = join(folder, String(hasPassed));
    // No process has this id.
    writeFileSync(`${run}.canary`, String(2 ** 31 - 1));
    const [pool, other] = [new Turns(run), new Turns(run)];
    const canary = await pool.next();
    const waiting = [pool.next(), other.next()].map((turn) =>
      turn.then(
        ({ isCanary }) => isCanary,
        () => "halted",
      ),
    );
    assert.deepEqual([canary.isCanary, await Promise.race([...waiting, sleep(300, "waiting")])], [true, "waiting"]);
    canary.end(hasPassed);
    assert.deepEqual(await Promise.all(waiting), hasPassed ? [false, true] : ["halted", "halted"]);
  }
});

test("after a canary that shows little the next is one too, but not for ever", async () => {
  const [turns, seen] = [new Turns(), []];
  for (let count = 0; count < 4; count++) {
    const turn = await turns.next();
    seen.push(turn.isCanary);
    turn.end(true, false);
  }
  assert.deepEqual(seen, [true, true, true, false]);
});

test("an error names the nodes that have changed since the last whole run", async () => {
  const of = (rows) => whoKeepsTheChange(scriptedHost([[/get nodes/, rows]]).api);
  assert.match(await of("cp-1 2031 2030\nw-1 2030 2030\nw-2  2030\nw-3 2029 2030\n"), /revert it: cp-1\.$/);
  assert.equal(await of("w-1 2030 2030\n"), "No other node has changed.");
});
