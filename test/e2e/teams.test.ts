// Pools in stacks of their own: one of hosts that it dials, and one of hosts that boot from its user data.
import assert from "node:assert/strict";
import { labSettings } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { apply, askHello, deployHello } from "../../lab/workload";
import * as scenario from "./scenario";
import { storedState, watchCommandLines } from "./secrets";

const { get, kubectl, lab, nodeNames, pulumi, step } = scenario;
const OWN = ["cp-1", "w-1"];
const edit = scenario.editor(OWN);

let ssh, team, other;

const nodes = (...names) => Object.fromEntries(names.map((name) => [name, { address: lab.host(name).address }]));
const inPool = (cwd, command, args, options) =>
  pulumi(command, { cwd, env: { POOL_ARGS: JSON.stringify(args) }, ...options });
const upPool = (cwd, args, options) => inPool(cwd, ["up", "--yes", "--skip-preview"], args, options);
const dialled = (...names) => ({ ssh, nodes: nodes(...names), labels: { team: "data" } });
const SCALED = {
  name: "scaled",
  addressRanges: ["10.77.0.0/25"],
  labels: { size: "small" },
  annotations: { note: "a 'b' $c" },
};

scenario.withHosts([...OWN, "t-1", "t-2", "a-1"]);

step("a pool in another stack joins, from the cluster's outputs", async () => {
  await edit();
  ({ ssh } = await labSettings(lab.kubernetesVersion));
  [team, other] = [
    await scenario.userProject("pool-program.js", "team"),
    await scenario.userProject("pool-program.js", "other"),
  ];
  assert.deepEqual(await scenario.restartedDuring(OWN, () => upPool(team, dialled("t-1", "t-2"))), []);
  assert.deepEqual(await scenario.readyNodes(), ["cp-1", "t-1", "t-2", "w-1"]);
  assert.equal((await get("node", "t-1")).metadata.labels.team, "data");
  await deployHello(lab, "w-1", "t-1");
  assert.equal(await askHello(lab), "Hello from a pod on w-1");
  assert.doesNotMatch(storedState(team), /PRIVATE KEY/);
});

step("its previews are empty, or show the files that change", async () => {
  await inPool(team, ["preview", "--expect-no-changes"], dialled("t-1", "t-2"));
  const changed = { ...dialled("t-1", "t-2"), kubelet: { config: { maxPods: 77 } } };
  assert.match(await inPool(team, ["preview", "--diff"], changed), /Will restart: kubelet[^]*\+maxPods: 77/);
});

step("neither stack removes the other's nodes or objects", async () => {
  await upPool(team, dialled("t-1"));
  await edit({ repair: "1" });
  assert.deepEqual(await nodeNames(), ["cp-1", "t-1", "w-1"]);
  await scenario.assertBare(["t-2"]);
  await kubectl(
    "--namespace=kube-system",
    "get",
    "configmap",
    "kubelet-config-pool.team-1.34",
    "kubelet-config-default-1.34",
  );
});

step("a pool's name, a node's name and a host each belong to one stack", async () => {
  await upPool(other, dialled("t-2"), { fails: /already has a pool named team/ });
  const under = (name, host) => ({ name: "second", ssh, nodes: { [name]: nodes(host)[host] } });
  await upPool(other, under("w-1", "t-2"), { fails: /already has a node w-1, which belongs to its own program/ });
  await upPool(other, under("t-1", "t-1"), { fails: /is node t-1 of another cluster/ });
  await scenario.destroy({ cwd: other });
  await scenario.assertBare(["t-2"]);
  assert.deepEqual(await scenario.readyNodes(), ["cp-1", "t-1", "w-1"]);
});

step("a new CA is activated only once the pool has it", async () => {
  const rotating = (active) => ({ pki: { kubernetesCa: { keys: { initial: {}, next: {} }, active } } });
  await edit(rotating("initial"));
  await edit(rotating("next"), { fails: /pool team has yet to get pki.kubernetesCa.keys.next/ });
  await upPool(team, dialled("t-1"));
  await edit(rotating("next"));
  await upPool(team, dialled("t-1"));
  // The API server closes its connections to kubelets, the one in use too, on first seeing its new client certificate.
  await eventually("the API server to take up its certificate", 30, () => scenario.configz("t-1"));
  assert.equal(await scenario.runPod("rotated", "t-1", "echo here"), "here\n");
});

