import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { filesOf } from "../../src/renderers/generation";
import { nodeObject } from "../../src/renderers/objects/node";
import { KUBELET_CONFIG, POD_UIDS } from "../../src/spec/host-paths";
import { resolveMetadata } from "../../src/spec/resolve/node";
import { contentsOf, documentAt, generationOf, objectsOf, podOf, valid, worker } from "../fixtures";

const API = "/etc/kubernetes/kube-apiserver";
const COMPONENTS = {
  apiServer: "kube-apiserver",
  controllerManager: "kube-controller-manager",
  scheduler: "kube-scheduler",
};

const flagOf = (component, name, args) =>
  podOf(component, args).spec.containers[0].command.flatMap((word) => word.split(`--${name}=`).slice(1));
const kubeletFlags = (args, name = "flags") =>
  contentsOf(generationOf("w-1", args))[`/etc/kubernetes/kubelet/${name}.env`];

test("a node with an address of each family has both in --node-ip", () => {
  assert.match(kubeletFlags(worker({ secondaryAddress: "FD00:0::21" })), /^--node-ip=10.0.0.21,fd00::21$/m);
});

test("a repeated service-account-issuer keeps every value, in order", () => {
  const flags = { "service-account-issuer": ["https://z", "https://a"] };
  assert.deepEqual(flagOf("kube-apiserver", "service-account-issuer", { apiServer: { flags } }), [
    "https://z",
    "https://a",
    "https://kubernetes.default.svc.cluster.local",
  ]);
});

test("a user's flag never enters the unit, and is quoted in its own file", () => {
  const args = { kubelet: { flags: { "kubelet-cgroups": `a "b" %n $c \\` } } };
  const unit = (given) => contentsOf(generationOf("w-1", given))["/etc/systemd/system/kubelet.service"];
  assert.equal(unit(args), unit({}));
  assert.ok(kubeletFlags(args).includes(String.raw`'--kubelet-cgroups=a \"b\" %n \$c \\\\'`));
});

test("a kubelet whose gates forbid a graceful shutdown is given none, as it would not start", () => {
  const periodOf = (kubelet) => documentAt(KUBELET_CONFIG, { kubelet }).shutdownGracePeriod;
  for (const gates of [{ GracefulNodeShutdown: false }, { AllBeta: false }]) {
    assert.equal(periodOf({ config: { featureGates: gates } }), undefined);
    assert.equal(periodOf({ flags: { "feature-gates": gates } }), undefined);
    assert.equal(
      periodOf({ config: { featureGates: gates }, flags: { "feature-gates": "GracefulNodeShutdown=true" } }),
      "30s",
    );
  }
});

test("a role label goes through the API, and not to the kubelet", () => {
  const args = worker({ labels: { "node-role.kubernetes.io/batch": "" } });
  assert.doesNotMatch(kubeletFlags(args) + kubeletFlags(args, "registration"), /node-role/);
  const { labels } = nodeObject("w-1", "", resolveMetadata(valid(args), "w-1")).metadata;
  assert.equal(labels["node-role.kubernetes.io/batch"], "");
});

test("a flag replaces our default or adds to it, by its policy", () => {
  const apiServer = { flags: { "audit-log-maxage": 7, "authorization-mode": "RBAC,Webhook" } };
  assert.deepEqual(flagOf("kube-apiserver", "audit-log-maxage", { apiServer }), ["7"]);
  assert.deepEqual(flagOf("kube-apiserver", "authorization-mode", { apiServer }), ["Node,RBAC,Webhook"]);
  const controllerManager = { flags: { controllers: "-ttl" } };
  assert.deepEqual(flagOf("kube-controller-manager", "controllers", { controllerManager }), ["*,tokencleaner,-ttl"]);
});

test("feature gates merge by name", () => {
  const gates = (text) => ({ kubelet: { flags: { "feature-gates": text } } });
  const args = { ...gates("NodeSwap=true,KubeletTracing=true"), ...worker(gates("KubeletTracing=false")) };
  assert.match(kubeletFlags(args), /^--feature-gates=KubeletTracing=false,NodeSwap=true$/m);
});

