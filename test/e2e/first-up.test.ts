import assert from "node:assert/strict";
import * as scenario from "./scenario";

const { assertBare, destroy, etcdOf, lab, step, up } = scenario;
const NAMES = ["cp-1", "cp-2", "w-1"];
const SMALL = ["cp-1", "w-1"];
const ARGS = { rollout: { timeoutSeconds: 180 } };

const whenRunning = (host, verb) =>
  lab
    .host(host)
    .run(
      `timeout 300 sh -c 'until pgrep -fx "[^ ]*bash --norc -c entered.* ${verb}( first)?" >/dev/null; do sleep 0.02; done'`,
    );

scenario.withHosts(NAMES);

step("a first `up` that fails after `stage` leaves nothing for `destroy` to trip on", async () => {
  await up(
    SMALL,
    { etcd: { flags: { "heartbeat-interval": 5000 } }, rollout: { timeoutSeconds: 10 } },
    { fails: /etcd does not start/ },
  );
  assert.match((await scenario.supportBundle()).files["cluster/cp-1/etcd.log"], /heartbeat/);
  await destroy();
  await assertBare(SMALL);
});

step("one that fails after `found` is undone by `destroy`", async () => {
  const host = lab.host("cp-1");
  await host.run(
    "mkdir -p /run/systemd/system/kubelet.service.d && printf '[Unit]\\nRefuseManualStart=yes\\n' >/run/systemd/system/kubelet.service.d/a.conf",
  );
  await up(SMALL, ARGS, { fails: /join failed on cp-1/ });
  await host.run("pgrep -x etcd && rm -r /run/systemd/system/kubelet.service.d");
  await destroy();
  await assertBare(SMALL);
});

step("with Pulumi killed during each command in turn, the next `up` goes on, and one cluster results", async () => {
  await scenario.configure(NAMES, ARGS);
  const ids = new Set();
  // The last two are within `objects` and `roster`.
  const moments = ["cp-1 stage", "cp-1 found", "cp-2 join", "cp-2 roll", "cp-1 ask", "cp-1 remove_nodes"];
  for (const [index, moment] of moments.entries()) {
    await scenario.killedUp(whenRunning(...moment.split(" ")));
    if (index > 1)
      ids.add(/"cluster_id":(\d+)/.exec(await scenario.etcdctl("cp-1", "endpoint status --write-out json"))[1]);
  }
  await up(NAMES, ARGS);
  for (const name of ["cp-1", "cp-2"])
    assert.deepEqual(await etcdOf(name), { id: [...ids].join(), members: ["cp-1", "cp-2"] });
  assert.deepEqual(await scenario.readyNodes(), NAMES);
  await scenario.pulumi(["preview", "--expect-no-changes"]);
});

step("a cluster that has lost its quorum is destroyed by pausing what is left", async () => {
  await lab.host("cp-1").kill();
  await up(NAMES, { nodes: { "cp-1": { state: "lost" }, "cp-2": { state: "paused" } } });
  await destroy();
  await assertBare(["cp-2", "w-1"]);
});