let userData;
const boot = (name) => lab.host(name).attempt("bash", { input: userData.replace("{1..10}", "0") });

step("a host joins by user data, with no resource of its own", async () => {
  await upPool(other, SCALED, { fails: /Control planes need openssl/ });
  await lab.host("cp-1").install("openssl");
  await upPool(other, SCALED);
  await inPool(other, ["preview", "--expect-no-changes"], SCALED);
  userData = await scenario.outputOf("userData", other);
  assert.ok(userData.length < 16 << 10);
  assert.doesNotMatch(userData, /PRIVATE KEY/);

  const commandLines = watchCommandLines();
  const { code, output } = await boot("a-1");
  assert.equal(code, 0, output);
  const token = /^token=(.+)$/m.exec(userData)[1];
  assert.ok(![commandLines(), output, storedState(other)].some((text) => text.includes(token)));
  await scenario.waitForNodes(["a-1", "cp-1", "t-1", "w-1"]);
  const { labels, annotations } = (await get("node", "a-1")).metadata;
  assert.deepEqual([labels.size, annotations.note], ["small", SCALED.annotations.note]);
  await eventually("its serving certificate", 60, () => scenario.configz("a-1"));
  assert.equal(await scenario.runPod("scaled", "a-1", "wget -qO- http://hello"), "Hello from a pod on w-1\n");
});

step("its serving certificates are approved only for its own name, within the ranges", async () => {
  const own = `DNS:a-1,IP:${lab.host("a-1").address}`;
  const others = [
    "IP:10.77.0.200",
    "DNS:kubernetes",
    `IP:${lab.host("cp-1").address}`,
    `IP:${lab.host("w-1").address}`,
  ];
  const make =
    "openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null -subj /O=system:nodes/CN=system:node:a-1";
  for (const [index, names] of [...others.map((name) => `${own},${name}`), own].entries()) {
    const request = btoa(await lab.run([...make.split(" "), "-addext", `subjectAltName=${names}`]));
    const spec = { request, signerName: "kubernetes.io/kubelet-serving", usages: ["digital signature", "server auth"] };
    const input = JSON.stringify({
      apiVersion: "certificates.k8s.io/v1",
      kind: "CertificateSigningRequest",
      metadata: { name: `try-${index}` },
      spec,
    });
    await lab
      .host("a-1")
      .run("/var/lib/kubestrap/bin/kubectl --kubeconfig /etc/kubernetes/kubelet.conf create --validate=false -f -", {
        input,
      });
  }
  await kubectl("wait", "--for=condition=Approved", "--timeout=60s", `csr/try-${others.length}`);
  const approved = (await get("csr")).items.filter(
    ({ metadata, status }) => /^try-/.test(metadata.name) && status.conditions,
  );
  assert.equal(approved.length, 1);
});

step("a host whose name is taken stays out, and so does any once the token has expired", async () => {
  await lab.host("t-2").run("hostname W-1");
  assert.match((await boot("t-2")).output, /already has a node w-1, which is not of this pool/);
  await upPool(other, { ...SCALED, tokenValidityDays: 7 });
  assert.notEqual(await scenario.outputOf("userData", other), userData);
  assert.ok((await nodeNames()).includes("a-1"));

  const name = `bootstrap-token-${/^token=(\w+)/m.exec(userData)[1]}`;
  await apply(lab, [
    {
      apiVersion: "v1",
      kind: "Secret",
      type: "bootstrap.kubernetes.io/token",
      metadata: { name, namespace: "kube-system" },
      stringData: { expiration: "2020-01-01T00:00:00Z" },
    },
  ]);
  await eventually("a refusal", 60, async () => assert.match((await boot("t-2")).output, /If its token has expired/));
  await scenario.assertBare(["t-2"]);
});

step("`destroy` takes each pool's nodes and objects out of the cluster", async () => {
  await scenario.destroy({ cwd: team, fails: /default\/client on t-1 has no controller/ });
  await kubectl("delete", "pod/client");
  for (const cwd of [team, other]) await scenario.destroy({ cwd });
  assert.deepEqual(await nodeNames(), OWN);
  await scenario.assertBare(["t-1"]);
  const kinds = "secrets,configmaps,roles,rolebindings,clusterroles,clusterrolebindings";
  assert.deepEqual(
    (await get(kinds, "--all-namespaces", "--selector=kubestrap/owner,kubestrap/owner!=cluster")).items,
    [],
  );
});
