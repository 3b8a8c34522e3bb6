// What a cloud's stack needs, with the real Kubernetes provider. A host stands for the load balancer and the bastion.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REGISTRY } from "../../lab/addresses";
import { labSettings } from "../../lab/settings";
import { nodesFor } from "../../lab/stack";
import { pulumiKubernetes } from "../../lab/toolchain/programs";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";

const { get, lab, pulumi, step } = scenario;
const UP = ["up", "--yes", "--skip-preview"];
const KUBERNETES = /^pulumi:providers:kubernetes$|^kubernetes:/;

let cwd, site;

const options = (change) => ({
  cwd,
  env: { SITE: JSON.stringify((site = merge(site, change))), KUBECONFIG: "/dev/null" },
});
const webUid = async () => (await get("deployment", "web")).metadata.uid;

async function up(change) {
  await pulumi(UP, options(change));
  writeFileSync(lab.kubeconfig, await scenario.outputOf("kubeconfig", cwd));
}

/** "OPERATION NAME" for each step on a resource of such a type. */
async function planned(change, types = KUBERNETES) {
  const { steps } = JSON.parse(await scenario.stack.run(["preview", "--json"], options(change)));
  const changed = steps.filter(({ op, urn }) => op !== "same" && types.test(urn.split("::")[2].split("$").at(-1)));
  return changed
    .map(({ op, urn, detailedDiff }) =>
      [op, urn.split("::")[3], ...(op === "update" ? Object.keys(detailedDiff ?? {}) : [])].join(" "),
    )
    .sort();
}

scenario.withHosts(["cp-1", "w-1", "w-2", "edge"]);

step("the site has a balancer, and Pulumi the provider's plugin", async () => {
  const [edge, controlPlane] = [lab.host("edge").address, lab.host("cp-1").address];
  await lab
    .host("edge")
    .run(`systemd-run --socket-property=ListenStream=443 /lib/systemd/systemd-socket-proxyd ${controlPlane}:6443`);
  const { version } = JSON.parse(readFileSync(require.resolve("@pulumi/kubernetes/package.json"), "utf8"));
  const [folder, plugin] = [
    join(lab.directory, `pulumi/plugins/resource-kubernetes-v${version}`),
    "pulumi-resource-kubernetes",
  ];
  mkdirSync(folder);
  symlinkSync(join(await pulumiKubernetes(), plugin), join(folder, plugin));

  const args = merge(await labSettings(lab.kubernetesVersion), {
    ssh: { bastion: { host: edge } },
    nodes: nodesFor(lab, ["cp-1", "w-1"]),
    clusterName: "cloud",
    endpoint: `https://${edge}`,
    externalCloudProvider: true,
    network: { flannel: { enabled: false }, kubeProxy: { enabled: false } },
  });
  site = { args, image: `${REGISTRY}/library/busybox:1` };
  cwd = await scenario.userProject("cloud-program.js");
});

step("one `up` makes the cluster, its network and a Deployment", async () => {
  assert.deepEqual(await planned(), ["create cloud", "create network", "create web"]);
  await up();
  assert.equal((await get("deployment", "web")).status.readyReplicas, 1);
  const { taints } = (await get("node", "w-1")).spec;
  assert.ok(taints.some(({ key }) => key === "node.cloudprovider.kubernetes.io/uninitialized"));
  await pulumi(["preview", "--expect-no-changes"], options());
});

step("a new node neither replaces the Deployment nor hides its diff", async () => {
  const before = await webUid();
  const steps = await planned({ args: { nodes: nodesFor(lab, ["w-2"]) }, replicas: 2 });
  assert.deepEqual(steps, ["update web spec.replicas"]);
  await up();
  assert.equal(await webUid(), before);
});

step("nor does a new certificate for the administrator", async () => {
  const before = [await webUid(), readFileSync(lab.kubeconfig, "utf8")];
  const steps = await planned({ args: { pki: { validityDays: 300 } }, replicas: 3 });
  assert.deepEqual(steps, ["update web spec.replicas"]);
  await up();
  assert.equal(await webUid(), before[0]);
  assert.notEqual(readFileSync(lab.kubeconfig, "utf8"), before[1]);
});

step("with an alias, the cluster takes another name and nothing changes", async () => {
  assert.deepEqual(await planned({ name: "renamed", formerName: "cloud" }, /./), []);
  await up();
  await pulumi(["preview", "--expect-no-changes"], options({ formerName: "" }));
});

step("`destroy` deletes the Deployment before it takes anything of the cluster", async () => {
  const output = await scenario.destroy(options());
  const deleted = output.search(/DaemonSet network deleted/);
  assert.ok(output.search(/Deployment web deleted/) < deleted);
  assert.ok(deleted > 0 && deleted < output.search(/\/(join|objects) deleting/), output);
  await lab.host("w-1").run("rm /etc/cni/net.d/own.conflist");
  await scenario.assertBare(["w-1"]);
});
