import assert from "node:assert/strict";
import { generateKeyPairSync, randomBytes, X509Certificate } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../lab/shell";
import { hostNames } from "../../lab/stack";
import { apply, askHello, deployHello } from "../../lab/workload";
import { resourcesIn } from "../../src/cli/stack-state";
import { certificatesIn } from "../../src/spec/parse/pem";
import { merge } from "../../src/spec/resolve/merge";
import { certificate, expired, IS_CA } from "../certificates";
import * as scenario from "./scenario";
import { assertWritesKept, refreshClient, startWrites } from "./traffic";

const { etcdctl, get, kubectl, lab, preview, restartedDuring, step, up } = scenario;
const NAMES = hostNames(3, 1);
const KUBELET_CERTIFICATE = "/var/lib/kubelet/pki/kubelet-client-current.pem";

const root = certificate("/CN=Company root", { days: 900 });
const own = {
  kubernetes: certificate("/CN=Company Kubernetes", { issuer: root, days: 800, extension: IS_CA, type: "rsa" }),
  etcd: certificate("/CN=Company etcd", { days: 800 }),
  serviceAccount: generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" }),
  encryption: randomBytes(32).toString("base64"),
};

/** Every keyring at one step. Its `next` is the user's own key, but for the front proxy's. */
function keyrings(active, ...names) {
  const keyring = (next) => ({
    active,
    keys: Object.fromEntries(names.map((name) => [name, name === "next" ? next : {}])),
  });
  return {
    rollout: { timeoutSeconds: 180 },
    pki: {
      kubernetesCa: keyring({ key: own.kubernetes.key, certificate: own.kubernetes.cert, chain: root.cert }),
      etcdCa: keyring({ key: own.etcd.key.replaceAll("\n", "\r\n"), certificate: own.etcd.cert }),
      frontProxyCa: keyring({}),
      serviceAccount: keyring({ key: own.serviceAccount }),
    },
    encryption: { keyring: keyring({ key: own.encryption }) },
  };
}

const [ADDED, ACTIVATED] = ["initial", "next"].map((active) => keyrings(active, "initial", "next"));
const REMOVED = keyrings("next", "next");

const scratch = (name, text) => (writeFileSync(join(lab.directory, name), text), join(lab.directory, name));
const ofPod = (file) => kubectl("exec", "client", "--", "cat", `/var/run/secrets/kubernetes.io/serviceaccount/${file}`);
const legacyToken = async () => atob((await get("secret", "legacy")).data.token);
const keyOf = async (path) => /secretbox:v1:([^:]+):/.exec(await etcdctl("cp-1", `get /registry/${path}`))[1];

async function statusFor(token, host = "cp-1") {
  const curl = ["curl", "-sS", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}", "--header", "@-"];
  const url = `https://${lab.host(host).address}:6443/version`;
  return lab.run([...curl, "--cacert", scratch("pod-ca", await ofPod("ca.crt")), url], {
    input: `Authorization: Bearer ${token}`,
  });
}

async function servedBy(host, port) {
  const connect = `openssl s_client -showcerts -connect ${lab.host(host).address}:${port} </dev/null`;
  return certificatesIn((await lab.attempt(["sh", "-c", connect])).stdout);
}

async function allServed(hosts) {
  const ports = hosts.flatMap((host) => (host === "w-1" ? [10250] : [6443, 2379, 10250]).map((port) => [host, port]));
  return Promise.all(ports.map(async (place) => (await servedBy(...place))[0]));
}

let firstContainer;

async function rotate(args) {
  await up(NAMES, args);
  await refreshClient();
  await assertWritesKept();
  assert.equal((await get("pod", "client")).status.containerStatuses[0].containerID, firstContainer);
  for (const token of [await ofPod("token"), await legacyToken()]) assert.equal(await statusFor(token, "cp-3"), "200");
  assert.equal(await askHello(lab), "Hello from a pod on w-1");
}

async function assertRefused(args, fails) {
  await preview(NAMES, args, { fails });
  assert.deepEqual(await restartedDuring(NAMES, () => up(NAMES, args, { fails })), []);
}

let firstState, firstToken;

scenario.withHosts(NAMES);

