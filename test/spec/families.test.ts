import assert from "node:assert/strict";
import { test } from "node:test";
import { merge } from "../../src/spec/resolve/merge";
import { contentsOf, generationOf, objectsOf, podOf, problemsOf, SMALLEST, valid } from "../fixtures";

const nodes = (first, second) => merge(SMALLEST.nodes, { "cp-1": first, "w-1": second });
const DUAL = {
  network: { podCidrs: ["10.244.0.0/16", "fd00:244::/56"], serviceCidrs: ["10.96.0.0/12", "fd00:96::/112"] },
  nodes: nodes({ secondaryAddress: "fd00::11" }, { secondaryAddress: "fd00::21" }),
};
const IPV6 = {
  network: { podCidrs: ["fd00:244::/56"], serviceCidrs: ["fd00:96::/112"] },
  nodes: nodes({ address: "fd00::11" }, { address: "fd00::21" }),
};
const IPV6_FIRST = {
  network: { podCidrs: DUAL.network.podCidrs.toReversed(), serviceCidrs: DUAL.network.serviceCidrs.toReversed() },
  nodes: merge(IPV6.nodes, { "cp-1": { secondaryAddress: "10.0.0.11" }, "w-1": { secondaryAddress: "10.0.0.21" } }),
};

const flagsOf = (component, args) => podOf(component, args).spec.containers[0].command.join(" ");
const flannelOf = (args) =>
  objectsOf(args)["daemonset/kube-flannel"].spec.template.spec.containers[0].command.join(" ");

for (const [args, expected] of [
  [{ ...DUAL, nodes: nodes({ secondaryAddress: "fd00::11" }, {}) }, /^nodes.w-1.secondaryAddress: is missing/],
  [{ ...DUAL, network: { podCidrs: DUAL.network.podCidrs } }, /^network.serviceCidrs: .*same IP families/],
  [merge(DUAL, { network: { podCidrs: IPV6_FIRST.network.podCidrs } }), /in the same order/],
  [merge(DUAL, { network: { podCidrs: ["10.244.0.0/16", "10.245.0.0/16"] } }), /one of each IP family/],
  [merge(DUAL, { controllerManager: { flags: { "node-cidr-mask-size": 25 } } }), /use node-cidr-mask-size-ipv4 and/],
  [merge(DUAL, { network: { flannel: { config: { EnableIPv6: false } } } }), /EnableIPv6: is set by kubestrap/],
  [merge(IPV6, { nodes: { "w-1": { address: "10.0.0.21" } } }), /^nodes.w-1.address: must be IPv6/],
  [merge(IPV6, { nodes: { "w-1": { address: "FD00:0::11" } } }), /is also the address of cp-1/],
  [merge(IPV6, { nodes: { "w-1": { address: "fe80::1" } } }), /other hosts can reach/],
  [merge(IPV6, { nodes: { "w-1": { address: "fd00:244::1" } } }), /holds the address of w-1/],
  [merge(IPV6, { network: { podCidrs: ["fd00:244::1/56"] } }), /has host bits set/],
  [merge(IPV6, { network: { podCidrs: ["fd00:244::/64"] } }), /has room for 1 of the 2 nodes, at a \/64/],
  [{ controllerManager: { flags: { "node-cidr-mask-size": 30 } } }, /must be a whole number from 8 to 29/],
]) {
  test(`refused: ${expected.source}`, () => {
    const problems = problemsOf(args);
    assert.equal(problems.length, 1, problems.join("\n"));
    assert.match(problems[0], expected);
  });
}

test("an IPv6 endpoint may have brackets, a port and a scheme", () => {
  const typed = ["FD00:0::1", "[fd00::1]", "[fd00::1]:8443", "https://[fd00::1]/"];
  assert.deepEqual(
    typed.map((endpoint) => valid({ endpoint }).endpoint),
    [6443, 6443, 8443, 443].map((port) => ({ host: "fd00::1", port })),
  );
});

test("with both families, each component has both ranges, and flannel each address in its place", () => {
  assert.match(flagsOf("kube-apiserver", DUAL), /--service-cluster-ip-range=10.96.0.0\/12,fd00:96::\/112/);
  assert.match(flagsOf("kube-controller-manager", DUAL), /mask-size-ipv4=24 --node-cidr-mask-size-ipv6=64/);
  assert.match(flannelOf(DUAL), /--iface="\$\{NODE_IP%,\*\}" --public-ipv6="\$\{NODE_IP#\*,\}"/);
  assert.match(flannelOf(IPV6_FIRST), /--iface="\$\{NODE_IP#\*,\}" --public-ipv6="\$\{NODE_IP%,\*\}"/);
  assert.equal(objectsOf(IPV6_FIRST)["service/kube-dns"].spec.clusterIP, "fd00:96::a");
});

test("with IPv6 alone, an address before a port is in brackets", () => {
  const flags = contentsOf(generationOf("cp-1", IPV6))["/etc/kubernetes/etcd/flags.env"];
  assert.match(flags, /--listen-peer-urls=https:\/\/\[fd00::11\]:2380/);
  assert.doesNotMatch(flags, /fd00::11:/);
});
