import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, statSync } from "node:fs";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { SKIPPABLE_CHECKS } from "../../src/spec/parse/skip-checks";
import { worker } from "../fixtures";
import { ARCHITECTURE, script, served, sha256, TestHost, urlOf } from "./test-host";

test("staging changes nothing live, keeps its files from other users, and reports no certificate", async () => {
  const host = new TestHost();
  const { stdout } = await host.stage({ kubelet: "it's $(secret)\n\n" });
  assert.match(stdout, /^kubestrap-fact:nonce=[\w-]+\nkubestrap-fact:unclaimed=yes\nkubestrap-fact:time=\d+\n$/);
  assert.deepEqual([host.list("etc"), host.started()], [["hosts", "resolv.conf"], []]);
  assert.equal(
    host.read(`var/lib/kubestrap/generations/${host.nonce}/files/etc/kubelet/settings`),
    "it's $(secret)\n\n",
  );
  assert.equal(statSync(host.path("var/lib/kubestrap/generations")).mode & 0o777, 0o700);
});

test("preflight reports all problems at once, and writes nothing", async () => {
  const host = new TestHost();
  rmSync(host.path("sys/fs/cgroup/cgroup.controllers"));
  host.write("listening", "LISTEN 0 4096 *:10250 *:*");
  host.write("etc/containerd/settings", "someone else's");
  const output = await host.fails(
    host.stage({}, { address: "10.0.2.15", issuedAt: Math.round(Date.now() / 1000) + 3600 }),
    /Preflight/,
  );
  for (const expected of [
    /cgroup v1/,
    /No interface has the address 10.0.2.15/,
    /clock is at least 3\d+ s behind/,
    /Port 10250/,
    /left \/etc\/containerd\/settings/,
  ]) {
    assert.match(output, expected);
  }
  assert.deepEqual(host.list("var"), ["lib", "lib/kubelet"]);
});

