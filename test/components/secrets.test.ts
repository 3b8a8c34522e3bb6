// What every-secret.test.ts cannot tell from the types: secrets in texts and whole maps, unmarked credentials, and hashes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import fc from "fast-check";
import { Cluster, HostService, NodePool } from "../../src";
import { DeferredArgs } from "../../src/components/inputs/deferred-args";
import { nodeRendering } from "../../src/protocol/plan";
import { renderFrom } from "../../src/renderers/feeds";
import { nameOf, renderObjects } from "../../src/renderers/objects";
import { resolveCluster } from "../../src/spec/resolve/cluster";
import { resolveNode } from "../../src/spec/resolve/node";
import { resolvePools } from "../../src/spec/resolve/pool";
import { holdsCredential } from "../../src/spec/secrets/credentials";
import { validateCluster, validateHostService } from "../../src/spec/validate";
import { anyLine, contentsOf, generationOf, POOL_ACCESS, SEEDED, SMALLEST, valid, worker } from "../fixtures";
import { unpacked } from "../payloads";
import { exposureOf, holds } from "./exposure";
import { valueOf } from "./record";

const { secret } = pulumi;
const KEY = "-----BEGIN EC PRIVATE KEY-----\nneedle\n-----END EC PRIVATE KEY-----\n";
const corefile = (word) => `.:53 {\n  health\n  ready\n  kubernetes\n  # ${word}\n}\n`;
const withVariables = (name, ...env) => ({ podPatch: { spec: { containers: [{ name, env }] } } });

const settled = (args) => new DeferredArgs("", { ...SMALLEST, ...args }, validateCluster).settled;
const pathsIn = (pending) =>
  pending.then(
    () => [],
    ({ errors }) => errors.map(({ propertyPath }) => propertyPath),
  );
const refused = (args) => pathsIn(settled(args));

async function rendered(args, fingerprintKey = "key") {
  const { value } = await settled(args);
  const cluster = { ...resolveCluster(value), fingerprintKey };
  const { early, late } = renderObjects(cluster, resolvePools(value));
  const generation = renderFrom(value, nodeRendering(value, "cp-1"));
  const objects = Object.fromEntries([...early, ...late].map((object) => [nameOf(object), object]));
  return { objects, generation, files: contentsOf(generation) };
}

test("a refusal says where the secret would show, and what to use", async () => {
  await assert.rejects(settled({ apiServer: { flags: { "--v": secret(2) } } }), {
    message:
      " is not valid:\n  apiServer.flags.--v: is secret, and would show in the process list; put it in apiServer.files," +
      " for a flag to name. If it is no secret itself, use pulumi.unsecret",
  });
});

test("in what is secret as a whole, settings pass and free text does not", async () => {
  const flags = { v: 2, "feature-gates": "NodeSwap=true", "image-credential-provider-config": "/etc/own.yaml" };
  const config = { evictionHard: { "memory.available": "200Mi" }, cpuManagerPolicy: "static" };
  assert.deepEqual(await refused({ kubelet: secret({ cloudConfig: "needle", flags, config }) }), []);
  const listed = [
    { name: "v", value: "2" },
    { name: "tls-min-version", value: "needle" },
  ];
  assert.deepEqual(await refused({ kubelet: secret({ flags: listed }) }), ["kubelet.flags[1]"]);
  assert.deepEqual(await refused(worker({ labels: secret({ name: "needle", pin: "987654321" }) })), [
    "nodes.w-1.labels.name",
    "nodes.w-1.labels.pin",
  ]);
});

test("an address passes wherever it is, and a URL that holds more does not", async () => {
  const urls = (url) => ({ etcd: { flags: { "listen-metrics-urls": secret(url) } } });
  assert.deepEqual(await refused(urls("http://[fd00::1]:2381")), []);
  assert.deepEqual(await refused(urls("http://10.0.0.11:2381/needle")), ["etcd.flags.listen-metrics-urls"]);
});

