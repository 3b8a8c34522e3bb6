import assert from "node:assert/strict";
import { nodesFor } from "../../lab/stack";
import { apply, busyboxPod } from "../../lab/workload";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";

const { lab, pulumi, restartedDuring, stack, step } = scenario;
const NAMES = ["cp-1", "w-1"];

/** As `ps` names them. */
const PROCESSES = { "kube-controller-manager": "kube-controller", "kube-flannel": "flanneld" };

let args = { scheduleOnControlPlanes: true, network: { coreDns: { replicas: 1 } } };

const configure = (change = {}, names = NAMES) => stack.configure(merge({ nodes: nodesFor(lab, names) }, args, change));
const up = (options) => pulumi(["up", "--yes", "--skip-preview"], options);
const preview = async () => (await stack.attempt(["preview", "--json"])).stdout;
const kubestrap = (input, ...flags) => scenario.kubestrap(["plan", ...flags], { input });

async function announced() {
  const { stdout, code, output } = await kubestrap(await preview(), "--json");
  assert.equal(code, 0, output);
  const pairs = JSON.parse(stdout).restarts.flatMap(({ targets, restarts }) =>
    targets
      .flatMap((target) => (target === "cluster" ? NAMES : [target.replace("cluster/", "")]))
      .flatMap((host) => restarts.map((service) => `${host} ${PROCESSES[service] ?? service}`)),
  );
  return pairs.sort();
}

async function assertTruthful(expected) {
  assert.deepEqual(await announced(), expected);
  assert.deepEqual(await restartedDuring(NAMES, up), expected);
}

scenario.withHosts([...NAMES, "cp-2"]);

