import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../lab/shell";
import * as adopting from "./adopting";
import { API_MANIFEST, makeKubeadmCluster } from "./kubeadm-cluster";
import * as scenario from "./scenario";
import { assertNoFailures, assertSecretsKept, startSecretWrites, startTraffic } from "./traffic";

const { get, kubectl, lab, step } = scenario;
const { assertHeldBy, containers, etcdIds, filesOf, preview, up } = adopting;
const NAMES = ["cp-1", "w-1", "w-2"];

const allFiles = () => Promise.all(NAMES.map(filesOf));
const storedSecret = () =>
  scenario.etcdctl("cp-1", "get /registry/secrets/default/old --print-value-only | tr -cd '[:print:]'");
let before;

async function assertUndisturbed() {
  assert.deepEqual([await containers(), await etcdIds()], [before.containers, before.ids]);
  assert.match(
    await kubectl(
      "auth",
      "whoami",
      "--kubeconfig",
      "/dev/null",
      "--server",
      `https://${before.endpoint}`,
      "--insecure-skip-tls-verify",
      "--token",
      before.token,
    ),
    /default:default/,
  );
  await assertNoFailures(["request"]);
  await assertSecretsKept();
}

scenario.withHosts(NAMES);

step("kubeadm makes a cluster, which takes steady traffic", async () => {
  const endpoint = await makeKubeadmCluster(NAMES);
  await lab.host("w-2").run("echo KUBELET_EXTRA_ARGS=--max-pods=77 >/etc/default/kubelet; systemctl restart kubelet");
  await kubectl("create", "secret", "generic", "old", "--from-literal=word=in-the-clear");
  await startTraffic(endpoint);
  await startSecretWrites(["cp-1"]);
  await adopting.makeProject();
  const token = (await kubectl("create", "token", "default", "--duration=3h")).trim();
  before = { endpoint, token, containers: await containers(), ids: await etcdIds(), files: await allFiles() };
});

