import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MIRROR, REGISTRY } from "../../lab/addresses";
import { ARCHITECTURE } from "../../lab/paths";
import { BUILT } from "../../lab/toolchain/programs";
import { askHello, deployHello } from "../../lab/workload";
import * as scenario from "./scenario";

const { lab, restartedDuring, step, up } = scenario;
const NAMES = ["cp-1", "w-1"];
const ARGS = {
  pools: { gpu: { containerd: { managed: false }, kubelet: { config: { kubeReserved: { memory: "1Gi" } } } } },
  nodes: { "w-1": { pool: "gpu" } },
};
const DROP_IN = "/etc/containerd/conf.d/99-vendor.toml";

const gpu = () => lab.host("w-1");
const theirFiles = () => gpu().run("sha256sum /etc/containerd/config.toml /etc/systemd/system/containerd.service");
const theirTask = () => gpu().run("ctr --namespace moby tasks list | grep RUNNING");
let before;

scenario.withHosts(NAMES);

step("preflight says what a host's own containerd lacks", async () => {
  await up(NAMES, ARGS, { fails: /containerd does not run here/ });
  const releases = `${MIRROR}/github.com`;
  const variables = {
    containerd: `${releases}/containerd/containerd/releases/download/v${BUILT.containerd}/containerd-static-${BUILT.containerd}-linux-${ARCHITECTURE}.tar.gz`,
    runc: `${releases}/opencontainers/runc/releases/download/v${BUILT.runc}/runc.${ARCHITECTURE}`,
    registry: REGISTRY,
  };
  const input = readFileSync(join(__dirname, "install-containerd.sh"), "utf8");
  await gpu().run(`bash -es ${Object.values(variables).join(" ")}`, { input });
  await up(NAMES, ARGS, {
    fails: /^(?=[^]*Install the package iptables)[^]*Take cri out of disabled_plugins[^]*Set SystemdCgroup = true/,
  });
  await gpu().install("iptables", "nftables");
  await gpu().run("mv /etc/containerd/for-kubernetes.toml /etc/containerd/config.toml; systemctl restart containerd");
});

step("a pool runs on it, beside a node whose drop-ins are left alone", async () => {
  const dropIn = "version = 3\n[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.vendor]\n";
  await lab.host("cp-1").run(`mkdir -p /etc/containerd/conf.d; cat >${DROP_IN}`, {
    input: `${dropIn}runtime_type = 'io.containerd.runc.v2'\noptions.SystemdCgroup = true\n`,
  });
  before = [await theirFiles(), await theirTask()];
  const vendor = "{ apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: vendor }, handler: vendor }";
  ARGS.manifests = { vendor };
  assert.deepEqual(await restartedDuring(["w-1"], () => up(NAMES, ARGS)), []);
  await deployHello(lab, "cp-1", "w-1");
  assert.equal(await askHello(lab), "Hello from a pod on cp-1");
  assert.equal(await scenario.runPod("vendor", "cp-1", "echo ran", { spec: { runtimeClassName: "vendor" } }), "ran\n");
});

step("ours cannot be handed over", async () => {
  const handed = { ...ARGS, nodes: { ...ARGS.nodes, "cp-1": { containerd: { managed: false } } } };
  await scenario.preview(NAMES, handed, { fails: /containerd.managed cannot change/ });
  await up(NAMES, handed, { fails: /containerd.managed is true on this host/ });
});

step("a move to ours that fails leaves the host's own running", async () => {
  const config = { plugins: { "io.containerd.cri.v1.images": { snapshotter: "missing" } } };
  const taken = { ...ARGS, pools: { gpu: { containerd: { config } } }, rollout: { deleteUnmanagedPods: true } };
  await up(NAMES, taken, { fails: /w-1 is back on its previous files, and healthy/ });
  assert.deepEqual([await theirFiles(), await theirTask()], before);
});

step("a reset leaves it running, with its settings and others' containers", async () => {
  await scenario.destroy();
  assert.deepEqual([await theirFiles(), await theirTask()], before);
  const ours =
    "ctr --namespace k8s.io containers list --quiet; find /opt/cni/bin /etc/cni ! -type d; pgrep -l 'kube|flannel'";
  assert.equal(await gpu().run(`${ours} </dev/null; true`), "");
  await lab.host("cp-1").run(`rm ${DROP_IN}`);
  await scenario.assertBare(["cp-1"]);
});
