import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { TestHost } from "./test-host";

const CERTIFICATE = "var/lib/kubelet/pki/kubelet-client-current.pem";
const prepare = (host, cpu = "a", memory = "a") =>
  host.execute("prepare_kubelet /etc/kubelet/settings", [
    `CPU_MANAGER_SETTINGS=${cpu} MEMORY_MANAGER_SETTINGS=${memory}`,
  ]);

test("the kubelet waits for a machine ID, containerd and its files", async () => {
  const host = await TestHost.joined();
  host.write("etc/machine-id", "uninitialized\n");
  await host.fails(prepare(host), /waits for the host to have a machine ID/);
  host.write("etc/machine-id", `${"a".repeat(32)}\n`);
  await host.succeeds(prepare(host));
  host.write("containerd-is-down", "");
  await host.fails(prepare(host), /waits for containerd/);
  rmSync(host.path("etc/kubelet/settings"));
  await host.fails(prepare(host), /waits for \/etc\/kubelet\/settings/);
});

test("a manager's state is cleared when its own settings change, and only then", async () => {
  const host = await TestHost.joined();
  host.write("etc/machine-id", "a".repeat(32));
  await host.succeeds(prepare(host));
  const kept = async (...settings) => {
    const managers = ["cpu", "memory"];
    for (const name of managers) host.write(`var/lib/kubelet/${name}_manager_state`, "saved");
    await host.succeeds(prepare(host, ...settings));
    return managers.filter((name) => host.read(`var/lib/kubelet/${name}_manager_state`));
  };
  assert.deepEqual(
    [await kept("a", "a"), await kept("b", "a"), await kept("b", "b")],
    [["cpu", "memory"], ["memory"], ["cpu"]],
  );
});

test("a node's record of its configuration is tried again on conflict, until the deadline", async () => {
  const host = await TestHost.joined();
  host.write("patches", "");
  host.write("conflicts", "2");
  await host.succeeds(host.run("roll", { timeout: 30 }));
  const patches = host.read("patches").trim().split("\n");
  assert.equal(patches.length, 3);
  const { annotations, labels } = JSON.parse(patches[2]).metadata;
  assert.equal(annotations["kubestrap/kubelet-config"], "kubelet-config-default-1.34");
  assert.match(annotations["kubestrap/incarnation"], /^\d+ 10\.0\.0\.21 /);
  assert.deepEqual(Object.keys(labels), ["kubestrap/pod-network"]);
  host.write("conflicts", "1000");
  await host.fails(host.run("roll"), /could not record its configuration on its Node within 1 s: error: 409/);
});

test("an unusable certificate is discarded, unless the kubelet has renewed it since it was reported", async () => {
  const host = await TestHost.joined();
  const { stdout } = await host.stage();
  assert.match(stdout, /kubelet-certificate=Zmlyc3Q=\n$/);
  host.started();
  await host.succeeds(host.run("join", { unusable: "ZWFybGllcg==" }));
  assert.deepEqual([Boolean(host.read(CERTIFICATE)), host.started()], [true, []]);
  await host.succeeds(host.run("join", { unusable: "Zmlyc3Q=" }));
  const again = /systemctl stop kubelet\nrm .*kubelet-client-current\.pem[^]*systemctl start .*kubelet\n/;
  assert.match(host.read("steps"), again);
  await host.succeeds(host.run("roll"));
  assert.deepEqual([Boolean(host.read(CERTIFICATE)), host.read("var/lib/kubestrap/starting")], [true, undefined]);
});
