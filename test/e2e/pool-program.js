/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
// A team's program, which knows the cluster only by its stack's outputs.
const pulumi = require("@pulumi/pulumi");
const { NodePool } = require("../..");

const cluster = new pulumi.StackReference(`organization/kubestrap/${pulumi.getStack()}`).requireOutput("poolAccess");
const { ready, nodes, userData, expiresAt } = new NodePool("team", { cluster, ...JSON.parse(process.env.POOL_ARGS) });
module.exports = { ready, nodes, userData, expiresAt };
