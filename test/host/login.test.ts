// What passes between a login and the host program.
import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { script as hostScript } from "../../src/protocol/host-program";
import { commandLine, payload } from "../../src/protocol/payload";
import { SEEDED } from "../fixtures";
import { script, TestHost } from "./test-host";

const ENTRY = hostScript("entry.sh");

/** The part that sudo starts, with a systemd-run that only runs its command. */
function asRoot(input) {
  const host = new TestHost();
  host.write("bin/systemd-run", script('shift 3; exec "$@"'));
  chmodSync(host.path("bin/systemd-run"), 0o755);
  const start = `${ENTRY}\nbash --norc -pc "$as_root" kubestrap "$0" 'source <(cat)' kubestrap stage`;
  const env = { PATH: process.env.PATH, https_proxy: "dead" };
  return spawnSync("bash", ["--norc", "-c", start, `${host.path("bin")}:/usr/bin:/bin`], {
    input,
    env,
    encoding: "utf8",
  });
}

test("the program gets none of the login's variables, and nothing that sudo left unread", () => {
  const { stdout, stderr } = asRoot('echo a password\n   \nkubestrap\necho "$1 ${https_proxy-none}"\n');
  assert.deepEqual([stdout, stderr], ["stage none\n", ""]);
});

test("a payload reaches root whole in any locale, and nothing runs of one that was cut", () => {
  const word = "é→".repeat(50_000);
  const whole = payload([`word=${word}`, 'load_program() { :; }; main() { echo "$1 $word"; }'])
    .replace("! -d /run/systemd/system", "-z x")
    .replace("((EUID == 0))", "true")
    .replace("systemd-run --scope --quiet --collect", "");
  const env = { PATH: process.env.PATH, LC_ALL: "C.UTF-8" };
  const printed = (input) => spawnSync("sh", ["-c", commandLine("stage")], { input, env, encoding: "utf8" }).stdout;
  assert.ok(printed(whole) === `stage ${word}\n`);
  assert.equal(printed(whole.replace("head -c ${#payload}", "head -c -2")), "");
});

test("a sudo that swallows the payload fails aloud", () => {
  const { status, stderr } = asRoot("the end of a payload\n");
  assert.equal(status, 1);
  assert.match(stderr, /sudo did not pass on its input/);
});

test("a login's variables put no code into the first shell, and do not make it print the payload", () => {
  const host = new TestHost();
  host.write("script", "echo injected");
  const env = { PATH: process.env.PATH, BASH_ENV: host.path("script"), SHELLOPTS: "xtrace" };
  const input = payload(["secret=hunter2", "start() { echo ran; }"]);
  const { stdout, stderr } = spawnSync("sh", ["-c", commandLine("stage")], { input, env, encoding: "utf8" });
  assert.deepEqual([stdout, stderr], ["ran\n", ""]);
});

test("the program's tools get no variable of whoever runs it by hand", async () => {
  const { stdout } = await new TestHost().execute("try", ["export TAR_OPTIONS=x", "verb_try() { env; }"]);
  assert.match(stdout, /^LC_ALL=C$/m);
  assert.doesNotMatch(stdout, /TAR_OPTIONS|no_proxy|HOME/);
});

test("any bytes come out as UTF-8, and text comes out as it is", () => {
  const filtered = (input) =>
    execFileSync("bash", ["--norc", "-c", `${ENTRY}\nonly_utf8`], { input, env: { LC_ALL: "C" } });
  assert.ok(isUtf8(filtered(Buffer.concat(fc.sample(fc.uint8Array({ min: 0x70, size: "medium" }), SEEDED)))));
  const text = fc.sample(fc.string({ unit: "binary" }), SEEDED).join("\n");
  assert.equal(filtered(text).toString(), text);
  assert.equal(filtered(Buffer.from("é😀").subarray(0, 5)).toString(), "é");
});
