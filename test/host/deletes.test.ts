// A host is given back only by a delete that means it, and nothing of its users' goes with it.
import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { TestHost } from "./test-host";

const isClaimed = (host) => Boolean(host.read("var/lib/kubestrap/claim"));
const ON_ROSTER = '{"metadata":{"annotations":{"kubestrap/generation":"a"}}}';

async function claimsAfterResets(host, ...nonces) {
  const found = [];
  for (const nonce of nonces) {
    await host.succeeds(host.run("reset", { nonce }));
    found.push(isClaimed(host));
  }
  return found;
}

test("each replaced `join` has one delete that does nothing, with no API to ask", async () => {
  const host = await TestHost.joined();
  const first = host.nonce;
  for (let turn = 0; turn < 2; turn++) await host.succeeds(host.run("join first"));
  await host.succeeds(host.stage());
  await host.succeeds(host.run("join first"));
  assert.deepEqual(await claimsAfterResets(host, first, first, first, host.nonce), [true, true, true, false]);
});

test("a `join` that Pulumi never recorded, or only updated, keeps no delete from its work", async () => {
  const host = new TestHost();
  await host.succeeds(host.stage());
  const recorded = host.nonce;
  for (const verb of ["join first", "join first", "roll"]) await host.succeeds(host.run(verb));
  await host.succeeds(host.stage());
  await host.succeeds(host.run("join"));
  assert.deepEqual(await claimsAfterResets(host, recorded), [false]);
});

test("a node that the roster still has refuses its reset, and lets an outdated one pass", async () => {
  const host = await TestHost.joined();
  const first = host.nonce;
  host.write("own-node", ON_ROSTER);
  await host.fails(host.run("reset"), /w-1 is still in the cluster, and was left alone[^]*set `repair`/);
  await host.succeeds(host.stage());
  await host.succeeds(host.run("join"));
  assert.deepEqual(await claimsAfterResets(host, first), [true]);
  rmSync(host.path("own-node"));
  assert.deepEqual(await claimsAfterResets(host, host.nonce), [false]);
});

test("a reset does nothing on a layout that it does not know", async () => {
  const host = await TestHost.joined();
  host.write("var/lib/kubestrap/claim", host.read("var/lib/kubestrap/claim").replace("layout=1", "layout=2"));
  assert.deepEqual(await claimsAfterResets(host, host.nonce), [true]);
});

test("a replaced HostService's removal does nothing, once", async () => {
  const host = await TestHost.service();
  await host.succeeds(host.runService("stage_unit first"));
  for (const expected of ["one", undefined]) {
    await host.succeeds(host.runService("remove_unit"));
    assert.equal(host.read("etc/web.conf"), expected);
  }
});

const mountAt = (host, path) =>
  host.write("proc/self/mountinfo", `1 2 8:1 /srv ${host.path(path)} rw - ext4 /dev/sda1 rw\n`);

/** Moves a folder to /data, and leaves a link. */
function relocate(host, folder) {
  host.write("data/placeholder", "");
  host.move(folder, "data/moved");
  symlinkSync(host.path("data/moved"), host.path(folder));
}

for (const [folder, volume] of [
  ["var/lib/kubelet", "pods/a/volume"],
  ["var/lib", "kubelet/pods/a/volume"],
  ["var", "lib/kubelet/pods/a/volume"],
]) {
  test(`a reset sees a mount behind a link at /${folder}`, async () => {
    const host = await TestHost.joined();
    relocate(host, folder);
    host.write(`data/moved/${volume}/rows`, "precious");
    mountAt(host, `data/moved/${volume}`);
    host.write("busy", "");
    await host.fails(host.run("reset"), /still mounted: .*data\/moved/);
    assert.equal(host.read(`data/moved/${volume}/rows`), "precious");
  });
}

test("a reset deletes nothing through a link but the kubelet's key", async () => {
  const host = await TestHost.joined();
  relocate(host, "var/lib/kubelet");
  for (const file of ["data/moved/theirs", "srv/logs/theirs", "srv/plugin/theirs"]) host.write(file, "precious");
  host.write("var/log/containers/a.log", "");
  symlinkSync(host.path("srv/logs"), host.path("var/log/pods"));
  symlinkSync(host.path("srv/plugin"), host.path("var/log/containers/plugin"));
  assert.match(
    (await host.run("reset")).output,
    /var\/lib\/kubelet is a link, so what pods left in \S+data\/moved stays/,
  );
  assert.deepEqual(
    [host.list("data/moved"), host.list("srv"), host.list("var/log/containers"), isClaimed(host)],
    [["pki", "theirs"], ["logs", "logs/theirs", "plugin", "plugin/theirs"], [], false],
  );
});

test("pruning follows no link, and a HostService's removal enters no mount", async () => {
  const host = await TestHost.joined();
  host.write("srv/tools/theirs", "precious");
  symlinkSync(host.path("srv/tools"), host.path("opt/kubestrap/downloads/tools"));
  await host.succeeds(host.run("roll"));
  assert.equal(host.read("srv/tools/theirs"), "precious");

  const other = await TestHost.service();
  other.write("var/lib/kubestrap-web/data/rows", "precious");
  mountAt(other, "var/lib/kubestrap-web/data");
  await other.succeeds(other.runService("remove_unit"));
  assert.deepEqual(
    [other.read("var/lib/kubestrap-web/data/rows"), other.read("etc/web.conf")],
    ["precious", undefined],
  );
});

test("etcd's data is not moved from under a mount", async () => {
  const host = await TestHost.joined();
  host.write("var/lib/etcd/member/wal/0.wal", "data");
  mountAt(host, "var/lib/etcd/member/wal");
  await host.fails(host.run("reset"), /cannot be set aside while these are mounted/);
  assert.equal(host.read("var/lib/etcd/member/wal/0.wal"), "data");
});

test("a teardown outlasts a slow answer of etcd and of the API, as nothing would run it again", async () => {
  const host = await TestHost.joined();
  host.program = PROGRAMS.controlPlane;
  host.target.timeout = 60;
  host.extra = `second_time() { [[ -e $root/$1.asked ]] && : >"$root/$1.done" || { : >"$root/$1.asked"; false; }; }
    etcdctl() { second_time etcd; }
    kubectl() { second_time api; }`;
  await host.succeeds(host.run("teardown"));
  assert.deepEqual([host.read("etcd.done"), host.read("api.done")], ["", ""]);
});

test("a reset ends a pod that containerd starts after the kubelet has gone", async () => {
  const host = await TestHost.joined();
  await host.succeeds(host.run("reset"));
  assert.match(host.read("steps"), /KILL containerd\n[^]*KILL kubepods.slice\n/);
});
