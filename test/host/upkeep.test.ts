import assert from "node:assert/strict";
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { test } from "node:test";
import { attempt, run } from "../../lab/shell";
import { reportPayload } from "../../src/cli/hosts/report";
import { ENTRY, PROGRAMS } from "../../src/protocol/host-program";
import { factsIn } from "../../src/protocol/host-report";
import { commandLine, shortPayload } from "../../src/protocol/payload";
import { SERVING_FILES } from "../../src/protocol/serving-pair";
import { assign } from "../../src/renderers/format/shell";
import { script, served, sha256, TestHost, urlOf } from "./test-host";

async function release(number) {
  const content = (served[`/runc-${number}`] = script(`echo ${number}`));
  return { url: await urlOf(`/runc-${number}`), sha256: sha256(content) };
}

test("a host keeps the downloads that it runs and the set before them, through other changes and failed ones", async () => {
  const [first, second, third, failed] = await Promise.all([1, 2, 3, 4].map(release));
  const host = await TestHost.joined({ source: first });
  const change = async (options) => {
    await host.succeeds(host.stage(options));
    await host.succeeds(host.run("roll"));
  };
  const assertKept = (...sources) =>
    assert.deepEqual(
      readdirSync(host.path("opt/kubestrap/downloads"))
        .filter((name) => name.startsWith("runc-"))
        .sort(),
      sources.map((source) => `runc-${source.sha256}`).sort(),
    );
  await change({ source: second });
  await change({ source: second, kubelet: "two" });
  assertKept(first, second);
  await host.succeeds(host.stage({ source: failed, kubelet: "bad" }));
  await host.fails(host.run("roll"), /back on its previous files/);
  assert.equal(host.read("var/lib/kubestrap/bin/runc"), script("echo 2"));
  await change({ source: third });
  assertKept(second, third);
});

test("a report names each kind of drift, shows no content, and changes nothing", async () => {
  const host = await TestHost.joined({ files: { "/etc/gone": "x", "/etc/opened": "y" } });
  host.program = PROGRAMS.report;
  const drift = async () => {
    const { stdout } = await host.run("report drift");
    const rows = Buffer.from(factsIn(stdout).get("report"), "base64").toString().trim().split("\n");
    return rows.filter((row) => !row.startsWith("generation")).sort();
  };
  assert.deepEqual(await drift(), []);
  host.write("etc/kubelet/settings", "hunter2");
  rmSync(host.path("etc/gone"));
  chmodSync(host.path("etc/opened"), 0o666);
  host.write("proc/sys/net/ipv4/ip_forward", "0\n");
  assert.deepEqual(await drift(), [
    "drift\tcontent\t/etc/kubelet/settings",
    "drift\tmissing\t/etc/gone",
    "drift\tpermissions\t/etc/opened",
    "drift\tvalue\tnet.ipv4.ip_forward",
  ]);
  assert.deepEqual([host.read("etc/kubelet/settings"), host.read("steps")], ["hunter2", ""]);
});

test("a report runs the program that it brings, and not the host's copy", async () => {
  const host = await TestHost.joined();
  const input = `entered=yes ${assign("root", host.root)}\n${reportPayload(host.target)}`;
  assert.match(await run(["sh", "-c", commandLine("report drift")], { input }), /^kubestrap-fact:report=/);
});

test("a worker's short reset runs the entry that `stage` left, and fails only if a claimed host lacks that", async () => {
  const host = await TestHost.joined();
  const state = host.path("var/lib/kubestrap");
  const reset = () => attempt(["sh", "-c", commandLine("reset")], { input: shortPayload([], state) });
  assert.equal(host.read("var/lib/kubestrap/entry"), `${ENTRY}\n`);
  host.write("var/lib/kubestrap/entry", 'start() { echo "ran $1"; return 3; }');
  await host.fails(reset(), /^ran reset\n$/);
  rmSync(`${state}/entry`);
  await host.fails(reset(), /cannot read \S+\/entry. Set `repair`/);
  rmSync(state, { recursive: true });
  assert.deepEqual(await reset().then(({ code, output }) => [code, output]), [0, ""]);
});

test("a worker reports its serving certificate, and keeps the pair when told to", async () => {
  const [certificate, key] = Object.values(SERVING_FILES);
  const files = (text) => ({ files: { [certificate]: `certificate ${text}`, [key]: `key ${text}` } });
  const host = new TestHost();
  host.program = PROGRAMS.driver;
  const reported = async () => factsIn((await host.run("survey")).stdout).get("serving-certificate");
  assert.equal(await reported(), undefined);
  await host.succeeds(host.stage(files("one")));
  for (const verb of ["join", "roll"]) await host.succeeds(host.run(verb));
  assert.equal(await reported(), btoa("certificate one"));
  await host.succeeds(host.stage(files("two"), { keptFiles: [certificate, key] }));
  await host.succeeds(host.run("roll"));
  assert.deepEqual([host.read(certificate), host.read(key)], ["certificate one", "key one"]);
});

for (const [title, taken, kept] of [
  ["the oldest snapshots go", "4", ["3", "4"]],
  ["a snapshot that was taken after the clock was set back stays", "1", ["1", "4"]],
])
  test(title, async () => {
    const host = Object.assign(new TestHost(), { program: PROGRAMS.controlPlane });
    for (const name of "1234") host.write(`snapshots/${name}`, "");
    host.extra = `verb_trim() { keep_newest 2 "$root/snapshots/${taken}" "$root"/snapshots/*; }`;
    await host.succeeds(host.run("trim"));
    assert.deepEqual(host.list("snapshots"), kept);
  });