step("a cluster comes up with a pod, a token Secret, and a ConfigMap that is encrypted", async () => {
  await up(NAMES, { encryption: { resources: ["configmaps"] } });
  await Promise.all([startWrites(), deployHello(lab, "w-1", "w-1")]);
  const annotations = { "kubernetes.io/service-account.name": "default" };
  const type = "kubernetes.io/service-account-token";
  await apply(lab, [{ apiVersion: "v1", kind: "Secret", type, metadata: { name: "legacy", annotations } }]);
  await kubectl("create", "secret", "generic", "kept", "--from-literal=word=needle");
  await kubectl("create", "configmap", "kept");
  firstContainer = (await get("pod", "client")).status.containerStatuses[0].containerID;
  [firstState, firstToken] = [await scenario.exportState(), await ofPod("token")];
});

step("a key that is added and activated at once is refused", () =>
  assertRefused(ACTIVATED, /pki.etcdCa.active: next has yet to reach every node/),
);

step("adding keys makes every host and pod accept them, and signs nothing with them", async () => {
  await rotate(ADDED);
  assert.equal((await servedBy("cp-2", 6443))[0].issuer, "CN=kubernetes");
  assert.equal(await keyOf("secrets/default/kept"), "initial");
});

step("removing the key that is active is refused", () => assertRefused(REMOVED, /keys.initial is still in use/));

step("activating them reissues every certificate and token, and rewrites what was encrypted", async () => {
  await rotate(ACTIVATED);
  const issuers = new Set((await allServed(NAMES)).map(({ issuer }) => issuer));
  assert.deepEqual(issuers, new Set(["CN=Company Kubernetes", "CN=Company etcd"]));
  for (const name of NAMES)
    assert.equal(
      new X509Certificate(await lab.host(name).run(`cat ${KUBELET_CERTIFICATE}`)).issuer,
      "CN=Company Kubernetes",
    );
  // ConfigMaps have left the list, so they are now stored in the clear.
  assert.equal(await keyOf("secrets/default/kept"), "next");
  assert.doesNotMatch(await etcdctl("cp-1", "get /registry/configmaps/default/kept"), /secretbox/);
  assert.notEqual(await ofPod("token"), firstToken);
});

step("removing a key that data still needs is refused", async () => {
  await etcdctl("cp-1", "put /registry/example.com/widgets/old k8s:enc:secretbox:v1:initial:sealed");
  await up(NAMES, REMOVED, {
    fails: /keys.initial still encrypts objects, such as \/registry\/example.com\/widgets\/old/,
  });
  await etcdctl("cp-1", "del /registry/example.com/widgets/old");
});

step("removing the old keys ends all trust in them", async () => {
  assert.match(await preview(NAMES, REMOVED), /pki.kubernetesCa: initial is removed/);
  await rotate(REMOVED);
  assert.equal(await statusFor(firstToken), "401");
  assert.equal(atob((await get("secret", "kept")).data.word), "needle");
  const { data } = await get("--namespace=kube-system", "configmap", "extension-apiserver-authentication");
  assert.deepEqual(
    certificatesIn(data["client-ca-file"] + data["requestheader-client-ca-file"]).map(({ subject }) => subject),
    ["CN=Company Kubernetes", "CN=front-proxy-ca next"],
  );
  const printed = scenario.transcript.join();
  for (const secret of [own.encryption, own.kubernetes.key.split("\n")[10]]) assert.ok(!printed.includes(secret));
});

step("the company's root vouches for the API, and for no client; the intermediate signs kubeconfigs", async () => {
  const stranger = certificate("/O=system:masters/CN=stranger", { issuer: root });
  const credentials = [
    "--cacert",
    scratch("root", root.cert),
    "--cert",
    scratch("stranger", stranger.cert + stranger.key),
  ];
  const url = `https://${lab.host("cp-1").address}:6443/api`;
  assert.equal(JSON.parse(await lab.run(["curl", "-sS", "--noproxy", "*", ...credentials, url])).code, 401);
  const { stdout } = await scenario.kubestrap(["kubeconfig", "--user=ops", "--stack", lab.name]);
  assert.match(await kubectl(`--kubeconfig=${scratch("issued", stdout)}`, "auth", "whoami"), /ops/);
});

