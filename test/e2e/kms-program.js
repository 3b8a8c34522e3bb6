/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
// As the guide has it: a KMS plugin on each control plane, and a cluster that comes after them.
const { Cluster, HostService } = require("../..");

const { cluster, plugin } = JSON.parse(process.env.SITE, (_, value) => value ?? undefined);
const plugins = Object.entries(plugin ? cluster.nodes : {}).map(
  ([name, { address }]) => new HostService(`kms-${name}`, { ...plugin, ssh: { ...cluster.ssh, host: address } }),
);
module.exports = { kubeconfig: new Cluster("prod", cluster, { dependsOn: plugins }).kubeconfig };
