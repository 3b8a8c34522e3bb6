import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { GATEWAY } from "../../lab/addresses";
import { Daemon } from "../../lab/daemon";
import { eventually } from "../../lab/shell";
import { apply, busyboxPod } from "../../lab/workload";
import { kubeconfig } from "../../src/renderers/format/kubeconfig";
import { certificate } from "../certificates";
import * as scenario from "./scenario";

const { etcdctl, get, kubectl, lab, restartedDuring, step, wordsOf } = scenario;
const NAMES = ["cp-1", "w-1"];
const AWKWARD = `a "b" 'c' $HOME $(PATH) $$ 100% \\ #;é`;
const ISSUER = `https://${GATEWAY}:8443`;
const COMPONENTS = {
  apiServer: "kube-apiserver",
  controllerManager: "kube-controller-manager",
  scheduler: "kube-scheduler",
};

const edit = scenario.editor(NAMES);
const onControlPlane = (script) => lab.host("cp-1").run("bash -e", { input: script });
const outputs = async () => JSON.parse(await scenario.stack.run(["stack", "output", "nodes", "--json"]));
const stored = (path) => etcdctl("cp-1", `get /registry/${path} --print-value-only`);
const tls = certificate("/CN=issuer", { extension: `subjectAltName=IP:${GATEWAY}` });
const signingKey = generateKeyPairSync("rsa", { modulusLength: 2048 });
const provider = new Daemon(join(lab.directory, "identity-provider"));

function idToken(claims) {
  const parts = [
    { alg: "RS256" },
    { iss: ISSUER, aud: "cluster", exp: Math.round(Date.now() / 1000) + 600, ...claims },
  ];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), signingKey.privateKey).toString("base64url")}`;
}

function withToken(token, ...args) {
  const file = join(lab.directory, "token.kubeconfig");
  writeFileSync(
    file,
    kubeconfig("token", { server: "https://10.77.0.11:6443", "insecure-skip-tls-verify": true }, { token }),
  );
  return kubectl(`--kubeconfig=${file}`, ...args);
}

function podWith(name, spec, namespace = "default") {
  const pod = busyboxPod(name, undefined, "exec sleep inf");
  return { ...pod, metadata: { name, namespace }, spec: { ...pod.spec, ...spec } };
}

after(() => provider.kill());
scenario.withHosts(NAMES);
let earlierToken;

step("by default, Pod Security is at baseline, and anonymous requests get only the health endpoints", async () => {
  await edit();
  await assert.rejects(apply(lab, [podWith("host", { hostPID: true })]), /violates PodSecurity "baseline:latest"/);
  await apply(lab, [podWith("plain")]);
  const status = (path) => onControlPlane(`curl -sko /dev/null -w '%{http_code}' https://127.0.0.1:6443${path}`);
  assert.deepEqual([await status("/readyz"), await status("/version")], ["200", "401"]);
  earlierToken = (await kubectl("create", "token", "default")).trim();
});

