/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
// A user's program with one of each component, on whichever release of the library it is given.
const { existsSync, readFileSync } = require("node:fs");
const pulumi = require("@pulumi/pulumi");

// An edit takes an entry out of the program with `null`. A file holds what is too long for the environment.
function marked(_, value) {
  if (value?.$file) return readFileSync(value.$file, "utf8");
  return value?.$secret === undefined ? (value ?? undefined) : pulumi.secret(value.$secret);
}

const { library, cluster, pool, service, names, options, ofCommands } = JSON.parse(process.env.SITE, marked);
const { Cluster, HostService, NodePool } = require(library ?? "../..");
// An earlier release knows neither.
if (library && !existsSync(`${library}/dist/driver/gate`)) {
  delete cluster.rollout.soakSeconds;
  delete cluster.network.policies;
}

const parent = new pulumi.ComponentResource("site:index:Site", "site");
const onCommands = ({ type, props, opts }) =>
  type.endsWith("remote:Command") ? { props, opts: { ...opts, ...ofCommands } } : undefined;

function optionsOf(component) {
  const { hasParent, ...rest } = options?.[component] ?? {};
  return { ...rest, ...(hasParent && { parent }), transformations: ofCommands ? [onCommands] : [] };
}

const { kubeconfig, endpoint, poolAccess } = new Cluster(names?.cluster ?? "prod", cluster, optionsOf("cluster"));
const { userData } = !pool
  ? {}
  : new NodePool(names?.pool ?? "team", { cluster: poolAccess, ...pool }, optionsOf("pool"));
if (service) new HostService(names?.service ?? "web", service, optionsOf("service"));
module.exports = { kubeconfig, endpoint, userData };
