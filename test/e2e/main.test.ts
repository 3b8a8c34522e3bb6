import assert from "node:assert/strict";
import { join } from "node:path";
import { eventually, run } from "../../lab/shell";
import { hostNames, nodesFor } from "../../lab/stack";
import { kubernetes } from "../../lab/toolchain/kubernetes";
import { askHello, busyboxPod, deployHello } from "../../lab/workload";
import { minorOf, tableOf } from "../../src/spec/upstream/versions";
import { hardeningSteps } from "./hardening.steps";
import * as scenario from "./scenario";
import { secretsOfStack, storedState, watchCommandLines } from "./secrets";

const { assertBare, destroy, etcdctl, get, kubectl, lab, pulumi, readyNodes, stack, step, up, waitForNodes } = scenario;
const NAMES = hostNames(3, 2);
const KUBELET = "/etc/kubernetes/kubelet";
const CONTROL_PLANES = NAMES.slice(0, 3);

step(`every flag and feature gate in the help of ${lab.kubernetesVersion} is in our tables`, async () => {
  const programs = await kubernetes(lab.kubernetesVersion);
  const lacking = (table, names) =>
    [...names]
      .map(([, name]) => name.replaceAll("_", "-"))
      .filter((name) => !tableOf(table, minorOf(lab.kubernetesVersion)).has(name));
  for (const component of ["kubelet", "kube-apiserver", "kube-controller-manager", "kube-scheduler"]) {
    const help = await run([join(programs, component), "--help"]);
    const gates = [...help.matchAll(/(\w+)=true\|false \(/g)];
    assert.ok(gates.length > 100);
    assert.deepEqual(
      lacking(`flags/${component}`, help.matchAll(/^ {2}(?:-\w,| {3}) --([\w-]+)/gm)).sort(),
      ["help", "version"],
      component,
    );
    assert.deepEqual(lacking("featureGates", gates), [], component);
  }
});

scenario.withHosts(NAMES);
let commandLines;

step("one `pulumi up` brings 3 control planes and 2 workers to Ready", async () => {
  await assertBare(NAMES);
  commandLines = watchCommandLines();
  await up(NAMES);
  assert.deepEqual(await readyNodes(), NAMES);
  assert.equal((await get("node", "w-1")).status.nodeInfo.kubeletVersion, `v${lab.kubernetesVersion}`);
  const { members } = JSON.parse(await etcdctl("cp-3", "member list --write-out json"));
  assert.deepEqual(
    members
      .filter(({ isLearner }) => !isLearner)
      .map(({ name }) => name)
      .sort(),
    CONTROL_PLANES,
  );
  assert.match(
    await lab.mirror.log(),
    /10\.77\.0\.15 GET \/dl\.k8s\.io\/\S+\/kubelet\n[^]*10\.77\.0\.15 GET \/v2\/library\/haproxy\/blobs/,
  );
});

hardeningSteps();

step("a pod reaches a pod on another node by Service name, and logs and exec work", async () => {
  await deployHello(lab, "w-1", "w-2");
  assert.equal(await askHello(lab), "Hello from a pod on w-1");
  assert.equal(await kubectl("logs", "hello"), "serving\n");
});

step("the API server verifies kubelets' certificates", async () => {
  const serve = (folder) =>
    lab
      .host("cp-1")
      .run(
        `cat ${folder}/server.crt >${KUBELET}/server.crt && cat ${folder}/server.key >${KUBELET}/server.key && systemctl restart kubelet`,
      );
  const [proxy] = (
    await get("pods", "--namespace=kube-system", "--selector=k8s-app=kube-proxy", "--field-selector=spec.nodeName=cp-1")
  ).items;
  const logs = () => kubectl("--namespace=kube-system", "logs", "--tail=1", proxy.metadata.name);
  await lab.host("cp-1").run(`cp ${KUBELET}/server.* /root/`);
  // etcd's certificate has the right address, and another issuer.
  await serve("/etc/kubernetes/etcd");
  await eventually("a refusal", 30, () => assert.rejects(logs(), /certificate signed by unknown authority/));
  await serve("/root");
  await eventually("an answer", 30, logs);
});

step("workers joined by TLS bootstrap, and their tokens are dead", async () => {
  const requesters = (await get("certificatesigningrequests")).items.map(({ spec }) => spec.username);
  assert.equal(new Set(requesters.filter((name) => name.startsWith("system:bootstrap:"))).size, 2);
  const withToken =
    "/var/lib/kubestrap/bin/kubectl --kubeconfig /etc/kubernetes/bootstrap-kubelet.conf get --raw /version";
  await eventually("the token's refusal", 30, () =>
    assert.rejects(lab.host("w-1").run(withToken), /Unauthorized|must be logged in/),
  );
});

step("Secrets are encrypted at rest", async () => {
  await kubectl("create", "secret", "generic", "sample", "--from-literal=word=swordfish");
  const stored = await etcdctl("cp-1", "get /registry/secrets/default/sample --print-value-only");
  assert.match(stored, /^k8s:enc:secretbox:v1:initial:/);
  assert.doesNotMatch(stored, /swordfish/);
});

step("a second `up` changes nothing", async () => {
  await pulumi(["preview", "--expect-no-changes"]);
  assert.deepEqual(
    await scenario.restartedDuring(NAMES, () => pulumi(["up", "--yes", "--skip-preview", "--expect-no-changes"])),
    [],
  );
});

step("a changed setting shows file by file in `preview --diff`", async () => {
  await stack.configure({ nodes: nodesFor(lab, NAMES), kubelet: { config: { maxPods: 200 }, flags: { v: 2 } } });
  const diff = await pulumi(["preview", "--diff"]);
  // For each control plane, and once for the pool.
  assert.equal(diff.match(/^~ \/var\/lib\/kubelet\/config\.yaml/gm).length, 4);
  assert.match(diff, /^cp-2: Will restart: kubelet$/m);
  assert.match(diff, /w-1, w-2: Will restart: kubelet$/m);
  assert.match(diff, /\+maxPods: 200/);
  assert.match(diff, /\+ *--v=2/);
  assert.doesNotMatch(diff, /plan_file|~ \/etc\/containerd/);
  await stack.configure({ nodes: nodesFor(lab, NAMES), kubelet: { config: { maxPods: 200 } } });
  const short = await pulumi(["preview", "--diff"]);
  assert.ok(short.trim().split("\n").length < 100, short);
});

step("a change that crashes the kubelet touches one host, and is rolled back", async () => {
  const fails = /imageGCLowThresholdPercent[^]*cp-1 is back on its previous files, and healthy/;
  const restarted = await scenario.restartedDuring(NAMES, () =>
    up(NAMES, { kubelet: scenario.CRASHING_KUBELET }, { fails }),
  );
  assert.deepEqual(restarted, ["cp-1 kubelet"]);
  assert.deepEqual(await scenario.restartedDuring(NAMES, () => up(NAMES)), []);
});

step("no secret is in plain state, in Pulumi's output, on a command line or in a support bundle", async () => {
  await lab.host("w-2").setLink("down");
  const { output, files } = await scenario.supportBundle().finally(() => lab.host("w-2").setLink("up"));
  assert.match(output, /^cluster\/w-2 gave no logs: No login[^]*the logs of 4 of 5/);
  assert.match(files["cluster/cp-1/kubelet.log"], /imageGCLowThresholdPercent/);
  assert.match(files["summary.txt"], /cluster\/cp-2 +\d{8}T\S+ .* healthy/);
  const { keys, tokens, encryptionKeys, packed } = await secretsOfStack();
  assert.ok(keys.length > 40 && tokens.length === 2 && encryptionKeys.length === 1 && packed.length >= 5);
  const secrets = [...keys, ...tokens, ...encryptionKeys, ...packed];
  const places = {
    state: storedState(),
    output: scenario.transcript.join("\n"),
    "command lines": commandLines(),
    ...files,
  };
  for (const own of [/kubestrap\0stage/, /pulumi\0up/, /kube-apiserver\0--/])
    assert.match(places["command lines"], own);
  for (const [place, text] of Object.entries(places)) {
    assert.ok(!text.includes("PRIVATE KEY"), place);
    assert.equal(secrets.filter((secret) => text.includes(secret)).length, 0, place);
  }
});

for (const [index, victim] of CONTROL_PLANES.entries()) {
  step(`with ${victim} killed, the API still serves the workers`, async () => {
    await lab.host(victim).kill();
    const survivor = `--server=https://${lab.host(CONTROL_PLANES[(index + 1) % 3]).address}:6443`;
    // Each worker must learn of its pod and report on it, through its own proxy.
    const items = ["w-1", "w-2"].map((worker) => busyboxPod(`${worker}-without-${victim}`, worker, "exec sleep inf"));
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    await eventually("a write", 60, () => lab.run(["kubectl", survivor, "apply", "--filename=-"], { input }));
    await lab.run(["kubectl", survivor, "wait", "--for=condition=Ready", "--timeout=90s", "--filename=-"], { input });
    await lab.host(victim).start();
    await eventually(`${victim}'s return`, 120, () =>
      kubectl(`--server=https://${lab.host(victim).address}:6443`, "get", "--raw=/readyz"),
    );
  });
}

step("after all hosts are killed and started again, the cluster returns by itself", async () => {
  await Promise.all(lab.hosts.map((host) => host.kill()));
  await lab.up(NAMES);
  assert.equal(await askHello(lab, 180), "Hello from a pod on w-1");
  await waitForNodes(NAMES);
  assert.equal((await get("secret", "sample")).data.word, btoa("swordfish"));
});

step("`destroy` leaves bare hosts, on which a new cluster comes up with `--parallel 1`", async () => {
  await destroy();
  await assertBare(NAMES);
  const names = ["cp-2", "w-1", "w-2"];
  await up(
    names,
    { network: { podCidrs: ["10.200.0.0/16"] }, kubelet: { cloudConfig: "[Global]" } },
    { flags: ["--parallel=1"] },
  );
  const passed = (await scenario.wordsOf("w-1", "kubelet")).includes("--cloud-config=/etc/kubernetes/cloud.config");
  assert.equal(passed, minorOf(lab.kubernetesVersion) === "1.33");
  assert.deepEqual(await readyNodes(), names);
  await deployHello(lab, "w-2", "w-1");
  assert.equal(await askHello(lab), "Hello from a pod on w-2");
  assert.match((await get("pod", "hello")).status.podIP, /^10\.200\./);
});
