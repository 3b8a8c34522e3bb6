// From flannel to the reference plugin `ptp`, with routes between the nodes, and back.
import assert from "node:assert/strict";
import { REGISTRY } from "../../lab/addresses";
import { ptpPlugin } from "../../lab/toolchain/extras";
import { merge } from "../../src/spec/resolve/merge";
import { nft } from "./firewall";
import * as scenario from "./scenario";
import { assertNoFailures, startTraffic } from "./traffic";

const { get, lab, preview, step, up } = scenario;
const NAMES = ["cp-1", "w-1", "w-2"];
const OURS = "10-containerd-net.conflist";

/** The user's agent, which runs on the nodes that have moved. It writes the network's file, for the range in another. */
function agent(plugin = "ptp") {
  const ipam = { type: "host-local", subnet: "RANGE", routes: [{ dst: "0.0.0.0/0" }] };
  const network = { cniVersion: "1.0.0", name: "routed", plugins: [{ type: plugin, mtu: 1450, ipam }] };
  const script = `echo '${JSON.stringify(network)}' | sed "s,RANGE,$(cat /cni/range)," >/cni/net.d/05-routed.conflist; exec sleep inf`;
  const labels = { app: "routed" };
  const container = {
    name: "agent",
    image: `${REGISTRY}/library/busybox:1`,
    command: ["sh", "-c", script],
    volumeMounts: [{ name: "cni", mountPath: "/cni" }],
  };
  const spec = {
    ...{ hostNetwork: true, terminationGracePeriodSeconds: 0, tolerations: [{ operator: "Exists" }] },
    nodeSelector: { "kubestrap/pod-network": "other" },
    containers: [container],
    volumes: [{ name: "cni", hostPath: { path: "/etc/cni" } }],
  };
  const metadata = { name: "routed", namespace: "kube-system" };
  const daemonSet = {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
  return { manifests: { routed: JSON.stringify(daemonSet) } };
}

const moved = (enabled, more = agent()) =>
  merge(more, { network: { flannel: { enabled } }, networkMigration: "connected" });

const rangeOf = async (name) => (await get("node", name)).spec.podCIDR;

/** Behind flannel's, for as long as it has any. */
async function addRoutes() {
  for (const name of NAMES)
    for (const other of NAMES.filter((each) => each !== name))
      await lab.host(name).run(`ip route add ${await rangeOf(other)} via ${lab.host(other).address} metric 100`);
}

const stateOf = async (name) =>
  (
    await lab
      .host(name)
      .run("ls /etc/cni/net.d; ls /var/lib/cni/networks; ls /sys/class/net | grep -E '^(cni0|flannel)'; true")
  )
    .trim()
    .split("\n");

const networks = async () => (await get("nodes")).items.map(({ metadata }) => metadata.labels["kubestrap/pod-network"]);

scenario.withHosts(NAMES);

step("a cluster on flannel takes steady traffic, and has the other network's agent", async () => {
  await up(NAMES, agent("missing"));
  for (const name of NAMES) {
    await lab.host(name).copyIn(await ptpPlugin(), "/var/ptp");
    await lab.host(name).run(`install -D /var/ptp /opt/cni/bin/ptp; echo ${await rangeOf(name)} >/etc/cni/range`);
  }
  await startTraffic();
});

step("the preview asks for consent, and says what it means", async () => {
  const args = moved(false, agent("missing"));
  await preview(NAMES, { ...args, networkMigration: undefined }, { fails: /set networkMigration: to connected if/ });
  await up(NAMES, { ...args, networkMigration: undefined }, { fails: /set networkMigration/ });
  const output = await preview(NAMES, { ...args, networkMigration: "disconnected" });
  assert.match(output, /w-1, w-2: Will drain the node/);
  assert.match(output, /may not reach each other/);
});

step("a network that starts no pod moves its first node back", async () => {
  await up(NAMES, moved(false, agent("missing")), {
    fails: /did harm on cp-1:\n +new-pod: [^]*back on its previous files/,
  });
  assert.deepEqual(await networks(), ["flannel", "flannel", "flannel"]);
  assert.ok((await stateOf("cp-1")).includes(OURS) && !(await stateOf("cp-1")).includes("05-routed.conflist"));
  await up(NAMES, agent());
  await assertNoFailures();
});

step("without its routes, every node moves, and flannel goes on carrying the packets", async () => {
  await up(NAMES, moved(false), { fails: /does not work without flannel, on cp-1 alone[^]*flannel goes on/ });
  assert.deepEqual(await networks(), ["other", "other", "other"]);
  await scenario.kubectl("rollout", "status", "--namespace=kube-system", "daemonset/kube-flannel");
  await assertNoFailures();
});

step("with them flannel goes, with its links, rules and files", async () => {
  await addRoutes();
  await up(NAMES, moved(false));
  for (const name of NAMES) {
    assert.deepEqual(await stateOf(name), ["05-routed.conflist", "routed"]);
    assert.doesNotMatch(await nft(lab.host(name), "list chains"), /flannel/i);
  }
  assert.doesNotMatch(await scenario.kubectl("get", "daemonsets,configmaps", "--namespace=kube-system"), /flannel/);
  await assertNoFailures();
});

step("it moves back, and no request fails", async () => {
  await up(NAMES, moved(true));
  for (const name of NAMES) {
    assert.deepEqual(await stateOf(name), [OURS, "kubestrap", "cni0", "flannel.1"]);
    assert.doesNotMatch(await lab.host(name).run("ip route"), /metric 100/);
  }
  assert.deepEqual(await scenario.cordonedNodes(), []);
  await assertNoFailures();
});

step("and away again in one up, and no request fails", async () => {
  await addRoutes();
  await up(NAMES, moved(false));
  await assertNoFailures();
});
