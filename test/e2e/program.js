/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
// A user's program: it takes the compiled package, and one address is unknown until another resource exists.
const tls = require("@pulumi/tls");
const { Cluster, NodePool } = require("../..");

const args = JSON.parse(process.env.CLUSTER_ARGS);
const vm = new tls.PrivateKey("vm", { algorithm: "ED25519" });
const node = args.nodes["w-1"] ?? args.nodes["vm-1"];
const { address } = node;
node.address = vm.publicKeyPem.apply(() => address);

if (args.pki?.renewBeforeDays === "later") {
  args.pki.renewBeforeDays = new tls.PrivateKey("later", { algorithm: "ED25519" }).publicKeyPem.apply(() => 100);
}

const { kubeconfig, endpoint, ready, poolAccess } = new Cluster("prod", args);
const pool =
  process.env.POOL_ARGS && new NodePool("scaled", { cluster: poolAccess, ...JSON.parse(process.env.POOL_ARGS) });
module.exports = { kubeconfig, endpoint, ready, userData: pool?.userData };