test("a check that skipChecks names is left out, and only those that it may name are offered", async () => {
  const host = new TestHost();
  rmSync(host.path("sys/fs/cgroup/cgroup.controllers"));
  host.write("listening", "LISTEN 0 4096 *:10250 *:*");
  host.write("etc/containerd/settings", "someone else's");
  await host.fails(host.stage(), /name it in skipChecks: cgroups, ports\.\n/);
  rmSync(host.path("etc/containerd/settings"));
  await host.fails(host.stage({}, { skippedChecks: ["cgroups"] }), /problems on w-1:\n- Port 10250.*\nIf a check/);
  await host.succeeds(host.stage({}, { skippedChecks: ["cgroups", "ports"] }));
  const offered = PROGRAMS.controlPlane.match(/(?<=[\s(])\w+(?=\\\? )/g);
  assert.deepEqual(
    offered.map((name) => name.replace("_", "-")).sort(),
    SKIPPABLE_CHECKS.slice(0, SKIPPABLE_CHECKS.indexOf("node-pressure")),
  );
});

test("a host of another cluster, name, address or layout is refused before anything is written", async () => {
  const host = await TestHost.joined();
  const before = host.list("var");
  await host.fails(host.stage({}, { cluster: "c2" }), /node w-1 of another cluster/);
  await host.fails(host.stage({}, { node: "w-2" }), /This host is node w-1\. Correct nodes\.w-2\.address/);
  await host.fails(host.stage({}, { identity: "w-1 at 10.0.0.22" }), /joined as w-1 at 10.0.0.21/);
  host.write("var/lib/kubestrap/claim", host.read("var/lib/kubestrap/claim").replace("layout=1", "layout=2"));
  await host.fails(host.stage(), /Upgrade the kubestrap package/);
  assert.deepEqual(host.list("var"), before);
});

test("what another cluster only staged is no claim", async () => {
  const host = new TestHost();
  await host.succeeds(host.stage({}, { cluster: "c2" }));
  await host.succeeds(host.stage());
  await host.succeeds(host.run("join"));
  assert.equal(host.list("var/lib/kubestrap/generations").filter((path) => !path.includes("/")).length, 1);
});

test("a setting that cannot change is checked against what the host runs", async () => {
  const host = await TestHost.joined();
  await host.fails(
    host.stage({ fixed: { "network.podCidrs": "10.1.0.0/16" } }),
    /network.podCidrs is 10.244.0.0\/16 on this host/,
  );
});

test("a download with the wrong digest is discarded, and never runs", async () => {
  const host = new TestHost();
  served["/tampered"] = script(`touch ${host.path("ran")}`);
  await host.fails(
    host.stage({ source: { url: await urlOf("/tampered") } }),
    new RegExp(`digest ${sha256(served["/tampered"])}, not`),
  );
  assert.deepEqual([host.read("ran"), host.list("opt/kubestrap/downloads")], [undefined, [".runs"]]);
});

test("a download that is missing, or cannot run, names the option to set", async () => {
  const host = new TestHost();
  await host.fails(
    host.stage({ source: { url: await urlOf("/absent") } }),
    /set artifacts.mirror or artifacts.binaries.runc.url/,
  );
  served["/broken"] = script("echo undefined symbol; exit 127");
  await host.fails(
    host.stage({ source: { url: await urlOf("/broken"), sha256: sha256(served["/broken"]) } }),
    /does not run here: undefined symbol/,
  );
});

const digest = sha256(served["/runc"]);
const CHECKSUM_FILES = {
  "a bare digest with no line end": digest,
  "a list of several files": `${sha256("a")}  runc.other\n${digest} *./runc\r\n`,
  "a signed list": `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n${sha256("a")}  other-runc\n${digest}  runc\n-----BEGIN PGP SIGNATURE-----\n`,
};

for (const [kind, content] of Object.entries(CHECKSUM_FILES)) {
  test(`a digest is read from ${kind}, once`, async () => {
    const host = new TestHost();
    const source = { sha256: undefined, checksumsUrl: await urlOf("/sums") };
    served["/sums"] = content;
    await host.succeeds(host.stage({ source }));
    delete served["/sums"];
    await host.succeeds(host.stage({ source }));
    assert.equal(host.read(`opt/kubestrap/downloads/runc-${digest}/runc`), served["/runc"]);
  });
}

test("an archive is unpacked without its top folder", async () => {
  const host = new TestHost();
  host.write("release/top/runc", script("true"));
  execFileSync("chmod", ["+x", host.path("release/top/runc")]);
  served["/archive"] = execFileSync("tar", ["-czC", host.path("release"), "top"]);
  await host.succeeds(
    host.stage({ strip: 1, source: { url: await urlOf("/archive"), sha256: sha256(served["/archive"]) } }),
  );
  await host.succeeds(host.run("join"));
  assert.equal(host.read("var/lib/kubestrap/bin/runc"), script("true"));
});

test("programs go to the second directory where the first cannot be written, or to the one that is given", async () => {
  const host = new TestHost();
  host.write("opt", "not a directory");
  await host.succeeds(host.stage());
  assert.ok(host.read(`home/kubernetes/bin/kubestrap/downloads/runc-${digest}/runc`));
  await host.fails(host.stage({ args: { host: { binDir: "/opt/other" } } }), /from \/opt\/other\.\nSet host.binDir/);
});

test("a user's tool is verified, and linked under its name from within an archive", async () => {
  const host = new TestHost();
  host.write("release/bin/socat1", script("true"));
  served["/socat.tar.gz"] = execFileSync("tar", ["-czC", host.path("release"), "bin"]);
  const url = await urlOf("/socat.tar.gz");
  const stage = (member, content = served["/socat.tar.gz"]) =>
    host.stage({
      args: { host: { binaries: { socat: { url, member, sha256: { [ARCHITECTURE]: sha256(content) } } } } },
    });
  await host.fails(stage("bin/socat1", "other"), /was discarded[^]*set host.binaries.socat.sha256/);
  await host.fails(stage("socat"), /has no socat. Correct host.binaries.socat/);
  await host.succeeds(stage("bin/socat1"));
  await host.succeeds(host.run("join"));
  assert.equal(host.read("var/lib/kubestrap/bin/socat"), script("true"));
});

test("preflight checks users' settings against the host", async () => {
  const host = new TestHost();
  host.write("etc/resolv.conf", "nameserver 127.0.0.53\n");
  rmSync(host.path("etc/hosts"));
  const files = { "/usr": { content: "" }, "/etc/a": { content: "", owner: "no-such-user" } };
  const kubelet = { image: "example.com/kubelet:1", extraMounts: [{ source: "/mnt/disks" }] };
  const args = { ...worker({ secondaryAddress: "fd00::21" }), kubelet, host: { files, sysctls: { "vm.nonesuch": 1 } } };
  await host.fails(
    host.stage({ args }),
    /address fd00::21.*\n.*hosts is missing.*\n.*on the host's loopback.*\n.*no user no-such-user.*\n.*\/usr is a directory.*\n.*no parameter vm.nonesuch.*\n.*\/mnt\/disks is missing/,
  );
});
