// Today's host program, on what format 1's release stored: its deletes, word for word, and its plans. Never edit those.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { attempt } from "../../lab/shell";
import { recordOfFormat1 } from "../../src/protocol/format-1";
import { SHIM } from "../../src/protocol/host-program";
import { assign } from "../../src/renderers/format/shell";
import { unpacked } from "../payloads";
import { FAKES, TestHost } from "./test-host";

const fixture = (name) => readFileSync(join(__dirname, "../format-1", name), "utf8");
const DELETES = JSON.parse(fixture("deletes.json"));
const OLD_PROGRAM = gunzipSync(
  Buffer.from(/^packed_program='?([\w+/=]+)/m.exec(DELETES["web/web/stage"].stdin)[1], "base64"),
).toString();
const STATE = "var/lib/kubestrap";

const variable = (name, stored) => new RegExp(`^${name}='?([^'\n]*)`, "m").exec(unpacked(DELETES[stored].stdin))[1];

/** A host that the old release left for that command, and that today's has staged since. */
async function hostOf(stored, { role = "worker", isJoined = true, extra = "" } = {}) {
  const host = new TestHost();
  const [cluster, node, identity] = ["cluster", "node", "identity"].map((name) => variable(name, stored));
  Object.assign(host.target, { cluster, node, identity });
  host.write(`${STATE}/claim`, `layout=1\ncluster=${cluster}\nnode=${node}\nidentity=${identity}\ninstance=\n`);
  host.write(`${STATE}/generations/20260101T000000Z-1/plan`, fixture(role === "worker" ? "w-1.plan" : "cp-1.plan"));
  host.write(`${STATE}/generations/20260101T000000Z-1/files/etc/kubernetes/kube-apiserver/encryption.yaml`, "keys");
  symlinkSync("generations/20260101T000000Z-1", host.path(`${STATE}/current`));
  host.write(`${STATE}/program`, OLD_PROGRAM);
  if (isJoined) host.write(`${STATE}/joined`, "");
  for (const file of ["var/lib/kubelet/config.yaml", "etc/systemd/system/kubelet.service"]) host.write(file, "old");
  host.write("etcd-answer", "");
  host.extra = `kubectl() { echo "$*" >>"$root/calls"; }\n${extra}`;
  await host.succeeds(host.stage({ fixed: { role } }));
  return host;
}

function runStored(host, stored, before = "") {
  const { command, stdin } = DELETES[stored];
  const input = `entered=yes ${assign("root", host.root)}\n${before}\n${stdin}`;
  // Its entry names the host's copy by an absolute path.
  const rooted = input.replace("copy=${KUBESTRAP_STATE-", "copy=$root${KUBESTRAP_STATE-");
  return attempt(["sh", "-c", command.replaceAll(` /${STATE}/`, ` ${host.path(STATE)}/`)], { input: rooted });
}

const isBare = (host) =>
  [`${STATE}/claim`, `${STATE}/program`, "var/lib/kubelet/config.yaml", "etc/systemd/system/kubelet.service"].every(
    (file) => host.read(file) === undefined,
  );

test("staging gives the old generation the old program, which goes on serving it", async () => {
  const host = await hostOf("c/w-1/join");
  assert.deepEqual([host.read(`${STATE}/current/program`), host.read(`${STATE}/program`)], [OLD_PROGRAM, SHIM]);
  const { output } = await attempt(["bash", host.path(`${STATE}/program`), "prepare_kubelet"], {
    env: { root: host.root },
  });
  assert.match(output, /waits for the host to have a machine ID/);
});

for (const stored of ["c/w-1/join", "c/w-2/join", "team/t-1/join"]) {
  test(`the stored reset of ${stored} gives its host back`, async () => {
    const host = await hostOf(stored);
    await host.succeeds(runStored(host, stored));
    assert.ok(isBare(host));
  });
}

test("a control plane's stored reset waits for the stored teardown, and sets etcd's data aside", async () => {
  const extra =
    'etcdctl() { if [[ $1 == del ]]; then : >"$root/etcd-answer"; else command cat "$root/etcd-answer"; fi; }';
  const host = await hostOf("c/cp-1/join", { role: "control-plane", extra });
  host.write("var/lib/etcd/member/db", "data");
  host.write("etcd-answer", "yes");
  host.write(`${STATE}/hold`, variable("nonce", "c/cp-1/join"));
  await host.fails(runStored(host, "c/cp-1/join"), /still a voting member/);
  await host.succeeds(runStored(host, "c/found"));
  assert.ok(!isBare(host));
  await host.succeeds(runStored(host, "c/roster"));
  assert.match(host.read("calls"), /^annotate nodes .*kubestrap\/generation-$/m);
  await host.succeeds(runStored(host, "c/cp-1/join"));
  assert.ok(isBare(host));
  assert.match(host.list(`${STATE}/retired`).join(), /encryption.yaml.*member\/db/);
});

test("the stored delete of `found` resets a host that never joined", async () => {
  const host = await hostOf("c/found", { role: "control-plane", isJoined: false });
  await host.succeeds(runStored(host, "c/found"));
  assert.ok(isBare(host));
});

for (const stored of ["team/objects", "team/roster"]) {
  test(`the stored teardown of ${stored} removes the pool's Nodes and objects, and no others`, async () => {
    const extra = `kubectl() {
      echo "$*" >>"$root/calls"
      case $* in
        *'configmap kubestrap-pool.team'*) echo ${variable("pool_id", stored)} ;;
        'get ConfigMap'*) printf 'configmap/%s\\n' kubestrap-pool.team a-copy ;;
        'get nodes'*) printf '%s\\n' 't-1|pool.team|10.0.1.11|False' 'w-1|cluster|10.0.0.21|True' ;;
      esac
    }
    etcdctl() { [[ $2 != /kubestrap/objects/* ]] || echo 'ConfigMap kube-system kubestrap/object=35bbd1b3d7161a87'; }`;
    const host = await hostOf(stored, { role: "control-plane", extra });
    await host.succeeds(runStored(host, stored));
    assert.deepEqual(host.read("calls").match(/(?<=^delete node )\S+/gm), ["t-1"]);
    assert.deepEqual(host.read("calls").match(/(?<=^delete configmap\/)\S+/gm), ["kubestrap-pool.team"]);
  });
}

test("a HostService's stored removal takes away what today's program laid out", async () => {
  const host = await TestHost.service({ cluster: variable("cluster", "web/web/stage") });
  assert.equal(host.read("etc/web.conf"), "one");
  await host.succeeds(runStored(host, "web/web/stage", FAKES));
  assert.deepEqual([host.read("etc/web.conf"), host.list("var/lib")], [undefined, ["kubelet"]]);
});

test("the `kubestrap` command reads a host's record from the assignments of a stored command", () => {
  const sudoPassword = "it's a\\ $(b)";
  const stdin = `${assign("sudo_password", sudoPassword)}\n${unpacked(DELETES["c/cp-1/join"].stdin)}`;
  assert.deepEqual(recordOfFormat1(stdin), {
    ...{ cluster: variable("cluster", "c/cp-1/join"), node: "cp-1", identity: "cp-1 at 10.0.0.11" },
    ...{ sudoPassword, stateDirectory: undefined },
  });
});
