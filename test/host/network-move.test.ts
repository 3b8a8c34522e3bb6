import assert from "node:assert/strict";
import { test } from "node:test";
import { TestHost } from "./test-host";

const [OURS, THEIRS, PODMAN] = ["10-containerd-net.conflist", "05-theirs.conflist", "87-podman.conflist"];
const FAKES = "needs_drain() { false; }; follow_pod_mtu() { :; }; follow_pod_range() { :; }";

const on = (isFlannel, kubelet = "one") => ({
  kubelet,
  files: isFlannel ? { "/etc/containerd/cni.template": '{"name":"kubestrap","range":"{{.PodCIDR}}"}' } : {},
  args: { networkMigration: "connected", network: { flannel: { enabled: isFlannel } } },
});

const networksOf = (host) => host.list("etc/cni/net.d");
const labelOf = (host) => [...host.read("patches").matchAll(/pod-network":"(\w+)/g)].at(-1)[1];

async function onTheirs(kubelet) {
  const host = await TestHost.joined(on(false), FAKES);
  host.write(`etc/cni/net.d/${THEIRS}`, '{"name":"theirs"}');
  host.write(`etc/cni/net.d/${PODMAN}`, '{"name":"podman"}');
  for (const name of ["theirs", "podman"]) host.write(`var/lib/cni/networks/${name}/10.0.0.2`, "");
  await host.succeeds(host.stage(on(true, kubelet)));
  return host;
}

test("a move to flannel clears the network that pods were on, and no other program's", async () => {
  const host = await onTheirs();
  await host.succeeds(host.run("roll"));
  assert.deepEqual(
    [networksOf(host), host.list("var/lib/cni/networks"), labelOf(host)],
    [[OURS, PODMAN], ["podman", "podman/10.0.0.2"], "flannel"],
  );
  assert.match(host.read(`etc/cni/net.d/${OURS}`), /10.244.1.0\/24/);
});

test("a move that fails brings back the files, the label and the kubelet", async () => {
  const host = await onTheirs("bad");
  await host.fails(host.run("roll"), /back on its previous files, and healthy/);
  assert.deepEqual([networksOf(host), labelOf(host), host.read("running/kubelet")], [[THEIRS, PODMAN], "other", "one"]);
});

test("whichever step of a move loses power, the host boots on one whole network, and the next roll moves it", async () => {
  const outcomes = new Set();
  for (let faultAt = 1; ; faultAt++) {
    const host = await onTheirs();
    await host.run("roll", { fault: "kill", faultAt });
    const step = host.read("steps").split("\n")[faultAt - 1];
    if (!step) break;
    await host.succeeds(host.run("recover"));
    const first = host.read("etc/containerd/cni.template") ? OURS : THEIRS;
    outcomes.add(first);
    assert.deepEqual(networksOf(host), [first, PODMAN], step);
    await host.succeeds(host.execute("recover", ["verb_recover() { systemctl start kubelet; }"]));
    await host.succeeds(host.run("roll"));
    assert.deepEqual(networksOf(host), [OURS, PODMAN], step);
  }
  assert.equal(outcomes.size, 2);
});

test("a move needs consent", async () => {
  const host = await TestHost.joined(on(false), FAKES);
  await host.fails(
    host.stage({ ...on(true), args: {} }),
    /network.flannel.enabled is false on this host.*set networkMigration/,
  );
});
