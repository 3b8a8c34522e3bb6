import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { hostNames, nodesFor } from "../../lab/stack";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";
import { assertNoFailures, startTraffic } from "./traffic";

const { configz, cordonedNodes, kubestrap, lab, stack, step, up } = scenario;
const NAMES = hostNames(3, 2);

let turn = 0;

/** A new change of two services on one host, with a drain. The host is in the middle of it once the first is live. */
function nextChange(name, kubelet = {}) {
  const value = 200 + ++turn;
  const settings = {
    containerd: { config: { plugins: { "io.containerd.cri.v1.runtime": { max_container_log_line_size: value } } } },
    kubelet: merge({ config: { maxPods: value } }, kubelet),
  };
  const host = lab.host(name);
  const counts = `grep -c ' = ${value}$' /etc/containerd/config.toml; grep -c '^maxPods: ${value}$' /var/lib/kubelet/config.yaml; true`;
  return {
    args: { rollout: { drain: "always" }, nodes: { [name]: settings } },
    midway: () =>
      host.run(`timeout 180 sh -c "until grep -q ' = ${value}$' /etc/containerd/config.toml; do sleep 0.05; done"`),
    async assertUndone() {
      await eventually("the roll to end", 90, () =>
        host.run("test ! -e /var/lib/kubestrap/journal && flock -n /run/kubestrap.lock true"),
      );
      assert.equal(await host.run(counts), "0\n0\n");
      const reports = JSON.parse((await kubestrap(["drift", "--stack", lab.name, "--json"])).stdout);
      assert.deepEqual(
        reports.flatMap(({ error, differences }) => error ?? differences),
        [],
      );
    },
    async assertConverges(args = this.args) {
      await up(NAMES, args);
      await scenario.waitForNodes(NAMES);
      assert.equal((await configz(name)).maxPods, args === this.args ? value : 110);
      assert.deepEqual([await cordonedNodes(), (await kubestrap(["drift", "--stack", lab.name])).code], [[], 0]);
    },
  };
}

const cutSsh = (name) => lab.run(["ss", "--kill", "dst", lab.host(name).address, "dport", "=", "22"]);

scenario.withHosts(NAMES);

step("a cluster comes up, and takes steady writes and requests", async () => {
  await up(NAMES);
  await startTraffic();
});

step("with Pulumi killed, the host goes back alone, and the reverted program converges", async () => {
  const change = nextChange("cp-2");
  await stack.configure(merge({ nodes: nodesFor(lab, NAMES) }, change.args));
  await scenario.killedUp(change.midway());
  await change.assertUndone();
  await change.assertConverges({});
  await assertNoFailures();
});

step("with SSH cut, the host goes back alone, and the next `up` converges", async () => {
  const change = nextChange("w-2");
  await Promise.all([
    change.midway().then(() => cutSsh("w-2")),
    up(NAMES, change.args, { fails: /w-2 failed:\s[^]*The connection was lost/ }),
  ]);
  await change.assertUndone();
  await change.assertConverges();
  await assertNoFailures();
});

step("a host that loses power boots on its old files, and the next `up` converges and lifts its cordon", async () => {
  const change = nextChange("w-2");
  const cutPower = async () => {
    await change.midway();
    await lab.host("w-2").kill();
    await lab.host("w-2").start();
    // The provider sends no keepalives, so it learns of the dead connection only when something is sent on it.
    await cutSsh("w-2");
  };
  await Promise.all([cutPower(), up(NAMES, change.args, { fails: /w-2 failed:\s[^]*The connection was lost/ })]);
  await change.assertUndone();
  assert.deepEqual(await cordonedNodes(), ["w-2"]);
  await change.assertConverges();
  await assertNoFailures();
});

step("a host whose disk fills still rolls back, takes no change while it is full, and then converges", async () => {
  const host = lab.host("w-2");
  await host.run(`set -e; mkdir /small; mount -t tmpfs -o size=2m tmpfs /small
    for path in /etc/containerd /var/lib/kubestrap; do cp -a $path /small/; mount --bind /small/\${path##*/} $path; done`);
  const bad = nextChange("w-2", scenario.CRASHING_KUBELET);
  const fill = () => host.attempt("cat /dev/zero >/small/filler");
  await Promise.all([
    bad.midway().then(fill),
    up(NAMES, bad.args, { fails: /w-2 is back on its previous files, and healthy/ }),
  ]);
  await bad.assertUndone();
  const good = nextChange("w-2");
  await fill();
  await up(NAMES, good.args, { fails: /No space left on device[^]*Nothing that runs was changed/ });
  await good.assertUndone();
  await host.run("rm /small/filler");
  await good.assertConverges();
  await assertNoFailures();
});