step("state that is older than the hosts' keys is refused with hosts unchanged", async () => {
  const newest = await scenario.exportState();
  await scenario.importState(firstState);
  const attempt = () => up(NAMES, { repair: "1" }, { fails: /state is older than the hosts, import the newest/ });
  assert.deepEqual(await restartedDuring(NAMES, attempt), []);
  await scenario.importState(newest);
});

/** Gives each leaf in the state another end, and gives the state. */
async function ageState(change) {
  const state = JSON.parse(await scenario.exportState());
  const leaves = state.deployment.resources.filter(({ type }) => type.endsWith("LocallySignedCert"));
  for (const resource of leaves)
    await change(resource, resourcesIn(JSON.stringify({ deployment: { resources: [resource] } }))[0]);
  const checkpoint = state.deployment.resources.find(({ urn }) => urn.endsWith("/credentials")).inputs;
  checkpoint.stdin = JSON.stringify({ ...JSON.parse(checkpoint.stdin), expiresAt: leaves[0].outputs.validityEndTime });
  await scenario.importState(JSON.stringify(state));
}

step(
  "leaves near their end are announced, renewed by a plain `up`, and served with only kubelets restarted",
  async () => {
    const before = await allServed(NAMES);
    const soon = new Date(Date.now() + 100 * 86_400_000).toISOString();
    await ageState(({ outputs }) => (outputs.validityEndTime = soon));
    assert.match(await preview(NAMES, REMOVED), new RegExp(`certificates expires on ${soon.slice(0, 10)}`));
    const restarted = await restartedDuring(NAMES, () => up(NAMES, REMOVED));
    assert.deepEqual(
      restarted,
      NAMES.map((name) => `${name} kubelet`),
    );
    const old = new Set(before.map(({ serialNumber }) => serialNumber));
    assert.deepEqual(
      (await allServed(NAMES)).filter(({ serialNumber }) => old.has(serialNumber)),
      [],
    );
    const end = await scenario.stack.run(["stack", "output", "certificatesExpireAt"]);
    assert.equal(Math.round((Date.parse(end.trim()) - Date.now()) / 86_400_000), 365);
  },
);

step("with every certificate expired and a control plane dead, one edit and one `up` recover the cluster", async () => {
  const [survivors, issuers] = [["cp-2", "cp-3", "w-1"], []];
  await ageState(async ({ outputs }, { inputs }) => {
    issuers.push({ cert: inputs.caCertPem, key: inputs.caPrivateKeyPem });
    outputs.certPem = await expired(outputs.certPem, issuers.at(-1));
    outputs.validityEndTime = new Date().toISOString();
  });
  await lab.host("cp-1").kill();
  for (const name of survivors) {
    const host = lab.host(name);
    const listing = `find /etc/kubernetes -name '*.key' ! -name issuer.key ! -name service-account.key | sed s/key$/crt/; echo ${KUBELET_CERTIFICATE}`;
    for (const path of (await host.run(listing)).trim().split("\n")) {
      const text = await host.run(`cat ${path}`);
      const leaf = new X509Certificate(text);
      const issuer = issuers.find(({ cert }) => leaf.checkIssued(new X509Certificate(cert)));
      await host.run(`cat >${path}`, { input: text.replace(leaf.toString(), await expired(leaf.toString(), issuer)) });
    }
    // Open connections would outlive their certificates.
    await host.run("systemctl try-restart etcd kubelet; true");
  }
  await assert.rejects(kubectl(`--server=https://${lab.host("cp-2").address}:6443`, "get", "nodes"), /expired|refused/);
  await up(NAMES, merge(REMOVED, { nodes: { "cp-1": { state: "lost" } } }));
  await refreshClient();
  await scenario.waitForNodes(survivors);
  for (const { validTo } of await allServed(survivors)) assert.ok(Date.parse(validTo) > Date.now());
  assert.deepEqual((await scenario.etcdOf("cp-2")).members, ["cp-2", "cp-3"]);
  await assertWritesKept();
  await eventually("the pod's token", 30, async () =>
    assert.equal(await statusFor(await ofPod("token"), "cp-2"), "200"),
  );
});
