import assert from "node:assert/strict";
import { test } from "node:test";
import { differencesOfSettings } from "../../src/driver/kubeadm/adoption";
import { flagsIn, PKI } from "../../src/driver/kubeadm/installation";
import { obstaclesOf } from "../../src/driver/kubeadm/obstacles";
import { certificate } from "../certificates";
import { CA, edit, kubeadmCluster, surveyOf } from "../kubeadm-fixture";

async function obstaclesAfter(change) {
  const live = kubeadmCluster();
  change(live);
  const { cluster, hosts } = await surveyOf(live);
  return obstaclesOf(cluster, hosts);
}

const podOn = (spec) => ({
  kind: "Pod",
  metadata: { name: "own", namespace: "shop" },
  spec: { nodeName: "w-1", containers: [{}], ...spec },
});
const requiring = (expression) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [expression] }] },
    },
  },
});

const REFUSALS = [
  [/kubespray set w-1 up/, ({ worker }) => (worker.files["/etc/kubernetes/kubelet.env"] = "")],
  [/kubeadm has not joined w-1/, ({ worker }) => delete worker.files["/var/lib/kubelet/kubeadm-flags.env"]],
  [
    /on w-1 is for kubernetes/,
    ({ worker }) => (worker.files["/var/lib/kubelet/pki/kubelet-client-current.pem"] = CA.cert),
  ],
  [
    /another runtime/,
    ({ worker }) => worker.kubelet.push("--container-runtime-endpoint", "unix:///var/run/crio/crio.sock"),
  ],
  [/uses cgroupfs/, ({ worker }) => (worker.config.cgroupDriver = "cgroupfs")],
  [/another --root-dir/, ({ worker }) => worker.kubelet.push("--root-dir=/data/kubelet")],
  [/0-own.conf on w-1/, ({ worker }) => worker.dropIns.push("/etc/systemd/system/kubelet.service.d/0-own.conf")],
  [/w-1 is not Ready/, ({ nodes }) => (nodes[1].status.conditions = [])],
  [/w-1 does not run 1.34.3/, ({ nodes }) => (nodes[1].status.nodeInfo.kubeletVersion = "v1.33.4")],
  [/cp-1 lacks .*etcd\/ca.key/, ({ cp }) => delete cp.files[`${PKI}/etcd/ca.key`]],
  [/ca.crt on cp-1 .* holds several/, ({ cp }) => (cp.files[`${PKI}/ca.crt`] += CA.cert)],
  [/external etcd/, ({ cp }) => delete cp.pods.etcd],
  [/keeps its data elsewhere/, ({ cp }) => (cp.pods.etcd.spec.volumes[0].hostPath.path = "/data/etcd")],
  [/another port/, (live) => edit(live, "kube-apiserver", ["secure-port=8443"])],
  [
    /advertises another address/,
    ({ cp }) => (cp.pods["kube-apiserver"].spec.containers[0].command[1] = "--advertise-address=10.9.9.9"),
  ],
  [/etcd on cp-1 does not answer/, (live) => (live.etcd = undefined)],
  [/etcd is 3.5.21/, ({ etcd }) => (etcd.version = "3.5.21")],
  [/alarm NOSPACE/, ({ etcd }) => etcd.alarms.push("NOSPACE", "NOSPACE")],
  [/cp-1 is not healthy/, ({ etcd }) => (etcd.members[0].isHealthy = false)],
  [
    /10.0.0.12 is a learner/,
    ({ etcd }) => etcd.members.push({ peerURLs: ["https://10.0.0.12:2380"], isLearner: true }),
  ],
  [/gone is no control plane/, ({ etcd }) => etcd.members.push({ name: "gone", peerURLs: ["https://10.0.0.12:2380"] })],
  [/cp-1 has another address than its Node/, ({ etcd }) => (etcd.members[0].peerURLs = ["https://[fd00::1]:2380"])],
  [/shop\/own no longer selects w-1/, ({ pods }) => pods.push(podOn({ nodeSelector: { disk: "ssd" } }))],
  [/own no longer selects/, ({ pods }) => pods.push(podOn(requiring({ key: "disk", operator: "Exists" })))],
  [
    /own mounts kubeadm's/,
    ({ pods }) => pods.push(podOn({ volumes: [{ hostPath: { path: "/etc/kubernetes/admin.conf" } }] })),
  ],
  [/w-1 has no room/, ({ pods }) => pods.push(podOn({ containers: [{ resources: { requests: { cpu: "1980m" } } }] }))],
];

test("a sound cluster has no obstacle", async () => {
  const found = await obstaclesAfter(({ pods, worker }) => {
    pods.push(
      podOn({
        ...requiring({ key: "disk", operator: "NotIn", values: ["hdd"] }),
        containers: [{ resources: { requests: { cpu: "1975m" } } }],
      }),
    );
    worker.kubelet.push("--container-runtime-endpoint=unix:///var/run/containerd/containerd.sock");
    worker.dropIns.push(
      "/usr/lib/systemd/system/service.d/10-timeout-abort.conf",
      "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf",
    );
  });
  assert.deepEqual(found, []);
});

for (const [expected, change] of REFUSALS)
  test(`an obstacle: ${expected.source}`, async () => {
    const [found, ...more] = await obstaclesAfter(change);
    assert.match(found, expected);
    assert.deepEqual(more, []);
  });

test("control planes with different keys are an obstacle", async () => {
  const { cluster, hosts } = await surveyOf(kubeadmCluster());
  Object.assign(hosts[1], { pods: hosts[0].pods, present: hosts[0].present });
  hosts[1].texts = { ...hosts[0].texts, [`${PKI}/front-proxy-ca.crt`]: certificate("/CN=other").cert };
  assert.match(obstaclesOf(cluster, hosts).join("\n"), /front-proxy-ca.crt on w-1 is unlike that on cp-1/);
});

test("each version, range and key of the program is compared with the cluster's", async () => {
  const { cluster, hosts } = await surveyOf(kubeadmCluster());
  const keys = {
    kubernetesCa: CA.key,
    etcdCa: certificate("/CN=other").key,
    frontProxyCa: CA.key,
    serviceAccount: CA.key,
  };
  const wanted = {
    kubernetesVersion: "1.34.4",
    etcdVersion: "3.6.18",
    serviceCidrs: [],
    podCidrs: ["10.1.0.0/16"],
    dnsDomain: "cluster.local",
    keys,
  };
  assert.deepEqual(
    differencesOfSettings({ wanted }, hosts[0], cluster).map((line) => line.split(" ")[0]),
    ["kubernetesVersion", "artifacts.binaries.etcd.version", "network.podCidrs", "pki.etcdCa"],
  );
});

test("flags are read as people write them", () => {
  assert.deepEqual(flagsIn(["kubelet", "--max_pods", "7", "-v=2", "--a=b=c", "--a=", "--on", "--last"]), {
    ...{ "max-pods": ["7"], v: ["2"], a: ["b=c", ""], on: ["true"], last: ["true"] },
  });
});
