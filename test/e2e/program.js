/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
// A user's program: it takes the compiled package, and one address is unknown until another resource exists.
const tls = require("@pulumi/tls");
const { Cluster } = require("../..");

const args = JSON.parse(process.env.CLUSTER_ARGS);
const vm = new tls.PrivateKey("vm", { algorithm: "ED25519" });
const { address } = args.nodes["w-1"];
args.nodes["w-1"].address = vm.publicKeyPem.apply(() => address);

const { kubeconfig, endpoint, ready } = new Cluster("prod", args);
module.exports = { kubeconfig, endpoint, ready };
