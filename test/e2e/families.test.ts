// Both IP families, and IPv6 alone.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { apply, askHello, deployHello } from "../../lab/workload";
import { setFirewall } from "./firewall";
import * as scenario from "./scenario";

const { get, kubectl, lab, step, up } = scenario;
const ALL = ["cp-1", "cp-2", "w-1"];
const RANGES = { podCidrs: ["10.244.0.0/16", "fd00:244::/56"], serviceCidrs: ["10.96.0.0/12", "fd00:96::/112"] };

const ipv6Of = (name) => `fd00:77::${lab.host(name).address.split(".").at(-1)}`;
const nodesWith = (names, fields) => Object.fromEntries(names.map((name) => [name, fields(name)]));
const inUrl = (address) => (address.includes(":") ? `[${address}]` : address);

const fetchFrom = (address, port) =>
  eventually(`an answer from ${address}`, 60, () =>
    kubectl("exec", "client", "--", "timeout", "3", "wget", "-qO-", `http://${inUrl(address)}:${port}`),
  );

scenario.withHosts(ALL);

step("the hosts get IPv6 addresses, of which the cluster's is not the first", async () => {
  await lab.run(["ip", "address", "add", "fd00:77::1/64", "dev", "br0", "nodad"]);
  for (const name of ALL) {
    await lab.host(name).run(`set -e; ip address add ${ipv6Of(name)}/64 dev eth0 nodad
      ip address add fd00:78::1/64 dev eth0 nodad; ip route add default via fd00:77::1`);
  }
});

step("with both families, pods and Services answer on each from another node", async () => {
  const names = ["cp-1", "w-1"];
  await up(names, { network: RANGES, nodes: nodesWith(names, (name) => ({ secondaryAddress: ipv6Of(name) })) });
  await deployHello(lab, "cp-1", "w-1");
  const spec = { ipFamilyPolicy: "RequireDualStack", selector: { app: "hello" }, ports: [{ port: 8080 }] };
  await apply(lab, [{ apiVersion: "v1", kind: "Service", metadata: { name: "both" }, spec }]);
  const pod = (await get("pod", "hello")).status.podIPs.map(({ ip }) => ip);
  const addresses = [...pod, ...(await get("service", "both")).spec.clusterIPs];
  assert.match(addresses.join(" "), /^10\.244\.\S+ fd00:244:\S+ 10\.\S+ fd00:96:\S+$/);
  for (const address of addresses) assert.equal(await fetchFrom(address, 8080), "Hello from a pod on cp-1\n");
});

step("a reset takes away both", async () => {
  await scenario.destroy();
  await scenario.assertBare(ALL);
});

const ipv6Alone = (names) => ({
  network: { podCidrs: RANGES.podCidrs.slice(1), serviceCidrs: RANGES.serviceCidrs.slice(1) },
  nodes: nodesWith(names, (name) => ({ address: ipv6Of(name).toUpperCase() })),
});

step("with IPv6 alone, control planes join and pods find a Service by name", async () => {
  // Only the lab's mirror is left on IPv4.
  for (const name of ALL)
    await setFirewall(lab.host(name), ["iifname eth0 meta nfproto ipv4 ip saddr != 10.77.0.1 drop"]);
  await up(ALL, ipv6Alone(ALL));
  assert.equal((await scenario.stack.run(["stack", "output", "endpoint"])).trim(), `https://[${ipv6Of("cp-1")}]:6443`);
  assert.deepEqual((await scenario.etcdOf("cp-2")).members, ["cp-1", "cp-2"]);
  await deployHello(lab, "cp-2", "w-1");
  assert.equal(await askHello(lab), "Hello from a pod on cp-2");
  assert.equal((await get("--namespace=kube-system", "service", "kube-dns")).spec.clusterIP, "fd00:96::a");
});

step("and one of them is drained and leaves", async () => {
  const names = ["cp-1", "w-1"];
  assert.match(await up(names, { ...ipv6Alone(names), rollout: { deleteUnmanagedPods: true } }), /Draining cp-2/);
  assert.deepEqual((await scenario.etcdOf("cp-1")).members, ["cp-1"]);
  await scenario.assertBare(["cp-2"]);
});