step("import names all that stands in the way at once, and writes nothing", async () => {
  const dropIn = "/etc/systemd/system/kubelet.service.d/20-own.conf";
  await lab.host("cp-1").run("mv /etc/kubernetes/pki/front-proxy-ca.key /root");
  await lab.host("w-1").run(`echo '[Service]' | install -D /dev/stdin ${dropIn}; systemctl daemon-reload`);
  await lab
    .host("w-2")
    .run("cp /var/lib/kubelet/config.yaml .; echo 'podLogsDir: /srv/logs' >>/var/lib/kubelet/config.yaml");
  const { code, output } = await adopting.runImport();
  assert.equal(code, 1);
  for (const obstacle of [/cp-1 lacks .*front-proxy-ca.key/, /20-own.conf on w-1/, /w-2.*podLogsDir, which is set by/])
    assert.match(output, obstacle);
  assert.equal(output.match(/^- /gm).length, 3, output);
  assert.ok(!existsSync(join(adopting.project(), "index.ts")));
  assert.match((await adopting.runImport("w-1")).output, /no control plane of kubeadm's, but a worker/);
  await lab.host("cp-1").run("mv front-proxy-ca.key /etc/kubernetes/pki");
  await lab.host("w-1").run(`rm ${dropIn}; systemctl daemon-reload`);
  await lab.host("w-2").run("cp config.yaml /var/lib/kubelet");
});

step("import writes a short program with the hand edits, and no key in any file", async () => {
  const { code, output, program } = await adopting.runImport();
  assert.equal(code, 0, output);
  for (const edit of ['"event-ttl": "2h"', "# Who reads Secrets", '"max-pods": "77"', '"api.lab.test"'])
    assert.ok(program.includes(edit), program);
  assert.ok(program.split("\n").length < 110, program);
  assert.match(output, /apiServer.admission: Pod Security at baseline/);
  assert.doesNotMatch(
    output + program + readFileSync(join(adopting.project(), `Pulumi.${lab.name}.yaml`), "utf8"),
    /PRIVATE KEY/,
  );
  assert.deepEqual(await allFiles(), before.files);
});

step("the preview has kubeadm's files as the old side, and says what will restart", async () => {
  const output = await preview();
  assert.match(output, new RegExp(`~ cp-1: ${API_MANIFEST}[^]*\\n +- +- --client-ca-file=/etc/kubernetes/pki/ca.crt`));
  assert.match(output, /cp-1: Will restart: etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubelet/);
  assert.match(output, /w-2: Will restart: kubelet/);
  assert.doesNotMatch(output, /Will join/);
});

step("a program that is not the cluster's is refused, with no host changed", async () => {
  const edits = { nodes: { "w-2": null }, network: { dnsDomain: "other.local" } };
  await up(edits, {
    fails: /The Node w-2 is not in nodes[^]*network.dnsDomain is not the cluster's, which is cluster.local/,
  });
  assert.deepEqual(await allFiles(), before.files);
});

step("a worker whose kubelet will not start is kubeadm's again, and the next is not begun", async () => {
  await up(
    { nodes: { "w-1": { kubelet: scenario.CRASHING_KUBELET } } },
    { fails: /w-1 is kubeadm's again, and healthy/ },
  );
  assert.deepEqual(await Promise.all(NAMES.map(adopting.holderOf)), ["kubestrap", "kubeadm", "kubeadm"]);
  assert.equal(await filesOf("w-1"), before.files[1]);
});

step("the next up adopts the rest, and restarts no container", async () => {
  await up();
  await assertHeldBy("kubestrap", NAMES);
  await assertUndisturbed();
  assert.equal((await scenario.configz("w-2")).maxPods, 77);
  assert.ok((await scenario.wordsOf("cp-1", "kube-apiserver")).includes("--event-ttl=2h"));
  assert.match(await storedSecret(), /in-the-clear/);
  await preview({}, ["--expect-no-changes"]);
});

step("an edit gives it back, with every file as it was, and kubeadm manages it", async () => {
  await up({ adoption: "give-back" });
  await assertHeldBy("kubeadm", NAMES);
  await assertUndisturbed();
  assert.deepEqual(await allFiles(), before.files);
  assert.doesNotMatch(await kubectl("get", "nodes,clusterrolebindings", "--output=yaml"), /kubestrap[/:]/);
  await lab.host("cp-1").run("kubeadm certs renew apiserver && kubeadm token create");
  await lab.host("w-1").run("kubeadm upgrade node --ignore-preflight-errors=all");
});

step("it is adopted again, and the commit encrypts its Secrets and takes its add-ons", async () => {
  await up();
  await assertUndisturbed();
  await up({ adoption: "commit" });
  assert.match(await storedSecret(), /^k8s:enc:secretbox:/);
  assert.equal(
    await lab.host("cp-1").run("find /etc/kubernetes/pki /var/lib/kubestrap/kubeadm* -name '*.key' 2>/dev/null; true"),
    "/etc/kubernetes/pki/super-admin.key\n",
  );
  assert.doesNotMatch(
    await kubectl("get", "configmaps,secrets", "--namespace=kube-system", "--output=name"),
    /kubeadm|bootstrap-token/,
  );
  const { volumes } = (await get("daemonset", "kube-proxy", "--namespace=kube-system")).spec.template.spec;
  assert.deepEqual(
    volumes.map(({ name }) => name),
    ["files", "xtables-lock", "modules"],
  );
  const isUsers = ([name]) => !/^(coredns|kube-proxy)-/.test(name);
  assert.deepEqual((await containers()).filter(isUsers), before.containers.filter(isUsers));
  await eventually("a pod's log", 30, () => kubectl("logs", "deployment/web"));
  await assertNoFailures(["request"]);
  await assertSecretsKept();
  await up({ adoption: "give-back" }, { fails: /can no longer go back to kubeadm/ });
  assert.doesNotMatch(scenario.transcript.join("\n"), /PRIVATE KEY/);
});