step("the API server's settings restart it and no other, and only its node's version changes", async () => {
  const settings = join(lab.directory, "identity-provider.json");
  writeFileSync(settings, JSON.stringify({ url: ISSUER, tls, jwk: signingKey.publicKey.export({ format: "jwk" }) }));
  const program = [process.execPath, "--import", "tsx", join(__dirname, "identity-provider.ts"), settings];
  await provider.start(["nsenter", `--net=/run/netns/kubestrap-${lab.name}`, ...program]);
  const files = "/etc/kubernetes/kube-apiserver/files";
  const webhook = {
    timeout: "3s",
    subjectAccessReviewVersion: "v1",
    matchConditionSubjectAccessReviewVersion: "v1",
    matchConditions: [{ expression: "request.user.startsWith('oidc:')" }],
    failurePolicy: "NoOpinion",
    connectionInfo: { type: "KubeConfigFile", kubeConfigFile: `${files}/webhook.yaml` },
  };
  const apiServer = {
    admission: [
      { name: "PodSecurity", configuration: { exemptions: { namespaces: ["kube-public"] } } },
      "name: PodNodeSelector\nconfiguration:\n  podNodeSelectorPluginConfig: { kube-node-lease: zone=none }",
    ],
    auditPolicy:
      "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: Request\n  resources: [{ resources: [configmaps] }]\n  verbs: [create]\n",
    authentication: {
      apiVersion: "apiserver.config.k8s.io/v1beta1",
      jwt: [
        {
          issuer: { url: ISSUER, audiences: ["cluster"], certificateAuthority: tls.cert.replaceAll("\n", "\r\n") },
          claimMappings: { username: { claim: "sub", prefix: "oidc:" }, groups: { claim: "groups", prefix: "oidc:" } },
        },
      ],
    },
    authorization: { authorizers: [{ type: "Webhook", name: "lab", webhook }] },
    files: {
      "ca.crt": tls.cert,
      "webhook.yaml": kubeconfig(
        "lab",
        { server: `${ISSUER}/authorize`, "certificate-authority": `${files}/ca.crt` },
        {},
      ),
    },
    flags: {
      "--audit-log-path": "/var/log/kubernetes/audit/api.log",
      "service-node-port-range": "20000-21000",
      "enable-admission-plugins": "AlwaysPullImages",
    },
    env: { NOTE: AWKWARD },
    podPatch: { spec: { containers: [{ name: "kube-apiserver", resources: { requests: { memory: "300Mi" } } }] } },
    extraSans: ["API.example.test"],
    serviceAccountIssuers: ["https://new.example.test", "https://old.example.test"],
  };
  const before = await outputs();
  const restarted = await restartedDuring(NAMES, () => edit({ apiServer, encryption: { resources: ["configmaps"] } }));
  assert.deepEqual(restarted, ["cp-1 kube-apiserver"]);
  const now = await outputs();
  assert.deepEqual(
    [now["w-1"], now["cp-1"].ready],
    [{ configVersion: before["w-1"].configVersion, ready: true }, true],
  );
  assert.notEqual(now["cp-1"].configVersion, before["cp-1"].configVersion);
});

step("a user logs in by OIDC token, and a webhook decides what RBAC does not", async () => {
  const token = idToken({ sub: "developer", groups: ["team"] });
  const { status } = JSON.parse(
    await eventually("a login", 40, () => withToken(token, "auth", "whoami", "--output=json")),
  );
  assert.deepEqual([status.userInfo.username, status.userInfo.groups[0]], ["oidc:developer", "oidc:team"]);
  assert.match(await withToken(token, "get", "services"), /kubernetes/);
  await assert.rejects(withToken(token, "get", "secrets"), /Forbidden/);
  await assert.rejects(withToken(idToken({ sub: "developer", aud: "other" }), "get", "--raw=/api"), /logged in/);
});

step("admission plugins have their settings, beside ours", async () => {
  await assert.rejects(apply(lab, [podWith("host", { hostPID: true })]), /violates PodSecurity/);
  await apply(
    lab,
    ["kube-public", "kube-system"].map((namespace) => podWith("host", { hostPID: true }, namespace)),
  );
  await assert.rejects(
    apply(lab, [podWith("zoned", { nodeSelector: { zone: "a" } }, "kube-node-lease")]),
    /node label selector/,
  );
  assert.equal((await get("--namespace=kube-public", "pod/host")).spec.containers[0].imagePullPolicy, "Always");
  assert.ok(
    (await wordsOf("cp-1", "kube-apiserver")).some((word) => /^--enable-admission-plugins=NodeRestriction,/.test(word)),
  );
});

