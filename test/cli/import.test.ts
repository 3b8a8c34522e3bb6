import assert from "node:assert/strict";
import { test } from "node:test";
import { transformSync } from "esbuild";
import fc from "fast-check";
import { argumentsOf } from "../../src/cli/import/arguments";
import { problemsOf, refuseOverwriting } from "../../src/cli/import/command";
import { mapLeaves, Stored } from "../../src/cli/import/draft";
import { hardeningOf, programOf, storedIn } from "../../src/cli/import/program";
import { loginFrom } from "../../src/cli/import/survey";
import { changesFromKubeadm } from "../../src/components/preview/kubeadms-files";
import { comparableFiles } from "../../src/driver/kubeadm/former-files";
import { anyText, documentAt, objectsOf, problemsOf as problemsOfProgram, SEEDED, valid } from "../fixtures";
import { CA, edit, kubeadmCluster, surveyOf } from "../kubeadm-fixture";

async function imported(change = () => {}, podCidrs) {
  const live = kubeadmCluster();
  change(live);
  const [args, obstacles] = await argumentsOf(await surveyOf(live), podCidrs);
  const plain = mapLeaves(args, (leaf) => (leaf instanceof Stored ? leaf.text : leaf));
  return { args, plain, problems: [...obstacles, ...problemsOf(args)] };
}

async function soundly(change) {
  const result = await imported(change);
  assert.deepEqual(result.problems, []);
  return result;
}

/** The arguments that a program gives, with its config's keys in the place of their values. */
function run(program) {
  let given;
  const modules = {
    "@pulumi/pulumi": {
      Config: class {
        require = (key) => key;
        requireSecret = (key) => `secret ${key}`;
      },
    },
    kubestrap: {
      Cluster: class {
        constructor(_, args) {
          given = args;
        }
      },
    },
  };
  new Function("require", "module", transformSync(program, { loader: "ts", format: "cjs" }).code)(
    (name) => modules[name],
    {},
  );
  return given;
}

const API_SERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml";

test("a stock cluster's program keeps its behaviour, and has its keys only by name", async () => {
  const { args } = await soundly();
  const program = programOf(args);
  assert.doesNotMatch(program, /BEGIN/);
  assert.deepEqual(run(program).pki.etcdCa.keys.initial, { certificate: "etcdCaCertificate", key: "secret etcdCaKey" });
  assert.deepEqual(run(program).kubelet, { config: { systemReserved: {}, shutdownGracePeriod: "0s" } });
  assert.deepEqual(run(program).artifacts, { binaries: { etcd: { version: "3.6.5" } } });
  assert.equal(hardeningOf(args).length, 7);
});

test("any text stays that text in the program", () => {
  fc.assert(
    fc.property(anyText, anyText, (key, text) => {
      const args = { [`k${key}`]: [text, `${text}\n\${a}\`\\`] };
      assert.deepEqual(run(programOf(args)), args);
    }),
    SEEDED,
  );
});

test("a file that a flag names goes into the stack as a secret, and its mount goes", async () => {
  const { args, plain } = await soundly((live) =>
    edit(live, "kube-apiserver", ["token-auth-file=/in/tokens.csv"], { "tokens.csv": "hunter2,me,1" }),
  );
  assert.equal(plain.apiServer.flags["token-auth-file"], "/etc/kubernetes/kube-apiserver/files/tokens.csv");
  assert.equal(plain.apiServer.podPatch, undefined);
  assert.ok([...storedIn(args).keys()].some(({ text, isSecret }) => text === "hunter2,me,1" && isSecret));
  assert.doesNotMatch(programOf(args), /hunter2/);
});

test("OIDC flags become the same authenticator", async () => {
  const flags = [
    "oidc-issuer-url=https://id.example",
    "oidc-client-id=k8s",
    "oidc-groups-claim=groups",
    "oidc-required-claim=hd=a=b",
    "oidc-ca-file=/in/ca.pem",
  ];
  const { plain } = await soundly((live) => edit(live, "kube-apiserver", flags, { "ca.pem": CA.cert }));
  assert.deepEqual(JSON.parse(JSON.stringify(plain.apiServer.authentication.jwt)), [
    {
      issuer: { url: "https://id.example", audiences: ["k8s"], certificateAuthority: CA.cert },
      claimMappings: {
        username: { claim: "sub", prefix: "https://id.example#" },
        groups: { claim: "groups", prefix: "" },
      },
      claimValidationRules: [{ claim: "hd", requiredValue: "a=b" }],
    },
  ]);
});

test("a cluster's own hardening is kept, and no audit log of its is deleted", async () => {
  const files = {
    "admission.yaml": "plugins: [{ name: PodSecurity, path: /in/pss.yaml }]",
    "pss.yaml": "{ kind: PodSecurityConfiguration, defaults: { enforce: restricted } }",
    "audit.yaml": "{ apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{ level: Request }] }",
  };
  const flags = [
    "anonymous-auth=false",
    "admission-control-config-file=/in/admission.yaml",
    "audit-policy-file=/in/audit.yaml",
    "audit-log-path=/var/log/kubernetes/audit.log",
  ];
  const { plain } = await soundly((live) => edit(live, "kube-apiserver", flags, files));
  const folder = "/etc/kubernetes/kube-apiserver";
  assert.equal(documentAt(`${folder}/admission.yaml`, plain).plugins[0].configuration.defaults.enforce, "restricted");
  assert.equal(documentAt(`${folder}/authentication.yaml`, plain).anonymous.conditions.length, 3);
  assert.ok(documentAt(API_SERVER, plain).spec.containers[0].command.includes("--audit-log-maxage=0"));
});

