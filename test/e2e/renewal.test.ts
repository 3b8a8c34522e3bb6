// Certificates that no `up` renews. The lab changes no clock, so it gives hosts and the state certificates that are older.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { eventually } from "../../lab/shell";
import { aged } from "../certificates";
import * as scenario from "./scenario";

const { lab, step } = scenario;
const NAMES = ["cp-1", "w-1"];
const edit = scenario.editor(NAMES);
const COPIES = "/var/lib/kubestrap/current/files";
const OF_OTHER_CAS = ["etcd/server", "kube-apiserver/apiserver-etcd-client", "kube-apiserver/front-proxy-client"];

const ask = (...args) => scenario.kubestrap([...args, "--stack", lab.name]);
const daysLeft = (pem) => Math.round((Date.parse(new X509Certificate(pem).validTo) - Date.now()) / 86_400_000);
const leavesOn = async (name) =>
  (
    await lab
      .host(name)
      .run("find /etc/kubernetes -name '*.key' ! -name issuer.key ! -name service-account.key | sed s/key$/crt/ | sort")
  )
    .trim()
    .split("\n");
const served = (name, port) =>
  lab.run([
    "sh",
    "-c",
    `openssl s_client -connect ${lab.host(name).address}:${port} </dev/null 2>/dev/null | openssl x509`,
  ]);
/** It does its hourly chores at once. */
const wake = (name) => lab.host(name).run("systemctl restart kubestrap-watch");

async function lives(name) {
  const entries = (await leavesOn(name)).map(async (path) => [
    path.slice("/etc/kubernetes/".length, -".crt".length),
    daysLeft(await lab.host(name).run(`cat ${path}`)),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

async function ageHosts(days) {
  const { resources } = JSON.parse(await scenario.exportState()).deployment;
  const plain = (value) => (value.plaintext ? JSON.parse(value.plaintext) : value);
  const issuers = resources
    .filter(({ type }) => type.endsWith("LocallySignedCert"))
    .map(({ inputs }) => ({ cert: plain(inputs.caCertPem), key: plain(inputs.caPrivateKeyPem) }));
  for (const name of NAMES) {
    for (const path of await leavesOn(name)) {
      const text = await lab.host(name).run(`cat ${path}`);
      const issuer = issuers.find(({ cert }) => new X509Certificate(text).checkIssued(new X509Certificate(cert)));
      await lab.host(name).run(`tee ${path} >${COPIES}${path}`, { input: await aged(text, issuer, days) });
    }
    await lab.host(name).run("systemctl restart kubelet");
  }
}

scenario.withHosts(NAMES);

step("`status` warns long before certificates end, and of a control plane that cannot renew them", async () => {
  await edit();
  const before = await ask("status", "--read-only");
  assert.equal(before.code, 0, before.output);
  assert.match(before.stdout, /Install openssl on cluster\/cp-1\b/);
  await ageHosts(55);
  const { code, stdout } = await ask("status", "--read-only");
  assert.equal(code, 2);
  assert.match(
    stdout,
    /cp-1: \S+ ends on [\d-]+, and 9 more are due\.\n.*w-1: \S+server.crt ends on [\d-]+\.\nRun pulumi up/,
  );
});

step("a control plane renews those of the Kubernetes CA, and restarts only its kubelet", async () => {
  await lab.host("cp-1").install("openssl");
  const restarted = await scenario.restartedDuring(["cp-1"], async () => {
    await wake("cp-1");
    for (const port of [6443, 10250])
      await eventually(`port ${port}`, 120, async () => assert.equal(daysLeft(await served("cp-1", port)), 365));
  });
  assert.deepEqual(restarted, ["cp-1 kubelet"]);
  const left = Object.entries(await lives("cp-1")).filter(([, days]) => days !== 365);
  assert.deepEqual(
    left.map(([name]) => name),
    OF_OTHER_CAS,
  );
});

const askedBy = async (name) => (await scenario.get("node", name)).metadata.labels["kubestrap/certificate-due"];

step("it renews a worker's too, which has no openssl, but not another node's for it", async () => {
  await wake("w-1");
  await eventually("its request", 30, async () => assert.equal(await askedBy("w-1"), ""));
  const request = (await scenario.get("node", "w-1")).metadata.annotations["kubestrap/certificate-due"];
  for (const [verb, value] of [
    ["annotate", request],
    ["label", ""],
  ])
    await scenario.kubectl(verb, "node/cp-1", `kubestrap/certificate-due=${value}`);
  await wake("cp-1");
  await eventually("the answer", 30, async () => assert.equal(await askedBy("w-1"), undefined));
  assert.equal(await askedBy("cp-1"), "");
  await wake("w-1");
  await eventually("its kubelet", 60, async () => assert.equal(daysLeft(await served("w-1", 10250)), 365));
  await eventually("the API server to call it", 30, () => scenario.configz("w-1"));
  assert.equal(await scenario.runPod("renewed", "w-1", "echo here"), "here\n");
});

step("that is no drift, no CA's key has spread, and `status` still names the rest", async () => {
  const drift = await ask("drift");
  assert.equal(drift.code, 0, drift.output);
  await scenario.pulumi(["preview", "--expect-no-changes"]);
  assert.doesNotMatch(await lab.host("w-1").run("find /etc/kubernetes /var/lib/kubestrap -name '*.key'"), /issuer/);
  const reports = JSON.parse((await ask("status", "--read-only", "--json")).stdout);
  const due = reports.flatMap(({ dueCertificates }) => dueCertificates.map(({ path }) => path));
  assert.deepEqual(
    due.sort(),
    OF_OTHER_CAS.map((name) => `/etc/kubernetes/${name}.crt`),
  );
});

step("a later `up` takes it as normal, and leaves none that is due", async () => {
  const kept = await served("w-1", 10250);
  assert.doesNotMatch(await edit({ repair: "1" }), /drift/);
  assert.equal(await served("w-1", 10250), kept);
  const { code, output } = await ask("status");
  assert.equal(code, 0, output);
});