step("the plan of a new cluster adds its nodes", async () => {
  await configure();
  assert.match((await kubestrap(await preview())).stdout, /^### kubestrap: This adds 2 nodes and restarts nothing\./);
  await up();
  assert.equal((await kubestrap(await preview())).stdout.split("\n")[0], "### kubestrap: No cluster changes.");
});

const CHANGES = {
  "a label, and a file that restarts nothing": [
    { nodes: { "w-1": { labels: { disk: "ssd" } } }, host: { files: { "/etc/motd": { content: "hello" } } } },
    [],
  ],
  "a kubelet's setting, and the audit policy": [
    {
      nodes: { "w-1": { kubelet: { config: { maxPods: 50 } } } },
      apiServer: { auditPolicy: { rules: [{ level: "None" }] } },
    },
    ["cp-1 kube-apiserver", "w-1 kubelet"],
  ],
  "the flags of etcd and the controller-manager, containerd and flannel": [
    {
      etcd: { flags: { "log-level": "warn" } },
      controllerManager: { flags: { v: 1 } },
      nodes: { "w-1": { containerd: { config: { debug: { level: "warn" } } } } },
      network: { flannel: { podPatch: { metadata: { labels: { team: "a" } } } } },
    },
    ["cp-1 etcd", "cp-1 flanneld", "cp-1 kube-controller", "w-1 containerd", "w-1 flanneld"],
  ],
};

for (const [title, [change, expected]] of Object.entries(CHANGES)) {
  step(`the preview announces the restarts that happen: ${title}`, async () => {
    args = merge(args, change);
    await configure();
    await assertTruthful(expected);
  });
}

step(
  "after a failed `up` it shows and announces the same again, and nothing once the program is reverted",
  async () => {
    await configure({ kubelet: scenario.CRASHING_KUBELET });
    await up({ fails: /cp-1 is back on its previous files/ });
    assert.match(
      (await kubestrap(await preview())).stdout,
      /services on 2 nodes[^]*config\.yaml` changes on `cluster\/cp-1`, `cluster\/w-1`[^]*\+imageGCLowThresholdPercent: 101/,
    );
    await configure();
    assert.doesNotMatch((await kubestrap(await preview())).stdout, /#### Changes/);
    await assertTruthful([]);
  },
);

step("`preview --diff` says it too, and the plan groups hosts that change alike", async () => {
  await configure({ kubelet: { config: { registryBurst: 33 } } });
  const diff = await pulumi(["preview", "--diff"]);
  assert.equal(diff.match(/Will restart: kubelet$/gm).length, 2);
  assert.match(diff, /^ +\+registryBurst: 33$/m);
  assert.ok(diff.split("\n").length < 100, diff);
  const { stdout, code } = await kubestrap(await preview(), "--fail-on=restart");
  assert.equal(code, 2);
  assert.match(stdout, /1\. Control planes, one at a time: `cluster\/cp-1`\n2\. Workers.*: `cluster\/w-1`\n/);
  assert.match(
    stdout,
    /config\.yaml` changes on `cluster\/cp-1`, `cluster\/w-1`\n\n```diff\n.*\n.*\n\+registryBurst: 33\n/,
  );
});

step("a new control plane reloads the proxy, and a removal is drained and comes first", async () => {
  await configure({}, [...NAMES, "cp-2"]);
  assert.match(
    (await kubestrap(await preview(), "--fail-on=restart")).stdout,
    /`cluster\/w-1`: reloads `kube-api-proxy`/,
  );
  await stack.configure({ ...args, nodes: nodesFor(lab, ["cp-1"]) });
  const { stdout, code } = await kubestrap(await preview(), "--fail-on=drain");
  assert.equal(code, 2);
  assert.match(stdout, /^### kubestrap: This removes 1 node\.\n\n#### Look twice\n\n- \*\*Drained.* `cluster\/w-1`\n/);
});

step(
  "`--live` names the pods that end, the budget that blocks and the data that is lost, and changes nothing",
  async () => {
    const pod = (name, node, spec) => merge(busyboxPod(name, node, "echo kept >/tmp/file; exec sleep inf"), { spec });
    const { metadata, spec } = pod("web", "w-1", {
      volumes: ["full", "empty"].map((name) => ({ name, emptyDir: {} })),
    });
    spec.containers[0].volumeMounts = [{ name: "full", mountPath: "/tmp" }];
    const selector = { matchLabels: metadata.labels };
    await stack.saveKubeconfig();
    await apply(lab, [
      { apiVersion: "apps/v1", kind: "StatefulSet", metadata, spec: { selector, template: { metadata, spec } } },
      { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata, spec: { selector, minAvailable: 1 } },
      pod("bare", "cp-1"),
      pod("hardy", "cp-1", { tolerations: [{ key: "gpu", operator: "Exists" }] }),
    ]);
    await lab.run(["kubectl", "wait", "--for=jsonpath={.status.currentHealthy}=1", "--timeout=120s", "pdb/web"]);
    const specs = () => scenario.kubectl("get", "nodes,pods", "--output=jsonpath={.items[*].spec}");
    const before = await specs();

    const nodes = merge(nodesFor(lab, ["cp-1"]), { "cp-1": { taints: [{ key: "gpu", effect: "NoExecute" }] } });
    await stack.configure({ ...args, nodes, rollout: { deleteEmptyDirData: true } });
    const flags = ["--live", `--stack=${lab.name}`, "--json", "--fail-on=blocked,data-loss,evict,weaken,delete"];
    const { stdout, output } = await kubestrap(await preview(), ...flags);
    assert.match(output, /--fail-on names: blocked, data-loss, evict, weaken$/m);
    const { pods, budgets, data } = JSON.parse(stdout).live;
    assert.deepEqual(
      pods.filter(({ name }) => name.startsWith("default/")),
      [
        { name: "default/bare", cause: "a taint" },
        { name: "default/web-0", cause: "the removal of their node" },
      ],
    );
    assert.deepEqual(budgets, [{ name: "default/web", pods: ["default/web-0"] }]);
    assert.deepEqual(data, [
      { name: "default/bare", why: "a pod that no controller makes again" },
      { name: "default/web-0", why: "the files in its emptyDir full" },
    ]);
    assert.equal(await specs(), before);
  },
);

step("what cannot change is refused in preview, with the way forward", async () => {
  await configure({ network: { podCidrs: ["10.200.0.0/16"], dnsDomain: "k8s.test" } });
  await pulumi(["preview"], {
    fails: /network.podCidrs cannot change on a running cluster[^]*network.dnsDomain cannot/,
  });
  await configure({ nodes: { "w-1": { role: "control-plane" } } });
  const { stdout, code } = await kubestrap(await preview());
  assert.equal(code, 1);
  assert.match(stdout, /The preview failed[^]*role cannot change. Put it back, or remove the node in one pulumi up/);
  await configure();
  await pulumi(["preview", "--expect-no-changes"]);
});
