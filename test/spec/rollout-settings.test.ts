import assert from "node:assert/strict";
import { test } from "node:test";
import { validateHostService } from "../../src/spec/validate";
import { generationOf, objectsOf, problemsOf, worker } from "../fixtures";

const inPool = (old, cluster = {}, node = {}) => ({ ...cluster, pools: { old }, ...worker({ pool: "old", ...node }) });
const OLD = { kubernetesVersion: "1.33.4" };
const REMOVED_FLAG = { kubelet: { flags: { "machine-id-file": "/etc/a" } } };

test("a pool that lags has its own kubelet and pause image, and the cluster's kubectl and kube-proxy", () => {
  const args = inPool(OLD, { artifacts: { binaries: { kubelet: { sha256: { amd64: "0".repeat(64) } } } } });
  const { downloads, images } = generationOf("w-1", args);
  const versionOf = (name) => downloads.find((download) => download.name === name).version;
  assert.deepEqual([versionOf("kubelet"), versionOf("kubectl")], ["1.33.4", "1.34.3"]);
  assert.doesNotMatch(JSON.stringify(downloads), /0{64}/);
  assert.ok(images.includes("registry.k8s.io/pause:3.10") && images.includes("registry.k8s.io/kube-proxy:v1.34.3"));
  assert.ok(objectsOf(args)["configmap/kubelet-config-old-1.33"]);
});

test("a pool's and its nodes' settings are checked against the pool's minor, and inherited ones against both", () => {
  const newest = { kubernetesVersion: "1.37.0" };
  const OLD = { kubernetesVersion: "1.34.3" };
  assert.deepEqual(problemsOf(inPool({ ...OLD, ...REMOVED_FLAG }, newest, REMOVED_FLAG)), []);
  assert.match(problemsOf(inPool(REMOVED_FLAG, newest)).join(), /^pools.old.kubelet.flags.machine-id-file: /);
  const inherited = { ...newest, kubelet: { config: { memoryReservationPolicy: "None" } } };
  assert.match(
    problemsOf(inPool(OLD, inherited)).join(),
    /^kubelet.config.memoryReservationPolicy: .*the pool old is on 1.34/,
  );
});

test("a pool outside the skew policy, and bad rollout settings, are refused with their remedies", () => {
  const cases = [
    [
      inPool({ kubernetesVersion: "1.35.0" }),
      /^pools.old.kubernetesVersion: is a newer minor.*upgrade kubernetesVersion first$/,
    ],
    [
      inPool(OLD, { kubernetesVersion: "1.37.0" }),
      /^pools.old.kubernetesVersion: is over 3 minors behind.*upgrade this pool first$/,
    ],
    [{ pools: { default: OLD } }, /^pools.default.kubernetesVersion: is for workers, and cp-1 is a control plane/],
    [{ rollout: { maxUnavailable: 0 } }, /^rollout.maxUnavailable: must be a number from 1, or a share/],
    [inPool({ rollout: { drain: "alway" } }), /^pools.old.rollout.drain: unknown value; did you mean always\?$/],
    [{ rollout: { maxUnavailable: " 25 %", drainTimeoutSeconds: "60" } }, /^$/],
  ];
  for (const [args, pattern] of cases) assert.match(problemsOf(args).join(), pattern);
});

test("a HostService's problems all come at once, each with its path", () => {
  const problems = (args) =>
    validateHostService(args).problems.map(({ propertyPath, reason }) => `${propertyPath}: ${reason.split(/[;,]/)[0]}`);
  const files = { "/etc/systemd/system/web.service": { content: "" }, "/etc/a": { content: "", mode: 644 } };
  assert.deepEqual(problems({ ssh: {}, name: "web.service", unit: "web.service", files, probe: {}, binary: {} }), [
    "binary: unknown field",
    "ssh.host: is missing",
    "unit: has no [Service] section",
    'files["/etc/a"].mode: must be octal digits in quotes',
    "probe: needs either url or command",
    'files["/etc/systemd/system/web.service"]: collides with /etc/systemd/system/web.service',
  ]);
  assert.deepEqual(problems({ ssh: { host: "a" }, name: "kubelet", unit: "[Service]\nType=oneshot" }), [
    "name: is one of kubestrap's own",
    "unit: is a oneshot",
  ]);
});
