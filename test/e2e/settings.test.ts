import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Daemon } from "../../lab/daemon";
import { labSettings } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { nodesFor } from "../../lab/stack";
import { merge } from "../../src/spec/resolve/merge";
import { configz, get, kubectl, lab, pulumi, restartedDuring, step, userProject, withHosts } from "./scenario";

const NAMES = ["cp-1", "w-1"];
const AWKWARD = `a "b" 'c' $HOME \${X} 100% %n \\ \`id\` #;é`;

let project;
let agentSocket = "";
let settings = {
  endpoint: "api.example.test",
  nodes: {
    "w-1": {
      pool: "batch",
      labels: { disk: "ssd" },
      annotations: { note: AWKWARD },
      taints: [{ key: "batch", effect: "PreferNoSchedule" }],
    },
  },
  pools: { batch: { kubelet: { config: { maxPods: 200 } } } },
  kubelet: { config: { serializeImagePulls: false }, flags: { v: "2", "lock-file": `/run/${AWKWARD}` } },
  apiServer: { auditPolicy: { rules: [{ level: "Metadata" }] } },
  scheduler: { config: { percentageOfNodesToScore: 50 } },
  network: { podCidrs: ["10.244.0.0/16"], serviceCidrs: ["10.96.0.0/12"], dnsDomain: "k8s.test" },
};

async function program(command, change = {}) {
  settings = merge(settings, change);
  const args = merge(await labSettings(lab.kubernetesVersion), { nodes: nodesFor(lab, NAMES) }, settings);
  return pulumi(command, { cwd: project, env: { CLUSTER_ARGS: JSON.stringify(args), SSH_AUTH_SOCK: agentSocket } });
}

const apply = (change, ...flags) => program(["up", "--yes", "--skip-preview", ...flags], change);

withHosts(NAMES);

step("a program with an unknown address previews, and comes up", async () => {
  project = await userProject("program.js");
  assert.match(await program(["preview", "--diff"]), /\/etc\/kubernetes\/manifests\/kube-apiserver\.yaml/);
  await apply();
  const kubeconfig = await pulumi(["stack", "output", "kubeconfig", "--show-secrets"], { cwd: project });
  // The lab has no DNS, so dial the address and verify the endpoint's name.
  const server = "server: https://10.77.0.11:6443\n      tls-server-name: api.example.test";
  writeFileSync(lab.kubeconfig, kubeconfig.replace("server: https://api.example.test:6443", server));
  await program(["preview", "--expect-no-changes"]);
});

step("a preview works while the time of renewal is unknown", async () => {
  const before = settings;
  assert.match(await program(["preview"], { pki: { renewBeforeDays: "later" } }), /LocallySignedCert/);
  settings = before;
});

step("settings are read back from the running components", async () => {
  const [worker, controlPlane] = [await configz("w-1"), await configz("cp-1")];
  assert.deepEqual(
    [worker.maxPods, controlPlane.maxPods, worker.serializeImagePulls, worker.logging.verbosity],
    [200, 110, false, 2],
  );
  assert.equal(worker.clusterDomain, "k8s.test");
  const words = (await lab.host("w-1").run("cat /proc/$(pidof kubelet)/cmdline")).split("\0");
  assert.ok(words.includes(`--lock-file=/run/${AWKWARD}`), words.join("\n"));
  const admin = "--cert /etc/kubernetes/pki/super-admin.crt --key /etc/kubernetes/pki/super-admin.key";
  assert.match(
    await lab.host("cp-1").run(`curl -fsk ${admin} https://127.0.0.1:10259/configz`),
    /"percentageOfNodesToScore":50/i,
  );
  await lab.host("cp-1").run(`grep -q '"level":"Metadata".*"requestURI":"/readyz"' /var/log/kube-apiserver/audit.log`);
});

