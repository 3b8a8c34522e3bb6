/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
// As examples/cloud-vms: a cluster on new VMs, and its network and workloads by its provider, in one program.
const k8s = require("@pulumi/kubernetes");
const tls = require("@pulumi/tls");
const { Cluster } = require("../..");

const { args, name = "cloud", formerName, image, replicas = 1 } = JSON.parse(process.env.SITE);
for (const [nodeName, node] of Object.entries(args.nodes)) {
  const { id } = new tls.PrivateKey(nodeName, { algorithm: "ED25519" });
  const { address } = node;
  Object.assign(node, { address: id.apply(() => address), instanceId: id });
}

const cluster = new Cluster(name, args, { aliases: formerName ? [{ name: formerName }] : [] });
const { provider } = cluster;

function workload(app, spec, container) {
  const containers = [{ name: app, image, command: ["sleep", "inf"], ...container }];
  const tolerations = [{ operator: "Exists" }];
  const template = {
    metadata: { labels: { app } },
    spec: { containers, tolerations, terminationGracePeriodSeconds: 0, ...spec },
  };
  return { selector: { matchLabels: { app } }, template };
}

// Stands for Cilium: no node is Ready until it has run.
const cni = {
  cniVersion: "1.0.0",
  name: "own",
  plugins: [{ type: "bridge", ipam: { type: "host-local", subnet: "10.244.0.0/24" } }],
};
const agent = workload(
  "network",
  { hostNetwork: true, volumes: [{ name: "cni", hostPath: { path: "/etc/cni/net.d" } }] },
  {
    command: ["sh", "-c", `echo '${JSON.stringify(cni)}' >/cni/own.conflist; exec sleep inf`],
    volumeMounts: [{ name: "cni", mountPath: "/cni" }],
  },
);
const network = new k8s.apps.v1.DaemonSet(
  "network",
  { metadata: { namespace: "kube-system" }, spec: agent },
  { provider },
);
const web = { metadata: { name: "web" }, spec: { replicas, ...workload("web") } };
new k8s.apps.v1.Deployment("web", web, { provider, dependsOn: network });

module.exports = { kubeconfig: cluster.kubeconfig };