test("a document that is a secret text is judged by its parts", async () => {
  const login = '[plugins."io.containerd.cri.v1.images".registry.configs.r.auth]\npassword = "needle"\n';
  const runtime = '[plugins."io.containerd.cri.v1.runtime"]\nenable_cdi = true\n';
  assert.deepEqual(await refused({ containerd: { config: secret(login + runtime) } }), []);
  assert.deepEqual(await refused({ containerd: { config: secret(`${runtime}cdi_spec_dirs = ["needle"]`) } }), [
    'containerd.config.plugins["io.containerd.cri.v1.runtime"]',
  ]);
  const objects = (...more) => ({
    manifests: {
      own: secret(
        [
          "{ apiVersion: v1, kind: Namespace, metadata: { name: shop } }",
          "{ apiVersion: v1, kind: Secret, metadata: { name: a }, stringData: { a: needle } }",
          ...more,
        ].join("\n---\n"),
      ),
    },
  });
  assert.deepEqual(await refused(objects()), []);
  const embedded =
    "{ apiVersion: a/v1, kind: A, metadata: { name: a }, spec: { apiVersion: v1, kind: Secret, a: needle } }";
  assert.deepEqual(await refused(objects(embedded)), ["manifests.own"]);
});

test("a kubelet's log is filtered of the secrets in its configuration, as they are, quoted or folded", () => {
  fc.assert(
    fc.property(anyLine, (text) => {
      const value = `Bearer needle${text}end`;
      const files = contentsOf(generationOf("w-1", { kubelet: { config: { staticPodURLHeader: { Own: [value] } } } }));
      assert.match(files["/etc/systemd/system/kubelet.service"], /^ExecStart=.*log-filter\.sed/m);
      const input = `a ${value} b\n${JSON.stringify(value)}\n`;
      const script = files["/etc/kubernetes/kubelet/log-filter.sed"];
      assert.equal(execFileSync("sed", ["-e", script], { input, encoding: "utf8" }), 'a [secret] b\n"[secret]"\n');
    }),
    SEEDED,
  );
  const { secretKubeletTexts } = resolveNode(
    {
      ...valid({ kubelet: { config: { staticPodURL: "https://a/b", cgroupsPerQOS: true } } }),
      secrets: [["kubelet", "config", "staticPodURL"]],
    },
    "w-1",
  );
  assert.deepEqual(secretKubeletTexts, ["https://a/b"]);
});

test("a secret file is refused if others could read it, by its mode from any layer or as a unit", async () => {
  const files = (content, mode) => ({ host: { files: { "/etc/a": { content, mode } } } });
  assert.deepEqual(await refused(files(secret("needle"), "0640")), []);
  assert.deepEqual(await refused({ ...files("plain", "0644"), ...worker(files(secret("needle"))) }), [
    'nodes.w-1.host.files["/etc/a"].content',
  ]);
  const content = secret("needle");
  const service = {
    ssh: { host: "a" },
    unit: "[Service]\nExecStart=/bin/a",
    files: {
      "/etc/a": { content, mode: "0755" },
      "/etc/systemd/system/a.service.d/own.conf": { content },
      "/etc/systemd/system/a.env": { content },
    },
  };
  assert.deepEqual(await pathsIn(new DeferredArgs("", service, validateHostService).settled), [
    'files["/etc/a"].content',
    'files["/etc/systemd/system/a.service.d/own.conf"].content',
  ]);
});

