// From secretbox to a KMS plugin and back, and a restore between.
import assert from "node:assert/strict";
import { MIRROR } from "../../lab/addresses";
import { ARCHITECTURE } from "../../lab/paths";
import { eventually } from "../../lab/shell";
import { kmsPlugin } from "../../lab/toolchain/extras";
import * as scenario from "./scenario";
import { Site, siteOn } from "./site";

const { get, kubectl, lab, step } = scenario;
const site = new Site();
const vault = { kmsSocket: "/run/kms/plugin.sock" };
const onHost = (command) => lab.host("cp-1").run(command);

const unit = (more = "") => `[Service]
ExecStart=/var/lib/kubestrap-kms/bin/kms-plugin ${vault.kmsSocket} /etc/kms/key
RuntimeDirectory=kms
${more}`;
const HAND_OVER = `ExecStartPost=/bin/sh -c 'until chown 60901 ${vault.kmsSocket}; do sleep 0.2; done'`;

const keyring = (active, keys) => ({ cluster: { encryption: { keyring: { active, keys } } } });
const valueOf = async (name) => atob((await get("secret", name)).data.word);
const addSecret = (name) => kubectl("create", "secret", "generic", name, `--from-literal=word=${name}`);

async function assertStoredUnder(prefix, ...names) {
  const stored = await scenario.etcdctl("cp-1", "get --prefix /registry/secrets/ --write-out fields");
  const starts = stored.match(RegExp(`(?<=^"Value" : ").{${prefix.length}}`, "gm"));
  assert.deepEqual([...new Set(starts)], [prefix]);
  for (const name of names) assert.equal(await valueOf(name), name);
}

scenario.withHosts(["cp-1"]);

let plugin, snapshot;

step("a key whose plugin is missing, or closed to the API server, is refused before anything changes", async () => {
  const { directory, digest } = await kmsPlugin();
  await lab.serveAlso([directory]);
  plugin = {
    ...{ name: "kms", unit: unit(), files: { "/etc/kms/key": { content: "first" } } },
    binaries: { "kms-plugin": { url: `${MIRROR}/tools/kms-plugin`, sha256: { [ARCHITECTURE]: digest } } },
  };
  site.cwd = await scenario.userProject("kms-program.js");
  site.program = await siteOn(["cp-1"]);
  await site.edit({ cluster: { scheduleOnControlPlanes: true } });
  await addSecret("before");
  const added = keyring("initial", { initial: {}, vault });
  await site.edit(added, { fails: /No KMS plugin listens at \/run\/kms\/plugin.sock/ });
  await site.edit({ ...added, plugin }, { fails: /user, 60901, may not connect/ });
});

step("adding and activating it shows in the preview, and rewrites every Secret", async () => {
  const added = { ...keyring("initial", { initial: {}, vault }), plugin: { ...plugin, unit: unit(HAND_OVER) } };
  await site.run(
    ["preview"],
    { ...added, ...keyring("vault", { initial: {}, vault }) },
    { fails: /vault has yet to reach every node/ },
  );
  assert.match(await site.run(["preview", "--diff"], added), /Will restart: kube-apiserver[^]*\/run\/kms\/plugin.sock/);
  assert.doesNotMatch(await site.edit(added), /not rehearsed|rehearsal on/);
  await assertStoredUnder("k8s:enc:secretbox:v1:initial:", "before");
  await site.edit(keyring("vault"));
  await addSecret("during");
  await assertStoredUnder("k8s:enc:kms:v2:vault:", "before", "during");
});

step("with the old key gone, no file on the host can decrypt them", async () => {
  await site.edit(keyring("vault", { initial: null }));
  assert.doesNotMatch(await onHost("cat /etc/kubernetes/kube-apiserver/encryption.yaml"), /secretbox/);
  await assertStoredUnder("k8s:enc:kms:v2:vault:", "before", "during");
  await site.run(["preview", "--expect-no-changes"]);
});

step("the API server finds a plugin that has restarted in a new folder", async () => {
  const restarted = await scenario.restartedDuring(["cp-1"], async () => {
    const old = await onHost("systemctl restart kms; pgrep -x kube-apiserver");
    await eventually("a new API server", 90, async () => assert.notEqual(await onHost("pgrep -x kube-apiserver"), old));
  });
  assert.ok(restarted.includes("cp-1 kube-apiserver"));
  await eventually("a Secret", 90, async () => assert.equal(await valueOf("during"), "during"));
});

step("a snapshot restores through the plugin", async () => {
  snapshot = (
    await onHost("systemctl start kubestrap-etcd-backup; ls -t /var/lib/kubestrap/backups/*.db | head -1")
  ).trim();
  await kubectl("delete", "secret/during");
  await site.edit({ cluster: { etcd: { restore: { id: "one", node: "cp-1", snapshot, force: true } } } });
  await assertStoredUnder("k8s:enc:kms:v2:vault:", "before", "during");
});

step("the way back to secretbox loses none, and the plugin can then go", async () => {
  await site.edit(keyring("vault", { local: {} }));
  await site.run(["preview"], keyring("local", { vault: null }), { fails: /vault is still in use/ });
  await site.edit(keyring("local"));
  await site.edit({ ...keyring("local", { vault: null }), plugin: null });
  await assert.rejects(onHost("systemctl is-active kms"));
  await assertStoredUnder("k8s:enc:secretbox:v1:local:", "before", "during");
});

step("a snapshot from the plugin's time is then refused, with its remedy", async () => {
  const fails = /needs the encryption key vault[^]*kmsSocket/;
  await site.edit({ cluster: { etcd: { restore: { id: "two" } } } }, { fails });
  assert.equal(await valueOf("during"), "during");
});
