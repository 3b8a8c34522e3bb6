// The host program is part of its generation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SHIM } from "../../src/protocol/host-program";
import { shortHash } from "../../src/renderers/format/hashes";
import { TestHost } from "./test-host";

/** A release whose verbs say which it is. As the real one does, its kubelet starts through the shim. */
const release = (name, prepare = "true") => `
verb_which() { echo ${name}; }
verb_reset() { echo ${name}; }
verb_prepare_kubelet() { load_plan "$own_generation"; ${prepare}; }
eval "plain_$(declare -f systemctl)"
systemctl() {
  plain_systemctl "$@" || return
  [[ $* != 'restart kubelet' ]] || root=$root bash "$state/program" prepare_kubelet || echo bad >"$root/running/kubelet"
}
take_lock() { true; }`;

async function staged(prepare, settings) {
  const host = await TestHost.joined({}, release("old"));
  host.extra = release("new", prepare);
  await host.succeeds(host.stage({ kubelet: "two", settings }));
  return host;
}

const answer = async (pending) => (await pending).stdout.trim();

test("a staged program runs its own commands and the deletes, and what is live keeps the old one", async () => {
  const host = await staged();
  const data = host.dataFor("roll");
  const asked = [host.throughShim("which"), host.throughShim("which", data), host.throughShim("reset")];
  assert.deepEqual(await Promise.all(asked.map(answer)), ["old", "new", "new"]);
  await host.succeeds(host.throughShim("roll", data));
  assert.equal(await answer(host.throughShim("which")), "new");
});

for (const [when, clock] of [
  ["in the same second", "2030-01-01"],
  ["after the clock was set back", "2029-01-01"],
])
  test(`the deletes run the program that was staged last, ${when}`, async () => {
    const at = (time, random) => `\ndate() { command date -d ${time} "$@"; }; unset RANDOM; RANDOM=${random}`;
    const host = await TestHost.joined({}, release("old") + at("2030-01-01", 9));
    host.extra = release("new") + at(clock, 1);
    await host.succeeds(host.stage({ kubelet: "two" }));
    assert.equal(await answer(host.throughShim("reset")), "new");
  });

test("a program that reads a new setting has it, from the kubelet's first start", async () => {
  const host = await staged('echo "${setting[added]}" >"$root/seen"', { added: "here" });
  await host.succeeds(host.throughShim("roll", host.dataFor("roll")));
  assert.equal(host.read("seen"), "here\n");
});

test("a program that fails the kubelet is rolled back with its files", async () => {
  const host = await staged('echo "${setting[absent]}"');
  await host.fails(host.throughShim("roll", host.dataFor("roll")), /back on its previous files, and healthy/);
  assert.deepEqual([await answer(host.throughShim("which")), host.read("running/kubelet")], ["old", "one"]);
});

test("the shim never changes, as `stage` replaces it on every host at once", () => {
  assert.equal(shortHash(SHIM), "849b35d515e2746a");
});