test("an add-on reads its secrets from Secrets, to which nodes get no right", async () => {
  const env = [
    { name: "KEY", value: secret("a$$b") },
    { name: "PLAIN", value: "$(KEY)" },
  ];
  const { objects } = await rendered({
    network: { coreDns: { config: secret(corefile("needle")), ...withVariables("coredns", ...env) } },
  });
  const { volumes, containers } = objects["deployment/coredns"].spec.template.spec;
  assert.deepEqual(volumes, [{ name: "files", secret: { secretName: "coredns-secret-files" } }]);
  assert.equal(atob(objects["secret/coredns-secret-files"].data.Corefile), corefile("needle"));
  assert.deepEqual(containers[0].env, [
    { name: "KEY", valueFrom: { secretKeyRef: { name: "coredns-secret-env", key: "coredns.KEY" } } },
    env[1],
  ]);
  assert.deepEqual(objects["secret/coredns-secret-env"].data, { "coredns.KEY": btoa("a$b") });
  assert.ok(!objects["configmap/coredns"]);
  assert.doesNotMatch(JSON.stringify(objects["role/kubestrap:node-reads"]), /secret|coredns/);
  assert.deepEqual(
    await refused({ network: { coreDns: withVariables("coredns", { name: "A", value: secret("$(B):needle") }) } }),
    ["network.coreDns.podPatch.spec.containers[0].env[0].value"],
  );
});

test("no hash that others can read confirms a guess, and a new secret still restarts what reads it", async () => {
  const args = (word) => ({
    kubelet: { config: { maxPods: 50, tracing: { endpoint: secret(word) } } },
    apiServer: { files: { a: secret(word) } },
    scheduler: { config: { profiles: [{ schedulerName: secret(word) }] } },
    network: {
      coreDns: { config: secret(corefile(word)) },
      kubeProxy: withVariables("kube-proxy", { name: "A", value: secret(word) }),
    },
  });
  const [first, second, otherKey] = [
    await rendered(args("a")),
    await rendered(args("b")),
    await rendered(args("a"), "other"),
  ];
  const published = ({ objects, generation, files }) => [
    objects["configmap/kubelet-config-default-1.34"],
    generation.settings.config_record,
    ...["kube-apiserver", "kube-scheduler"].map((name) => files[`/etc/kubernetes/manifests/${name}.yaml`]),
  ];
  assert.deepEqual(published(first), published(second));
  assert.match(published(first)[0].data.kubelet, /maxPods: 50\n[^]*tracing: \(secret\)\n/);
  const own = first.generation.services
    .flatMap(({ files = [] }) => files)
    .find(({ path }) => path.endsWith("/files/a"));
  assert.deepEqual(own.restarts, ["kube-apiserver"]);
  for (const name of ["deployment/coredns", "daemonset/kube-proxy"]) {
    const versions = [first, second, otherKey].map(
      ({ objects }) => objects[name].spec.template.metadata.annotations["kubestrap/files-version"],
    );
    assert.equal(new Set(versions).size, 3, name);
  }
});

