// A cluster that takes no writes is repaired by an edit.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import * as scenario from "./scenario";

const { kubectl, lab, step } = scenario;
const NAMES = ["cp-1", "cp-2", "cp-3"];

const edit = scenario.editor(NAMES);
const quota = (mebibytes) => ({ etcd: { flags: { "quota-backend-bytes": mebibytes << 20 } } });
const status = () => scenario.kubestrap(["status", "--stack", lab.name]);
const write = (name) => kubectl("create", "configmap", name);

const WEBHOOK = JSON.stringify({
  ...{
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: "none" },
  },
  webhooks: [
    {
      ...{ name: "none.example.com", admissionReviewVersions: ["v1"], sideEffects: "None", failurePolicy: "Fail" },
      clientConfig: { service: { namespace: "default", name: "absent" } },
      rules: [{ apiGroups: ["", "apps"], apiVersions: ["*"], operations: ["*"], resources: ["*"] }],
    },
  ],
});

scenario.withHosts(NAMES);

step("a revert takes out a webhook that refuses every write, though the `up` that made it never ended", async () => {
  const args = { scheduleOnControlPlanes: true, ...quota(16) };
  await edit(args);
  // `roster` waits for its kind.
  const undefinedKind = "{ apiVersion: example.com/v1, kind: Absent, metadata: { name: a } }";
  await scenario.configure(NAMES, { ...args, manifests: { webhook: WEBHOOK, undefinedKind } });
  await scenario.killedUp(
    eventually("the webhook", 120, () => assert.rejects(write(`trial-${Date.now()}`), /failed calling webhook/)),
  );
  await edit();
  await eventually("a write", 30, () => write("after-the-webhook"));
});

step("`status` names a full etcd, and an edit that gives it no room says what would", async () => {
  // In small values, which leave too few free pages for etcd's upkeep to win room back, and up to the last page.
  const fill = `etcdctl() { ${scenario.ETCDCTL} "$@"; }
    for key in $(seq 8); do printf %1000000s | etcdctl put /filler/large-$key; done
    etcdctl compaction --physical "$(etcdctl get none --write-out fields | sed -n 's/^"Revision" : //p')"
    etcdctl defrag --cluster --command-timeout 60s
    etcdctl alarm disarm
    while printf %100000s | etcdctl put /filler/$((++key)); do :; done
    until (($(etcdctl endpoint status --write-out fields | sed -n 's/^"DBSize" : //p') >= 16 << 20)); do
      etcdctl alarm disarm; printf %3000s | etcdctl put /filler/$((++key))
    done
    ! etcdctl put /filler/last yes`;
  await lab.host("cp-1").run("bash", { input: fill });
  await assert.rejects(write("refused"), /database space exceeded/);
  const { code, output } = await status();
  assert.deepEqual([code, output.match(/unhealthy: .*etcd alarm NOSPACE/g)?.length], [2, 3], output);
  await edit({ repair: "now" }, { fails: /etcd has reached its quota[^]*Raise etcd.flags\["quota-backend-bytes"\]/ });
});

step("a larger quota repairs it", async () => {
  await edit(quota(32));
  await write("after-the-quota");
  const { code, output } = await status();
  assert.equal(code, 0, output);
});

step("an etcd that is full of old revisions mends itself, a member at a time and the leader last", async () => {
  const fill = `${scenario.ETCDCTL} del --prefix /filler/; while printf %1000000s | ${scenario.ETCDCTL} put /filler; do :; done`;
  await lab.host("cp-1").run("bash", { input: fill });
  await assert.rejects(write("refused"), /database space exceeded/);
  await eventually("a write", 300, () => write("after-the-upkeep"));
  const turns = await Promise.all(
    NAMES.map(async (name) => {
      const log = await lab
        .host(name)
        .run("journalctl --output=short-unix | grep -E 'Defragmenting etcd|Clearing etcd'");
      const [lastTime] = log.match(/^[\d.]+(?=.*Defragmenting)/gm).slice(-1);
      return { at: Number(lastTime), isLeader: log.includes("Clearing") };
    }),
  );
  assert.ok(turns.sort((first, second) => first.at - second.at).at(-1).isLeader, JSON.stringify(turns));
});

step("control planes reboot one at a time, and none while another is down", async () => {
  const maintenance = { host: { maintenance: { id: "a", reboot: "always" } } };
  await lab.host("cp-3").kill();
  const refused = () =>
    edit({ ...maintenance, nodes: { "cp-3": { state: "paused" } } }, { fails: /would cost quorum/ });
  assert.deepEqual(await scenario.rebootedDuring(refused), []);
  await lab.host("cp-3").start();
  assert.deepEqual(await scenario.rebootedDuring(() => edit(maintenance)), NAMES);
});

step("`status` names a Node under pressure", async () => {
  await lab.host("cp-3").run("systemctl kill --signal STOP kubelet");
  const patch = JSON.stringify({ status: { conditions: [{ type: "DiskPressure", status: "True" }] } });
  await kubectl("patch", "node", "cp-3", "--subresource=status", `--patch=${patch}`);
  assert.match((await status()).output, /cp-3 .* unhealthy: kubelet, .*DiskPressure$/m);
});
