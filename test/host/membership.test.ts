import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { TestHost } from "./test-host";

const CLAIM = "var/lib/kubestrap/claim";
const CREDENTIALS = { "/etc/kubernetes/kubelet/client.crt": "a", "/etc/kubernetes/kubelet/client.key": "b" };
const isBare = (host) => !host.read(CLAIM) && !host.read("etc/kubelet/settings") && host.list("running").length === 0;

for (const fault of ["fail", "kill"]) {
  test(`whichever step of a join ${fault === "kill" ? "is killed" : "fails"}, the next one converges`, async () => {
    let faultAt = 1;
    for (; ; faultAt++) {
      const host = new TestHost();
      await host.succeeds(host.stage());
      const { code } = await host.run("join", { fault, faultAt });
      const step = host.read("steps").split("\n")[faultAt - 1];
      if (!step) break;
      // A failed create is not in Pulumi's state, so no `destroy` would clean up after it.
      if (fault === "fail" && code !== 0) assert.ok(isBare(host), step);
      for (const verb of ["join", "roll"]) await host.succeeds(host.run(verb));
      assert.equal(host.read("running/kubelet"), "one", step);
    }
    assert.ok(faultAt > 20);
  });
}

test("a failed join never dismantles a host that etcd may count on", async () => {
  const host = new TestHost();
  await host.succeeds(host.stage({ fixed: { role: "control-plane" }, files: CREDENTIALS }));
  await host.fails(host.run("join"), /A second cluster is never founded/);
  assert.ok(isBare(host));
  host.write("var/lib/etcd/member/db", "data");
  await host.fails(host.run("join"), /stays claimed/);
  assert.equal(host.read("var/lib/etcd/member/db"), "data");
});

test("a reset leaves a host that another cluster can take", async () => {
  const host = await TestHost.joined();
  host.write("var/lib/kubelet/pki/kubelet-client-current.pem", "old");
  await host.succeeds(host.run("reset"));
  assert.ok(isBare(host));
  assert.deepEqual(host.list("var/lib/kubelet"), []);
  // The cache stays, and so does the record by which the next cluster prunes it.
  assert.deepEqual(host.list("var/lib/kubestrap"), ["bin", "in-use", "in-use.before", "pulled"]);
  await host.succeeds(host.stage({}, { cluster: "c2" }));
});

test("a reset does nothing on a host with another identity", async () => {
  const host = await TestHost.joined();
  for (const other of [{ cluster: "c2" }, { node: "w-2" }, { identity: "w-1 at 10.0.0.9" }])
    await host.succeeds(host.run("reset", other));
  assert.equal(host.read("running/kubelet"), "one");
});

test("a reset deletes nothing while a volume stays mounted", async () => {
  const host = await TestHost.joined();
  const data = "var/lib/kubelet/pods/a/my volume/data";
  host.write(data, "precious");
  host.write(
    "proc/self/mountinfo",
    `1 2 8:1 /srv ${host.path("var/lib/kubelet/pods/a/my\\040volume")} rw - ext4 /dev/sda1 rw\n`,
  );
  host.write("busy", "");
  await host.fails(host.run("reset"), /still mounted: .*my volume/);
  assert.equal(host.read(data), "precious");
  rmSync(host.path("busy"));
  await host.succeeds(host.run("reset"));
  assert.ok(isBare(host));
});

test("a voting member refuses a reset, and any other sets etcd's data aside with its keys", async () => {
  const host = await TestHost.joined({ files: { "/etc/kubernetes/kube-apiserver/encryption.yaml": "keys" } });
  host.write(
    "var/lib/kubestrap/current/plan",
    host.read("var/lib/kubestrap/current/plan").replace("role worker", "role control-plane"),
  );
  host.write("var/lib/etcd/member/db", "data");
  host.write("etcd-answer", "yes");
  host.program = PROGRAMS.controlPlane;
  await host.fails(host.run("reset"), /still a voting member/);
  assert.equal(host.read("running/kubelet"), "one");
  rmSync(host.path("etcd-answer"));
  await host.succeeds(host.run("reset"));
  const retired = `var/lib/kubestrap/retired/${host.list("var/lib/kubestrap/retired")[0]}`;
  assert.deepEqual(
    [host.read(`${retired}/member/db`), host.read(`${retired}/encryption.yaml`), host.list("var/lib/etcd")],
    ["data", "keys", []],
  );
});

test("a worker at what was a control plane's address refuses that one's commands, and lets their deletes pass", async () => {
  const host = await TestHost.joined();
  const before = host.list("var");
  await host.fails(host.run("found"), /not a control plane of the cluster/);
  await host.fails(host.run("pool_objects"), /Upgrade the package in this stack/);
  for (const verb of ["unfound", "teardown", "pool_teardown"]) await host.succeeds(host.run(verb));
  assert.deepEqual(host.list("var"), before);
});
