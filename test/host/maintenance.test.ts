import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { factsIn, textOf } from "../../src/protocol/host-report";
import { TestHost } from "./test-host";

async function joined() {
  const host = Object.assign(await TestHost.joined(), { program: PROGRAMS.driver });
  host.write("proc/stat", `btime ${Math.floor(Date.now() / 1000) - 100}\n`);
  const maintain = (maintenanceScript, maintenanceReboot = "never", more = {}) => {
    const values = { maintenanceId: "a", maintenanceScript, maintenanceReboot, maintenanceTimeout: 20, ...more };
    return host.execute("maintain", host.dataFor("maintain", { ...values, drain: "never", heldChecks: ["dns"] }));
  };
  const ask = async (...question) =>
    textOf(factsIn((await host.execute("ask", host.dataFor("ask", { question }))).stdout), "stdout").trim();
  return { host, maintain, ask };
}

test("a script that has succeeded never runs again, and one that has failed does", async () => {
  const { host, maintain, ask } = await joined();
  const note = `echo "$NODE" >>'${host.path("ran")}'`;
  assert.equal(await ask("maintenance", "a"), "none");
  await host.fails(maintain(`${note}; echo abcdef.0123456789abcdef; false; ${note}`), /exited with 1[^]*\[token\]/);
  assert.equal(await ask("maintenance", "a"), "begun dns");
  for (let turn = 0; turn < 2; turn++) await host.succeeds(maintain(note));
  assert.deepEqual([host.read("ran"), await ask("maintenance", "a")], ["w-1\nw-1\n", "ran dns"]);
});

test("a script that outlasts its time is ended, and a daemon that it starts holds nothing up", async () => {
  const { host, maintain } = await joined();
  await host.fails(maintain("sleep 30", "never", { maintenanceTimeout: 1 }), /did not end within/);
  await host.succeeds(maintain(`sleep 30 & echo $! >'${host.path("daemon")}'`));
  await host.succeeds(maintain("true"));
  process.kill(Number(host.read("daemon")));
});

for (const [reboot, sign, isDue] of [
  ["never", "run/reboot-required", false],
  ["if-required", "nothing", false],
  ["if-required", "run/reboot-required", true],
  ["if-required", "boot/vmlinuz-9", true],
  ["always", "nothing", true],
]) {
  test(`reboot ${reboot}, with ${sign}`, async () => {
    const { host, maintain, ask } = await joined();
    host.write(sign, "");
    await host.succeeds(maintain("true", reboot));
    await ask("reboot");
    assert.equal(/^reboot$/m.test(host.read("steps")), isDue);
    assert.equal(await ask("maintenance", "a"), isDue ? "rebooting dns" : "ran dns");
    rmSync(host.path("run/kubestrap-reboot-due"), { force: true });
    assert.equal(await ask("maintenance", "a"), "ran dns");
  });
}