test("a pool takes from its cluster which parts of an argument are secret", async () => {
  const kubelet = {
    cloudConfig: secret("hunter2"),
    flags: { "tls-min-version": "VersionTLS13" },
    config: { maxPods: 50, tracing: { endpoint: secret("needle:4317") } },
  };
  const { onHosts } = await exposureOf(() => {
    const cluster = new Cluster("c", { ...SMALLEST, kubelet }).poolAccess;
    return valueOf(new NodePool("team", { cluster, nodes: { "t-1": { address: "10.0.1.11" } } }).ready);
  });
  assert.match(onHosts, /kubelet-config-pool.team.*maxPods: 50[^"]*tracing: \(secret\)/);
  assert.doesNotMatch(onHosts, /needle|hunter2/);
});

test("a pool accepts what an earlier release calls secret as a whole", async () => {
  const access = JSON.parse(POOL_ACCESS);
  access.inherited.kubelet = {
    isSecret: true,
    value: { flags: { "tls-min-version": "VersionTLS13" }, config: { tracing: { endpoint: "needle:1" } } },
  };
  const args = { cluster: JSON.stringify(access), addressRanges: ["10.0.1.0/24"] };
  const { onHosts } = await exposureOf(() => valueOf(new NodePool("team", args).ready));
  assert.match(onHosts, /--tls-min-version=VersionTLS13/);
  assert.doesNotMatch(onHosts, /needle/);
});

test("what is plainly a credential stays out of state, diffs and plans, though it is not marked", async () => {
  const auth = { username: "ops", password: "needle" };
  const args = {
    ...SMALLEST,
    kubelet: {
      config: { maxPods: 50, staticPodURL: "https://ops:needle@a.example", staticPodURLHeader: { Own: ["needle"] } },
      env: { CLOUD_TOKEN: pulumi.output("needle") },
    },
    containerd: { config: { plugins: { "io.containerd.cri.v1.images": { registry: { configs: { r: { auth } } } } } } },
    apiServer: {
      files: { "a.key": KEY, kubeconfig: `client-key-data: ${btoa(KEY)}` },
      env: { https_proxy: "http://a:needle@b" },
    },
    network: { flannel: { config: { Backend: { Type: "wireguard", PSK: "needle" } } } },
    etcd: { backup: { uploadScript: "export AWS_SECRET_ACCESS_KEY=needle" } },
    manifests: {
      own: JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: { a: KEY } }),
    },
    ...worker({
      annotations: { own: "postgres://a:needle@b" },
      containerd: {
        config: '[plugins."io.containerd.cri.v1.images".registry.configs.a.auth]\nidentitytoken = "needle"',
      },
    }),
  };
  const service = {
    ssh: { host: "a" },
    unit: "[Service]\nEnvironment=DB_PASSWORD=needle",
    files: { "/etc/a": { content: KEY } },
  };
  const { inPulumi, onHosts } = await exposureOf(() =>
    valueOf(pulumi.all([new Cluster("c", args).ready, new HostService("own", service).ready])),
  );
  for (const [place, text] of Object.entries(inPulumi)) assert.ok(!holds(text, "needle"), place);
  assert.match(inPulumi["the plan"], /maxPods: 50/);
  assert.match(onHosts, /staticPodURL: \(secret\)/);
  assert.doesNotMatch(onHosts, /PSK/);
});

test("each host is told the secret words of its own files, to keep them out of the logs that it quotes", async () => {
  const args = {
    ...SMALLEST,
    ...worker({ host: { files: { "/etc/a": { content: secret("key = a:b@c=d") } } } }),
    apiServer: {
      files: { tokens: secret("needle-token,own") },
      auditPolicy: { rules: [{ level: "None", users: [secret("needle-user")] }] },
    },
    network: { coreDns: { config: secret(corefile("needle-dns")) } },
  };
  const service = {
    ssh: { host: "a" },
    unit: "[Service]",
    files: { "/etc/a": { content: "password=needle-own" }, "/etc/b": { content: "ordinary" } },
  };
  const { sent } = await exposureOf(() =>
    valueOf(pulumi.all([new Cluster("c", args).ready, new HostService("own", service).ready])),
  );
  const wordsOf = (command) => {
    const payload = unpacked(sent[command].stdin);
    return /^secret_words=('[^']*'|\S+)/m.exec(payload)[1].replaceAll("'", "").split("\n");
  };
  const needles = (command) =>
    wordsOf(command)
      .filter((word) => word.startsWith("needle"))
      .sort();
  assert.deepEqual(needles("c/cp-1/stage"), ["needle-token", "needle-token,own", "needle-user"]);
  assert.deepEqual(wordsOf("c/w-1/stage"), ["a:b@c=d"]);
  assert.deepEqual(needles("c/roster"), ["needle-dns"]);
  assert.deepEqual(wordsOf("own/own/stage"), ["password=needle-own", "needle-own", "password"]);
});

test("what only names a credential is none", () => {
  const texts = [
    "https://a.example:8443/path@v1",
    "postgres://ops:$(PASSWORD)@db",
    "automountServiceAccountToken: false\ntokenFile: /var/run/token\nsecret:\n  secretName: a",
    'password = "${PASSWORD}"',
    "staticPodURLHeader: null",
    "-----BEGIN PUBLIC KEY-----",
  ];
  assert.deepEqual(texts.filter(holdsCredential), []);
  assert.ok(!holdsCredential({ "enable-bootstrap-token-auth": "true", "client-secret": "/etc/secret" }));
});
