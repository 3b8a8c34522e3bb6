import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { file } from "../../src/renderers/service";
import { TestHost } from "./test-host";

const KUBEADMS = {
  "etc/kubelet/settings": "kubeadm's",
  "etc/kubernetes/kubelet.conf": "names the endpoint",
  "etc/systemd/system/kubelet.service.d/10-kubeadm.conf": "[Service]\nExecStart=\n",
};
const KEY = "etc/kubernetes/pki/ca.key";
const POD = "var/lib/kubelet/pods/one/file";
const owner = String(process.getuid());

const ours = (adoption, kubelet = "ours", settings = {}) => ({
  kubelet,
  settings: { adoption, pod_network: "", ...settings },
  more: [
    {
      name: "system",
      kind: "check",
      probe: ["nothing"],
      files: [file("/etc/systemd/system/kubestrap-recover.service", "", { owner })],
    },
    {
      name: "kube-api-proxy",
      kind: "check",
      probe: ["nothing"],
      files: [file("/etc/kubernetes/kubelet/environment.env", 'CPU_MANAGER_SETTINGS="a"\n', { owner })],
    },
  ],
});

const filesIn = (host) =>
  Object.fromEntries(
    host
      .list("etc")
      .filter((path) => statSync(host.path(`etc/${path}`)).isFile())
      .map((path) => [path, host.read(`etc/${path}`)]),
  );

function kubeadmsHost() {
  const host = new TestHost();
  const more = {
    [KEY]: "key",
    [POD]: "data",
    "var/lib/kubelet/kubeadm-flags.env": "",
    "running/kubelet": "kubeadm's",
    "running/containerd": "",
    "running/containerd.pid": "1",
  };
  for (const [path, text] of Object.entries({ ...KUBEADMS, ...more })) host.write(path, text);
  host.extra = "await_kubeadms_services() { :; }; discard_unusable_certificate() { :; }; pull_images() { :; }";
  return host;
}

async function up(host, ...plan) {
  await host.succeeds(host.stage(ours(...plan)));
  await host.succeeds(host.run("join"));
  return (options) => host.run("roll", options);
}

async function adopted() {
  const host = kubeadmsHost();
  const before = filesIn(host);
  await host.succeeds((await up(host, "trial"))());
  return [host, before];
}

test("an adopted host runs our kubelet, and keeps its pods and which CPUs they hold", async () => {
  const [host] = await adopted();
  assert.deepEqual(
    ["running/kubelet", POD, KEY, "var/lib/kubelet/cpu_manager_state.settings", ...Object.keys(KUBEADMS)].map(
      host.read,
    ),
    ["ours", "data", "key", "a\n", "ours", undefined, ""],
  );
});

test("a kubelet that does not come up leaves the host as kubeadm had it", async () => {
  const host = kubeadmsHost();
  const before = filesIn(host);
  await host.fails((await up(host, "trial", "bad"))(), /w-1 is kubeadm's again/);
  assert.deepEqual([filesIn(host), host.read("running/kubelet")], [before, "kubeadm's"]);
});

for (const verb of ["reset", "erase"])
  test(`before the commit, ${verb} gives a host back`, async () => {
    const [host, before] = await adopted();
    await host.succeeds(host.run(verb));
    assert.deepEqual(
      [filesIn(host), host.read(POD), host.read("var/lib/kubestrap/claim")],
      [before, "data", undefined],
    );
  });

const RECOVER_UNIT = "systemd/system/kubestrap-recover.service";

for (const [adoption, start] of [
  ["trial", async () => [kubeadmsHost()]],
  ["give-back", adopted],
])
  test(`whichever step of ${adoption} loses power, the host boots as kubeadm's or as ours, and the next roll goes on`, async () => {
    const [reference, kubeadms] = await adopted();
    const [whole, outcomes] = [{ kubeadm: kubeadms, ours: filesIn(reference) }, new Set()];
    const sansUnit = (files) => Object.entries(files).filter(([path]) => !path.includes("kubestrap-recover"));
    for (let faultAt = 1; ; faultAt++) {
      const [host] = await start();
      const roll = await up(host, adoption);
      await roll({ fault: "kill", faultAt });
      const step = host.read("steps").split("\n")[faultAt - 1];
      if (!step) break;
      if (host.read(`etc/${RECOVER_UNIT}`) !== undefined) await host.succeeds(host.run("recover"));
      const holder = host.read("var/lib/kubestrap/joined") === undefined ? "kubeadm" : "ours";
      outcomes.add(holder);
      assert.deepEqual([sansUnit(filesIn(host)), host.read(POD)], [sansUnit(whole[holder]), "data"], step);
      await host.succeeds(roll());
      assert.deepEqual(sansUnit(filesIn(host)), sansUnit(whole[adoption === "trial" ? "ours" : "kubeadm"]), step);
    }
    assert.deepEqual([...outcomes].sort(), ["kubeadm", "ours"]);
  });

test("the steps of an adoption are taken in order", async () => {
  await new TestHost().fails(new TestHost().stage(ours("trial")), /kubeadm has not joined this host/);
  const host = kubeadmsHost();
  await host.fails(host.stage(ours("")), /To take its cluster over, run kubestrap import/);
  const roll = await up(host, "trial");
  await host.fails(host.stage(ours("commit")), /still kubeadm's/);
  await host.succeeds(roll());
  await host.fails(host.stage(ours("")), /Set adoption to trial, commit or give-back/);
  await host.fails(
    host.stage(ours("trial", "ours", { kubernetes_version: "1.34.4" })),
    /could not take back another version/,
  );
  await host.succeeds((await up(host, "commit"))());
  assert.equal(host.read(KEY), undefined);
  await host.fails(host.stage(ours("give-back")), /can no longer go back/);
  await host.succeeds(host.stage(ours("")));
});
