import assert from "node:assert/strict";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { Cluster, HostService } from "../../src";
import { UNKNOWN } from "../../src/protocol/changes";
import { merge } from "../../src/spec/resolve/merge";
import { SMALLEST, worker } from "../fixtures";
import { record, valueOf, withoutSecrets } from "./record";

const MASK = /secret, fingerprint [0-9a-f]{16}/g;
const unknown = () => pulumi.output(pulumi.unknown);

async function shown(args = {}) {
  const {
    resources,
    find,
    shown: nodes,
  } = await record(() => valueOf(new Cluster("c", { ...SMALLEST, ...args }).caCertificate), true);
  assert.doesNotMatch(withoutSecrets(resources), /hunter/);
  const flat = (path, value) =>
    typeof value === "string"
      ? [[path, value]]
      : Object.entries(value).flatMap(([key, entry]) => flat(`${path} ${key}`, entry));
  const components = resources.filter(({ type }) => /:(Applied|Arguments)$/.test(type));
  assert.doesNotMatch(withoutSecrets(components), /\[secret\]/);
  const objects = merge(...["c/add-ons", "c/manifests"].map((name) => find("Applied", name).inputs));
  return Object.fromEntries(Object.entries({ ...nodes, c: objects }).flatMap(([name, inputs]) => flat(name, inputs)));
}

const differing = (first, second) =>
  Object.keys({ ...first, ...second })
    .filter((key) => first[key] !== second[key])
    .sort();
const unknownIn = (entries) =>
  Object.keys(entries)
    .filter((key) => entries[key] === UNKNOWN)
    .sort();

test("a secret hides its own lines, and nothing else", async () => {
  const args = (word) => ({
    apiServer: { auditPolicy: { rules: [{ level: "None", users: [pulumi.secret(word)] }] }, flags: { v: 2 } },
    kubelet: { config: { maxPods: 50, tracing: { endpoint: pulumi.secret(word) } } },
    network: {
      coreDns: {
        podPatch: { spec: { containers: [{ name: "coredns", env: [{ name: "KEY", value: pulumi.secret(word) }] }] } },
      },
    },
    host: { files: { "/etc/a": { content: pulumi.secret(word) }, "/etc/b": { content: "plain" } } },
    manifests: {
      own: "{ apiVersion: v1, kind: ConfigMap, metadata: { name: own } }",
      hidden: pulumi.secret(`{ apiVersion: v1, kind: Secret, metadata: { name: b }, stringData: { a: ${word} } }`),
    },
    ...worker({ labels: { key: pulumi.secret(`10.0.0.${word.at(-1)}`), disk: "ssd" } }),
  });
  const [first, second] = [await shown(args("hunter2")), await shown(args("hunter3"))];
  const manifest = first["c/cp-1 files /etc/kubernetes/manifests/kube-apiserver.yaml"];
  // The files' version, and the pod's uid.
  assert.equal(manifest.match(MASK).length, 2);
  assert.match(manifest, /--v=2/);
  assert.match(first["c/w-1 files /var/lib/kubelet/config.yaml"], /^maxPods: 50$/m);
  assert.match(first["c objects deployment/coredns"], /replicas: 2/);
  assert.deepEqual([first["c/w-1 files /etc/b"], first["c/w-1 metadata labels disk"]], ["plain", "ssd"]);
  assert.match(first["c manifests own ConfigMap default own"], /name: own/);
  assert.deepEqual(differing(first, second), [
    "c manifests hidden Secret default b",
    "c objects deployment/coredns",
    "c objects secret/coredns-secret-env",
    "c/cp-1 files /etc/a",
    "c/cp-1 files /etc/kubernetes/kube-apiserver/audit-policy.yaml",
    "c/cp-1 files /etc/kubernetes/kubelet/log-filter.sed",
    "c/cp-1 files /var/lib/kubelet/config.yaml",
    "c/w-1 files /etc/a",
    "c/w-1 files /etc/kubernetes/kubelet/log-filter.sed",
    "c/w-1 files /var/lib/kubelet/config.yaml",
    "c/w-1 metadata labels key",
  ]);
});

test("even a secret version or address stays out of what is shown", async () => {
  const entries = await shown({
    kubernetesVersion: pulumi.secret("1.34.77"),
    ...worker({ address: pulumi.secret("10.0.0.77"), instanceId: pulumi.secret("vm.77") }),
  });
  assert.doesNotMatch(JSON.stringify(entries), /\.77/);
});

test("an unknown value hides only what depends on it", async () => {
  const entries = await shown({
    apiServer: { auditPolicy: unknown() },
    network: { flannel: { podPatch: unknown() } },
    manifests: { later: unknown(), own: "{ apiVersion: v1, kind: ConfigMap, metadata: { name: own } }" },
    ...worker({
      address: unknown(),
      labels: { zone: unknown(), disk: "ssd" },
      host: { files: { "/etc/a": { content: unknown() } } },
    }),
  });
  assert.deepEqual(
    unknownIn(entries).filter((key) => !/\.(crt|key|conf)$/.test(key)),
    [
      "c manifests later",
      "c objects configmap/kube-flannel",
      "c objects daemonset/kube-flannel",
      "c objects serviceaccount/kube-flannel",
      "c/cp-1 files /etc/kubernetes/kube-apiserver/audit-policy.yaml",
      "c/cp-1 files /etc/kubernetes/manifests/kube-apiserver.yaml",
      "c/w-1 files /etc/a",
      "c/w-1 host address",
      "c/w-1 metadata labels zone",
    ],
  );
  assert.equal(entries["c/w-1 metadata labels disk"], "ssd");
});

test("an unknown version hides every file, and an unknown control plane only the workers' proxy", async () => {
  assert.equal((await shown({ kubernetesVersion: unknown() }))["c/w-1 files"], UNKNOWN);
  const grown = await shown({ nodes: { ...SMALLEST.nodes, "cp-2": { role: "control-plane", address: unknown() } } });
  assert.deepEqual(
    unknownIn(grown).filter((key) => !key.startsWith("c/cp-2")),
    ["c/w-1 files /etc/kubernetes/kube-api-proxy/haproxy.cfg"],
  );
});

test("a HostService shows its files singly, and stores no credential in plain", async () => {
  const files = { "/etc/a": { content: pulumi.secret("hunter2") }, "/etc/b": { content: unknown() } };
  const args = { ssh: { host: "a.example", password: "hunter3" }, unit: "[Service]\r\nExecStart=/bin/a", files };
  const { resources, find, waitsFor } = await record(() => valueOf(new HostService("web", args).urn), true);
  const {
    "/etc/a": secret,
    "/etc/b": later,
    "/etc/systemd/system/web.service": unit,
  } = find("Applied", "web/web/files").inputs.files;
  assert.deepEqual([secret.replace(MASK, ""), later, unit], ["", UNKNOWN, "[Service]\nExecStart=/bin/a\n"]);
  assert.doesNotMatch(withoutSecrets(resources), /hunter/);
  assert.ok(waitsFor("web/web/roll", "web/web/stage"));
});