step("labels, annotations and taints follow the program, leave others' alone, and restart nothing", async () => {
  const before = await get("node", "w-1");
  assert.deepEqual(
    [before.metadata.labels.disk, before.metadata.annotations.note, before.spec.taints[0].key],
    ["ssd", AWKWARD, "batch"],
  );
  await kubectl("label", "node", "w-1", "theirs=yes");
  await kubectl("taint", "node", "w-1", "theirs:PreferNoSchedule");
  const change = {
    nodes: {
      "w-1": { labels: { disk: null, zone: "a" }, taints: [{ key: "gpu", value: "1", effect: "PreferNoSchedule" }] },
    },
  };
  assert.deepEqual(await restartedDuring(NAMES, () => apply(change)), []);
  const { metadata, spec } = await get("node", "w-1");
  assert.deepEqual([metadata.labels.disk, metadata.labels.zone, metadata.labels.theirs], [undefined, "a", "yes"]);
  assert.deepEqual(spec.taints.map(({ key }) => key).sort(), ["gpu", "theirs"]);
});

step("a pool's setting restarts only its kubelets, and a scheduler's only the scheduler", async () => {
  const change = {
    pools: { batch: { kubelet: { config: { maxPods: 150 } } } },
    scheduler: { config: { parallelism: 4 } },
  };
  assert.deepEqual(await restartedDuring(NAMES, () => apply(change)), ["cp-1 kube-scheduler", "w-1 kubelet"]);
  assert.equal((await configz("w-1")).maxPods, 150);
});

step("containerd restarts without its pods, and kube-proxy with its new settings", async () => {
  const change = {
    containerd: { config: { debug: { level: "warn" } } },
    network: { kubeProxy: { config: { iptables: { syncPeriod: "45s" } } } },
  };
  assert.deepEqual(await restartedDuring(NAMES, () => apply(change)), [
    "cp-1 containerd",
    "cp-1 kube-proxy",
    "w-1 containerd",
    "w-1 kube-proxy",
  ]);
});

step("reissued certificates are served, and only kubelets restart for it", async () => {
  const script = `for (const port of [6443, 2379, 10250]) {
    const socket = tls.connect({ host: "10.77.0.11", port, rejectUnauthorized: false }, () => {
      console.log(socket.getPeerCertificate().serialNumber);
      socket.destroy();
    });
  }`;
  const serials = () => lab.run([process.execPath, "--eval", script]);
  const before = (await serials()).trim().split("\n");
  assert.equal(before.length, 3);
  assert.deepEqual(await restartedDuring(NAMES, () => apply({}, "--replace=**LocallySignedCert::**")), [
    "cp-1 kubelet",
    "w-1 kubelet",
  ]);
  await eventually("new certificates", 90, async () => {
    const now = await serials();
    assert.deepEqual(
      before.filter((serial) => now.includes(serial)),
      [],
    );
  });
});

step("a password or an encrypted key logs in too, and changing the login restarts nothing", async () => {
  await lab.host("w-1").run("chpasswd", { input: "ops:correct horse" });
  const key = await lab
    .host("cp-1")
    .run("ssh-keygen -qt ed25519 -N battery -f own && cat own.pub >>/etc/ssh/authorized_keys && cat own");
  const nodes = {
    "cp-1": { ssh: { user: "root", privateKey: key, passphrase: "battery" } },
    "w-1": { ssh: { password: "correct horse" } },
  };
  assert.deepEqual(await restartedDuring(NAMES, () => apply({ ssh: { privateKey: null }, nodes })), []);
});

step("with no key given, the SSH agent logs in", async () => {
  const agent = new Daemon(join(lab.directory, "agent"));
  agentSocket = join(lab.directory, "agent.sock");
  await agent.start(["ssh-agent", "-D", "-a", agentSocket]);
  try {
    const { ssh } = await labSettings(lab.kubernetesVersion);
    await eventually("the agent", 10, () =>
      lab.run(["ssh-add", "-"], { input: ssh.privateKey, env: { SSH_AUTH_SOCK: agentSocket } }),
    );
    assert.match(await apply({ nodes: { "cp-1": { ssh: null }, "w-1": { ssh: null } } }), /w-1: up to date/);
  } finally {
    await agent.kill();
  }
});
