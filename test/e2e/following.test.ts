// Hosts that booted from user data follow their pool, though nothing dials them.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { eventually } from "../../lab/shell";
import { apply, busyboxPod } from "../../lab/workload";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";

const { configz, get, lab, step } = scenario;
const POOL = ["a-1", "a-2"];
let [names, cluster] = [["cp-1"], { scheduleOnControlPlanes: true }];
let [cwd, pool] = [
  undefined,
  { name: "scaled", addressRanges: ["10.77.0.0/25"], labels: { size: "small", old: "yes" } },
];

const editCluster = (change) => scenario.up(names, (cluster = merge(cluster, change)));
const inPool = (command, args, options) =>
  scenario.pulumi(command, {
    cwd,
    env: { POOL_ARGS: JSON.stringify(args, (_, value) => value ?? undefined) },
    ...options,
  });

function editPool(change = {}, options = {}) {
  const next = merge(pool, change);
  if (!options.fails) pool = next;
  return inPool(["up", "--yes", "--skip-preview"], next, options);
}

const versions = () =>
  Promise.all(POOL.map(async (name) => (await get("node", name)).metadata.annotations["kubestrap/pool-version"]));
const maxPods = (count) => ({ kubelet: { config: { maxPods: count } } });

async function boot(name) {
  const { code, output } = await lab.host(name).attempt("bash", { input: await scenario.outputOf("userData", cwd) });
  assert.equal(code, 0, output);
  await eventually(`the certificate of ${name}`, 60, () => configz(name));
}

scenario.withHosts(["cp-1", ...POOL, "a-3", "cp-2"]);

step("hosts join by user data, and note the pool's version", async () => {
  for (const name of ["cp-1", "cp-2"]) await lab.host(name).install("openssl");
  await editCluster();
  cwd = await scenario.userProject("pool-program.js");
  await editPool();
  await Promise.all(POOL.map(boot));
  const [first, second] = await versions();
  assert.match(first, /^\w+$/);
  assert.equal(second, first);
  await apply(
    lab,
    POOL.map((name) => busyboxPod(`on-${name}`, name, "exec sleep inf")),
  );
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=90s", "pods", "--all"]);
});

step("a change reaches them one at a time, behind the checks, with the same user data", async () => {
  const [[before], userData] = [await versions(), await scenario.outputOf("userData", cwd)];
  const change = {
    ...maxPods(77),
    labels: { size: "large", old: null },
    taints: [{ key: "batch", effect: "NoSchedule" }],
  };
  const input = await inPool(["preview", "--json"], merge(pool, change));
  assert.match(
    (await scenario.kubestrap(["plan"], { input })).stdout,
    /restarts services on[^]*restarts `kubelet`[^]*\+maxPods: 77/,
  );
  assert.match(await editPool(change), /a-1: Testing the change[^]*a-2: Following its pool[^]*a-2: Testing the change/);
  const [first, second] = await versions();
  assert.ok(first !== before && second === first);
  for (const name of POOL) {
    const { metadata, spec } = await get("node", name);
    assert.deepEqual(
      [(await configz(name)).maxPods, metadata.labels.size, metadata.labels.old],
      [77, "large", undefined],
    );
    assert.deepEqual(
      spec.taints.map(({ key }) => key),
      ["batch"],
    );
    assert.doesNotMatch(Object.keys(metadata.annotations).join(), /question|answer|changed/);
  }
  assert.equal(await scenario.outputOf("userData", cwd), userData);
  await inPool(["preview", "--expect-no-changes"], pool);
});

step("harm is undone on the first, spares the second, and reaches no new host", async () => {
  const before = await versions();
  const fails =
    /did harm on a-1[^]*dns: [^]*back on its previous files[^]*New hosts still boot with the earlier settings/;
  const harm = { kubelet: { config: { clusterDNS: ["10.96.0.11"], maxPods: 66 } }, rollout: { timeoutSeconds: 20 } };
  const spared = await scenario.restartedDuring(["a-2"], () => editPool(harm, { fails }));
  assert.deepEqual([spared, await versions()], [[], before]);
  await boot("a-3");
  for (const name of [...POOL, "a-3"]) assert.equal((await configz(name)).maxPods, 77);
});

step("a host that hears no verdict undoes the change by itself", async () => {
  const env = {
    POOL_ARGS: JSON.stringify(merge(pool, { ...maxPods(55), labels: { old: "" }, rollout: { soakSeconds: 600 } })),
  };
  const { kill } = scenario.startUp({ cwd, env });
  await eventually("the change", 180, async () => assert.equal((await configz("a-1")).maxPods, 55));
  await kill();
  await eventually("its undoing", 180, async () => assert.equal((await configz("a-1")).maxPods, 77));
});

step("a host that is down holds up no change, and catches up after `repair`", async () => {
  await lab.host("a-3").kill();
  await lab.run(["kubectl", "wait", "--for=condition=Ready=Unknown", "--timeout=120s", "node/a-3"]);
  assert.match(await editPool(maxPods(88)), /These hosts are down[^]*a-3/);
  await lab.up(["a-3"]);
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=120s", "node/a-3"]);
  await editPool({ repair: "1" });
  assert.equal((await configz("a-3")).maxPods, 88);
  await lab.host("a-3").kill();
  await scenario.kubectl("delete", "node/a-3");
});

step("they follow a rotation of the CA, and a new control plane", async () => {
  const rotating = (active, keys) => ({ pki: { kubernetesCa: { active, keys } } });
  names = ["cp-1", "cp-2"];
  for (const change of [rotating("initial", { initial: {}, next: {} }), rotating("next")]) {
    await editCluster(change);
    await editPool();
  }
  delete cluster.pki.kubernetesCa.keys.initial;
  await editCluster();
  await editPool();
  for (const name of POOL) {
    const host = lab.host(name);
    assert.match(await host.run("cat /etc/kubernetes/kube-api-proxy/haproxy.cfg"), /server cp-2 /);
    for (const kind of ["client", "server"])
      assert.equal(
        new X509Certificate(await host.run(`cat /var/lib/kubelet/pki/kubelet-${kind}-current.pem`)).issuer,
        "CN=kubernetes next",
      );
    await eventually(`the kubelet of ${name}`, 60, () => configz(name));
    assert.equal((await get("pod", `on-${name}`)).status.containerStatuses[0].restartCount, 0);
  }
});
