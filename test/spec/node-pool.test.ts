import assert from "node:assert/strict";
import { test } from "node:test";
import { asCluster, validateNodePool } from "../../src/spec/validate-node-pool";
import { POOL_ACCESS, problemsOf } from "../fixtures";

const RANGES = { addressRanges: ["10.0.1.0/24"] };
const node = (name, fields) => ({ nodes: { [name]: { address: "10.0.1.11", ...fields } } });

function problems(args) {
  const whole = asCluster({ cluster: POOL_ACCESS, name: "team", ...args }, { kubernetesVersion: "1.34.3" }, () => true);
  return validateNodePool(whole).problems.map(({ propertyPath, reason }) => `${propertyPath}: ${reason}`);
}

const REFUSED = [
  [{}, /^nodes: give either nodes, or addressRanges/],
  [{ ...RANGES, ...node("t-1") }, /^nodes: give either/],
  [{ ...RANGES, cluster: undefined }, /^cluster: is missing/],
  [{ ...RANGES, cluster: "apiVersion: v1" }, /^cluster: must be the poolAccess output/],
  [{ ...RANGES, cluster: '{"format":2}' }, /^cluster: is from a newer kubestrap/],
  [{ ...RANGES, name: "My Pool" }, /^name: must be up to 40 lowercase/],
  [{ ...RANGES, kubelet: { config: { maxPod: 1 } } }, /^kubelet.config.maxPod: .*did you mean maxPods/],
  [{ ...RANGES, kubernetesVersion: "1.35.0" }, /^kubernetesVersion: is a newer minor/],
  [{ ...RANGES, labels: { "node-role.kubernetes.io/gpu": "" } }, /^labels\S+: is one that a node may not give itself/],
  [{ ...RANGES, containerd: { defaultRuntime: "crun" } }, /^containerd.defaultRuntime: is not in/],
  [{ addressRanges: ["10.0.1.5/24"] }, /^addressRanges\[0\]: has host bits set/],
  [{ addressRanges: ["fd00::/64"] }, /^addressRanges: has no IPv4 range/],
  [{ addressRanges: ["10.244.1.0/24"] }, /^addressRanges: overlaps the cluster's/],
  [{ ...node("t-1"), tokenValidityDays: 7 }, /^tokenValidityDays: is for a pool with addressRanges/],
  [node("cp-1"), /^nodes.cp-1: has a name or address of the cluster's API/],
  [node("api.example.com"), /has a name or address of the cluster's API/],
  [node("t-1", { address: "10.0.0.11" }), /^nodes.t-1: has a name or address/],
  [node("t-1", { role: "control-plane" }), /^nodes.t-1.role: is always worker/],
];

for (const [args, expected] of REFUSED) {
  test(`a pool is refused with ${expected}`, () => {
    assert.equal(problems(args).length, 1, problems(args).join("\n"));
    assert.match(problems(args)[0], expected);
  });
}

test("a pool may be empty, and may have the labels that a kubelet can set", () => {
  const labels = { "topology.kubernetes.io/zone": "a", "node.kubernetes.io/kind": "b" };
  for (const args of [{ nodes: {} }, { addressRanges: ["10.0.0.0/16"], labels }]) assert.deepEqual(problems(args), []);
});

test("a virtual IP is no node's address, and in no range of the cluster's", () => {
  assert.match(problemsOf({ virtualIp: { address: "10.0.0.21" } }).join(), /^virtualIp.address: is the address of w-1/);
  assert.match(
    problemsOf({ virtualIp: { address: "10.96.0.9" } }).join(),
    /^virtualIp.address: is in network.serviceCidrs/,
  );
});