const encrypting = (provider) => (live) =>
  edit(live, "kube-apiserver", ["encryption-provider-config=/in/keys.yaml"], {
    "keys.yaml": `resources: [{ resources: [secrets], providers: [{ ${provider}: { keys: [{ name: key1, secret: ${btoa("k".repeat(32))} }] } }, { identity: {} }] }]`,
  });

const firstProvider = (args) =>
  Object.keys(documentAt("/etc/kubernetes/kube-apiserver/encryption.yaml", args).resources[0].providers[0])[0];

test("until the commit, Secrets are written as kubeadm can read them, and its kubelets and add-ons are let be", async () => {
  const [{ plain }, { plain: sealed }] = [await soundly(), await soundly(encrypting("secretbox"))];
  const running = { ...plain, network: { flannel: { enabled: false } } };
  const committed = { ...running, adoption: "commit" };
  assert.deepEqual([running, sealed, committed].map(firstProvider), ["identity", "secretbox", "secretbox"]);
  const verifies = (args) =>
    documentAt(API_SERVER, args).spec.containers[0].command.join().includes("kubelet-certificate-authority");
  assert.deepEqual([running, committed].map(verifies), [false, true]);
  assert.deepEqual(
    [running, committed].map((args) => "daemonset/kube-proxy" in objectsOf(args)),
    [false, true],
  );
});

test("what cannot be said in a program is reported together", async () => {
  const { problems } = await imported((live) => {
    encrypting("aescbc")(live);
    edit(live, "kube-apiserver", ["etcd-prefix=/other"]);
    live.cp.pods["kube-controller-manager"].spec.containers[0].command.splice(1);
    live.worker.config.port = 10251;
  });
  const expected = [/no podSubnet/, /encrypt in a way that cannot/, /etcd-prefix/, /w-1.*port/];
  assert.deepEqual(
    expected.map((pattern) => problems.filter((line) => pattern.test(line)).length),
    [1, 1, 1, 1],
    problems.join("\n"),
  );
  assert.equal(problems.length, 4);
});

test("what kubeadm could not take back must wait for the commit", async () => {
  const { plain } = await soundly();
  const pki = { ...plain.pki, etcdCa: undefined };
  const edits = { pki, containerd: {}, network: {}, etcd: { restore: { id: "a", node: "cp-1" } } };
  const paths = (adoption) => problemsOfProgram({ ...plain, ...edits, adoption }).map((line) => line.split(":")[0]);
  assert.deepEqual(paths("trial"), ["pki.etcdCa", "network.flannel.enabled", "etcd.restore", "containerd.managed"]);
  assert.deepEqual(paths("commit"), []);
});

test("the preview's old side has no credential", async () => {
  const live = kubeadmCluster();
  live.cp.pods["kube-apiserver"].spec.containers[0].env = [{ name: "HTTPS_PROXY", value: "http://me:hunter2@proxy" }];
  live.cp.kubelet.push("--manifest-url=https://me:hunter2@files");
  const text = Object.values(comparableFiles((await surveyOf(live)).hosts[0])).join("");
  assert.match(text, /HTTPS_PROXY/);
  assert.doesNotMatch(text, /hunter2/);
});

test("nor a value that the program marks as a secret", async () => {
  const live = kubeadmCluster();
  Object.assign(live.worker.config, { kubeletCgroups: "/hunter2", maxPods: 7 });
  const old = comparableFiles((await surveyOf(live)).hosts[1]);
  const changes = changesFromKubeadm(
    "w-1",
    old,
    valid({ kubelet: { config: { kubeletCgroups: "/hunter2" } } }),
    valid(),
  );
  const text = changes.flatMap(({ lines }) => lines).join("\n");
  assert.match(text, /^-maxPods: 7$/m);
  assert.doesNotMatch(text, /hunter2/);
});

test("a login is read as ssh takes it", async () => {
  const read = async (text) => ((ssh) => [ssh.user, ssh.host, ssh.port])(await loginFrom(text, {}));
  assert.deepEqual(
    await Promise.all(["cp.example", " ssh://ops@10.0.0.1:2222", "ops@[fd00::1]:22", "fd00::1"].map(read)),
    [
      [undefined, "cp.example", undefined],
      ["ops", "10.0.0.1", 2222],
      ["ops", "fd00::1", 22],
      [undefined, "fd00::1", undefined],
    ],
  );
  await assert.rejects(loginFrom("ops@cp:ssh", {}), /ssh.host: must be/);
});

test("another cluster's keys in the stack are never overwritten", async () => {
  const stored = storedIn((await soundly()).args);
  refuseOverwriting(stored, { "own:etcdCaKey": { value: CA.key.trim() }, "own:region": { value: "a" } });
  assert.throws(
    () => refuseOverwriting(stored, { "own:etcdCaKey": { value: "other" } }),
    /other values for etcdCaKey\. Use/,
  );
});

test("an endpoint keeps any port but the usual one", async () => {
  const endpointFor = async (endpoint) => {
    const data = { ClusterConfiguration: `controlPlaneEndpoint: ${endpoint}` };
    const record = { kind: "ConfigMap", metadata: { name: "kubeadm-config" }, data };
    return (await soundly(({ objects }) => objects.push(record))).plain.endpoint;
  };
  assert.deepEqual(
    [await endpointFor("api.example:6443"), await endpointFor("api.example:64430")],
    ["api.example", "api.example:64430"],
  );
});