step("the audit log follows the policy, and the chosen resource is encrypted", async () => {
  await kubectl("create", "configmap", "sample", "--from-literal=word=swordfish");
  const lines = (await onControlPlane("cat /var/log/kubernetes/audit/api.log"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    [lines.at(-1).requestObject.data, lines.filter(({ verb }) => verb !== "create")],
    [{ word: "swordfish" }, []],
  );
  assert.match(await stored("configmaps/default/sample"), /^k8s:enc:secretbox:/);
  assert.doesNotMatch(await stored("pods/kube-public/host"), /^k8s:enc/);
});

step("the first issuer signs, earlier tokens still work, and the certificate has its further name", async () => {
  const [, claims] = (await kubectl("create", "token", "default")).split(".");
  assert.equal(JSON.parse(Buffer.from(claims, "base64url")).iss, "https://new.example.test");
  assert.match(await withToken(earlierToken, "auth", "whoami"), /system:serviceaccount:default:default/);
  await kubectl("--tls-server-name=api.example.test", "get", "--raw=/readyz");
  await kubectl("create", "service", "nodeport", "low", "--tcp=80", "--node-port=20001");
});

step("the controller-manager's and the scheduler's settings restart those two alone", async () => {
  const common = (name) => ({
    env: { NOTE: AWKWARD },
    files: { "note.txt": AWKWARD },
    podPatch: `spec:\n  containers:\n  - name: ${name}\n    resources: { requests: { memory: 300Mi } }`,
  });
  const profiles = [
    { schedulerName: "default-scheduler" },
    {
      schedulerName: "packer",
      pluginConfig: [{ name: "NodeResourcesFit", args: { scoringStrategy: { type: "MostAllocated" } } }],
    },
  ];
  const change = {
    controllerManager: {
      ...common("kube-controller-manager"),
      flags: { "bind-address": "0.0.0.0", "terminated-pod-gc-threshold": 77 },
    },
    scheduler: { ...common("kube-scheduler"), flags: { v: 2 }, config: { profiles } },
  };
  assert.deepEqual(await restartedDuring(NAMES, () => edit(change)), ["cp-1 kube-controller", "cp-1 kube-scheduler"]);
  await lab.host("w-1").run("curl -fsk https://10.77.0.11:10257/healthz");
  assert.ok((await wordsOf("cp-1", "kube-controller-manager")).includes("--terminated-pod-gc-threshold=77"));
  assert.ok((await wordsOf("cp-1", "kube-scheduler")).includes("--v=2"));
});

step("a second scheduler profile places a pod", async () => {
  await apply(lab, [podWith("packed", { schedulerName: "packer" })]);
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=90s", "pod/packed"]);
  const { items } = await get("events", "--field-selector=involvedObject.name=packed,reason=Scheduled");
  assert.equal(items[0].reportingComponent, "packer");
});

step("each component has its variables and its patch, and files that only its own uid reads", async () => {
  for (const name of Object.values(COMPONENTS)) {
    assert.ok((await wordsOf("cp-1", name, "environ")).includes(`NOTE=${AWKWARD}`), name);
    const uid = (await onControlPlane(`ps -o uid= -p $(pgrep -ox ${name.slice(0, 15)})`)).trim();
    assert.equal(
      await onControlPlane(`find /etc/kubernetes/${name} -type f -printf '%m %U\\n' | sort -u`),
      `400 ${uid}\n`,
    );
    await eventually(`${name}'s mirror pod`, 60, async () => {
      const { metadata, spec } = await get("--namespace=kube-system", "pod", `${name}-cp-1`);
      assert.match(metadata.annotations["kubestrap/files-version"], /^\w{16}$/);
      assert.deepEqual(Object.keys(spec.containers[0].resources.requests), ["cpu", "memory"]);
    });
  }
  const note = "cat /proc/$(pgrep -ox kube-scheduler)/root/etc/kubernetes/kube-scheduler/files/note.txt";
  assert.equal(await onControlPlane(note), AWKWARD);
});

step("a changed file restarts its component, by the version in its pod", async () => {
  assert.deepEqual(await restartedDuring(NAMES, () => edit({ scheduler: { files: { "note.txt": "new" } } })), [
    "cp-1 kube-scheduler",
  ]);
});

step("etcd takes its flags, and what is no longer to be encrypted stays readable", async () => {
  const flags = {
    "quota-backend-bytes": 3e9,
    "listen-metrics-urls": "http://0.0.0.0:2381",
    "feature-gates": "CompactHashCheck=true",
  };
  await edit({ etcd: { flags }, encryption: null });
  const metrics = await lab.host("w-1").run("curl -fs http://10.77.0.11:2381/metrics");
  assert.match(metrics, /^etcd_server_quota_backend_bytes 3e\+09$/m);
  for (const gate of ["CompactHashCheck", "InitialCorruptCheck"])
    assert.match(metrics, new RegExp(`name="${gate}".*} 1$`, "m"));
  assert.equal((await get("configmap", "sample")).data.word, "swordfish");
  await scenario.pulumi(["preview", "--expect-no-changes"]);
});
