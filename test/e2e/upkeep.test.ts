import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../lab/shell";
import * as scenario from "./scenario";

const { kubectl, lab, restartedDuring, step } = scenario;
const NAMES = ["cp-1"];
const UNIT = "kubestrap-etcd-backup";
const PASSWORD = `it's "$HOME" \`id\` \\ 100%`;

const edit = scenario.editor(NAMES);
const backUp = (backup, options) => edit({ etcd: { backup } }, options);
const onHost = (command) => lab.host("cp-1").run(command);
const list = async (directory) => (await onHost(`ls ${directory}`)).split("\n").filter(Boolean);
const ask = (...args) => scenario.kubestrap([...args, "--stack", lab.name]);
const isHealthy = async () => JSON.parse((await ask("status", "--json")).stdout)[0].services["etcd-backup"];
const timerState = async () => (await onHost(`systemctl show --property ActiveState --value ${UNIT}.timer`)).trim();

scenario.withHosts(NAMES);

step("backups are on by default, and a snapshot restores with etcd's own tool", async () => {
  await edit({ scheduleOnControlPlanes: true });
  assert.deepEqual([await timerState(), await isHealthy()], ["active", true]);
  await kubectl("create", "configmap", "kept", "--from-literal=words=needle-in-the-snapshot");
  await onHost(`systemctl start ${UNIT}`);
  const snapshot = `/var/lib/kubestrap/backups/${(await list("/var/lib/kubestrap/backups")).at(-1)}`;
  assert.equal(await onHost(`stat -c %a ${snapshot}`), "600\n");
  await onHost(`/var/lib/kubestrap/bin/etcdutl snapshot restore ${snapshot} --data-dir /root/restored 2>&1`);
  await onHost("grep -q needle-in-the-snapshot /root/restored/member/snap/db");
});

step("a schedule that systemd cannot read is refused before anything changes", async () => {
  await backUp(
    { schedule: "nightly" },
    { fails: /no time to come in etcd.backup.schedule[^]*Nothing that runs was changed/ },
  );
});

step("a new schedule restarts nothing; snapshots are uploaded and pruned, and strangers' files stay", async () => {
  await onHost("mkdir -p /srv/etcd /srv/uploads && touch /srv/etcd/{notes.txt,20200101T000000Z-other-cp-1.db}");
  const backup = {
    schedule: "*:*:0/3",
    keep: 2,
    directory: "/srv/etcd",
    uploadScript: '#!/bin/sh\r\nprintf %s "$PASSWORD" >/srv/password\r\ncp "$1" "$root"\r\n',
    env: { PASSWORD, root: "/srv/uploads" },
  };
  assert.deepEqual(await restartedDuring(NAMES, () => backUp(backup)), []);
  await eventually("three uploads", 60, async () => assert.ok((await list("/srv/uploads")).length >= 3));
  await backUp({ schedule: "yearly" });
  await onHost(`systemctl start ${UNIT}`);
  const newest = (await list("/srv/uploads")).slice(-2);
  assert.deepEqual(await list("/srv/etcd"), ["20200101T000000Z-other-cp-1.db", ...newest, "notes.txt"]);
  assert.equal(await onHost("cat /srv/password"), PASSWORD);
  assert.ok(!scenario.transcript.join().includes("100%"));
});

step("a failed upload shows in `status`, keeps its snapshot, and holds up no change", async () => {
  await backUp({ uploadScript: "exit 3" });
  await assert.rejects(onHost(`systemctl start ${UNIT}`));
  const [, kept] = /uploadScript failed. The snapshot is in (\S+)/.exec(
    await onHost(`journalctl --sync; journalctl -o cat -u ${UNIT}`),
  );
  await onHost(`test -s ${kept}`);
  assert.equal(await isHealthy(), false);
  await backUp({ uploadScript: "true", directory: "/srv/small" });
});

step("a backup never fills a disk", async () => {
  await onHost("mkdir -p /srv/small && mount -t tmpfs -o size=256k small /srv/small");
  await assert.rejects(onHost(`systemctl start ${UNIT}`));
  assert.match(await onHost(`journalctl --sync; journalctl -o cat -u ${UNIT}`), /\/srv\/small needs \d+ MiB free/);
  assert.deepEqual(await list("/srv/small"), []);
  await onHost(`umount /srv/small && systemctl start ${UNIT}`);
  assert.equal(await isHealthy(), true);
});

step("`kubestrap kubeconfig` gives a user who has only their groups' rights", async () => {
  const as = async (flags, ...command) => {
    const { code, stdout, output } = await ask("kubeconfig", ...flags);
    assert.equal(code, 0, output);
    const path = join(lab.directory, "issued.yaml");
    writeFileSync(path, stdout);
    return kubectl(`--kubeconfig=${path}`, ...command);
  };
  const guest = ["--user=Zoë, on call", "--group=dev", "--group=ops", "--ttl=10m"];
  const { username, groups } = JSON.parse(await as(guest, "auth", "whoami", "--output=json")).status.userInfo;
  assert.deepEqual([username, groups], ["Zoë, on call", ["dev", "ops", "system:authenticated"]]);
  await assert.rejects(as(guest, "get", "nodes"), /forbidden/);
  assert.match(await as(["--user=ops", "--group=kubestrap:cluster-admins"], "get", "nodes"), /cp-1/);
});

step("the timer returns after a loss of power, can be turned off, and goes with `destroy`", async () => {
  await onHost("sync");
  await lab.host("cp-1").kill();
  await lab.up(NAMES);
  await eventually("the timer", 30, async () => assert.equal(await timerState(), "active"));
  await backUp({ enabled: false });
  assert.deepEqual([await timerState(), await isHealthy()], ["inactive", undefined]);
  await backUp({ enabled: true });
  assert.equal(await timerState(), "active");
  await scenario.destroy();
  await scenario.assertBare(NAMES);
  assert.equal(await timerState(), "inactive");
  assert.equal((await list("/srv/etcd")).length, 4);
});