test("a user's leader lease is never paired with our longer deadline", () => {
  const deadline = (flags) =>
    flagOf("kube-controller-manager", "leader-elect-renew-deadline", { controllerManager: { flags } });
  assert.deepEqual([deadline({}), deadline({ "leader-elect-lease-duration": "15s" })], [["25s"], []]);
  const scheduler = { config: { leaderElection: { leaseDuration: "15s" } } };
  const { leaderElection } = documentAt("/etc/kubernetes/kube-scheduler/config.yaml", { scheduler });
  assert.deepEqual(leaderElection, { leaderElect: true, leaseDuration: "15s" });
});

test("a pasted document gets the minor's own version, and our kubeconfig", () => {
  const apiServer = { authentication: { apiVersion: "apiserver.config.k8s.io/v1alpha1" } };
  const versions = ["1.33.4", "1.34.3"].map(
    (kubernetesVersion) => documentAt(`${API}/authentication.yaml`, { kubernetesVersion, apiServer }).apiVersion,
  );
  assert.deepEqual(versions, ["apiserver.config.k8s.io/v1beta1", "apiserver.config.k8s.io/v1"]);
  const scheduler = { config: { clientConnection: { kubeconfig: "/etc/kubernetes/scheduler.conf", qps: 9 } } };
  assert.deepEqual(documentAt("/etc/kubernetes/kube-scheduler/config.yaml", { scheduler }).clientConnection, {
    kubeconfig: "/etc/kubernetes/kube-scheduler/kubeconfig",
    qps: 9,
  });
});

test("null cannot remove a field that the cluster depends on", () => {
  const kubelet = { config: { authorization: null, failSwapOn: null } };
  const { authorization, failSwapOn } = documentAt("/var/lib/kubelet/config.yaml", { kubelet });
  assert.deepEqual([authorization, failSwapOn], [{ mode: "Webhook" }, undefined]);
});

test("a component's file changes the version in its own pod alone, and only its own uid reads it", () => {
  const versions = (args) =>
    Object.values(COMPONENTS).map((name) => podOf(name, args).metadata.annotations["kubestrap/files-version"]);
  for (const [option, name] of Object.entries(COMPONENTS)) {
    const args = { [option]: { files: { a: "b" } } };
    const now = versions(args);
    assert.deepEqual(
      Object.values(COMPONENTS).filter((_, index) => now[index] !== versions({})[index]),
      [name],
    );
    const files = filesOf(generationOf("cp-1", args)).filter(({ path }) => path.startsWith(`/etc/kubernetes/${name}/`));
    assert.deepEqual(
      new Set(files.map(({ mode, owner }) => `${mode.toString(8)} ${owner}`)),
      new Set([`400 ${POD_UIDS[name]}`]),
    );
  }
});

test("a pod patch merges lists by upstream's keys, and can delete", () => {
  const podPatch = {
    spec: {
      containers: [
        {
          name: "kube-scheduler",
          env: [
            { name: "B", value: "2" },
            { name: "C", $patch: "delete" },
          ],
          livenessProbe: null,
        },
        { name: "sidecar", image: "example.com/sidecar:1" },
      ],
      volumes: [{ name: "scratch", emptyDir: {} }],
    },
  };
  const { containers, volumes } = podOf("kube-scheduler", { scheduler: { env: { A: "1", C: "3" }, podPatch } }).spec;
  assert.deepEqual(
    [containers, containers[0].env, volumes].map((list) => list.map(({ name }) => name)),
    [
      ["kube-scheduler", "sidecar"],
      ["A", "B"],
      ["files", "scratch"],
    ],
  );
  assert.deepEqual([containers[0].livenessProbe, containers[0].command[0]], [undefined, "kube-scheduler"]);
});

test("no wildcard among the encrypted resources covers another entry", () => {
  const encrypted = (resources) =>
    documentAt(`${API}/encryption.yaml`, { encryption: { resources } }).resources.map((entry) => entry.resources);
  assert.deepEqual(encrypted(["deployments.apps", "*.apps"]), [["secrets", "*.apps"], ["*.*"]]);
  assert.deepEqual(encrypted(["configmaps", "*.*"]), [["*.*"]]);
});

test("a pool's ConfigMap is named by pool and minor, and holds no credentials", () => {
  const config = { maxPods: 9, staticPodURLHeader: { Authorization: ["hunter2"] } };
  const { data } = objectsOf({ pools: { batch: { kubelet: { config } } } })["configmap/kubelet-config-batch-1.34"];
  assert.equal(parse(data.kubelet).maxPods, 9);
  assert.doesNotMatch(data.kubelet, /hunter2/);
});
