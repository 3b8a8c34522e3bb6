// A cluster that real kubeadm makes, on hosts that are laid out as its packages leave them.
import { writeFileSync } from "node:fs";
import { stringify as toToml } from "smol-toml";
import { MIRROR, REGISTRY } from "../../lab/addresses";
import { CERTIFICATE_KEY, configuration, joinCommand } from "../../lab/kubeadm/configuration";
import { flannelNetwork, flannelObjects } from "../../lab/kubeadm/flannel";
import { ARCHITECTURE } from "../../lab/paths";
import { RUNTIME_SETTINGS } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { BUILT } from "../../lab/toolchain/programs";
import { apply } from "../../lab/workload";
import { quote } from "../../src/renderers/format/shell";
import { get, kubectl, lab, waitForNodes } from "./scenario";

export const BALANCER = "balancer";
export const API_MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml";

const CONTAINERD = {
  version: 3,
  plugins: {
    "io.containerd.cri.v1.images": {
      pinned_images: { sandbox: `${REGISTRY}/pause:3.10.1` },
      registry: { config_path: "/etc/containerd/certs.d" },
    },
    "io.containerd.cri.v1.runtime": {
      ...RUNTIME_SETTINGS,
      containerd: { runtimes: { runc: { runtime_type: "io.containerd.runc.v2", options: { SystemdCgroup: true } } } },
    },
  },
};

const WANTED = "[Install]\nWantedBy=multi-user.target\n";

const FILES = {
  "/etc/containerd/config.toml": toToml(CONTAINERD),
  [`/etc/containerd/certs.d/${REGISTRY}/hosts.toml`]: `server = "http://${REGISTRY}"\n`,
  "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=\n",
  "/etc/sysctl.d/k8s.conf": "net.ipv4.ip_forward = 1\n",
  "/usr/lib/systemd/system/containerd.service": `[Service]\nType=notify\nExecStart=/usr/bin/containerd\nDelegate=yes\nKillMode=process\n${WANTED}`,
  "/usr/lib/systemd/system/kubelet.service": `[Service]\nExecStart=/usr/bin/kubelet\nRestart=always\nStartLimitInterval=0\nRestartSec=2\n${WANTED}`,
  "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf": `[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=
ExecStart=/usr/bin/kubelet --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf \\
  --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
`,
};

const write = (path, text) => `printf %s ${quote(text)} | install -D -m 644 /dev/stdin ${path}`;

async function installPackages(host, version) {
  const github = (repository, release, file) =>
    `${MIRROR}/github.com/${repository}/releases/download/v${release}/${file}`;
  await host.install("iptables", "nftables");
  const script = [
    ...["kubeadm", "kubelet", "kubectl"].map(
      (name) =>
        `curl -fsS ${MIRROR}/dl.k8s.io/release/v${version}/bin/linux/${ARCHITECTURE}/${name} | install /dev/stdin /usr/bin/${name}`,
    ),
    `curl -fsS ${github("containerd/containerd", BUILT.containerd, `containerd-static-${BUILT.containerd}-linux-${ARCHITECTURE}.tar.gz`)} | tar -xzC /usr`,
    `curl -fsS ${github("opencontainers/runc", BUILT.runc, `runc.${ARCHITECTURE}`)} | install /dev/stdin /usr/bin/runc`,
    "mkdir -p /opt/cni/bin /etc/cni/net.d /etc/kubernetes/manifests",
    `curl -fsS ${github("containernetworking/plugins", BUILT.cniPlugins, `cni-plugins-linux-${ARCHITECTURE}-v${BUILT.cniPlugins}.tgz`)} | tar -xzC /opt/cni/bin`,
    ...Object.entries(FILES).map((entry) => write(...entry)),
    "sysctl -qw net.ipv4.ip_forward=1",
    "systemctl daemon-reload",
    "systemctl enable kubelet containerd",
    "systemctl start containerd",
  ];
  await host.run("bash -e", { input: script.join("\n") });
}

async function startBalancer(controlPlanes) {
  const servers = controlPlanes.map(
    ({ name, address }) => `  server ${name} ${address}:6443 check inter 1s fall 2 rise 1 check-ssl verify none`,
  );
  const config = [
    "listen api",
    "  bind :6443",
    "  mode tcp",
    "  option httpchk GET /readyz",
    "  option redispatch 1",
    "  retries 3",
  ]
    .concat(["  timeout connect 2s", "  timeout client 1h", "  timeout server 1h", ...servers, ""])
    .join("\n");
  await lab.host(BALANCER).install("haproxy");
  await lab.host(BALANCER).run("cat >/etc/haproxy/haproxy.cfg && systemctl restart haproxy", { input: config });
}

async function writeFlannelNetwork(host) {
  const subnet = await eventually("a pod range", 60, async () => (await get("node", host.name)).spec.podCIDR.trim());
  await host.run(write("/etc/cni/net.d/10-flannel.conflist", flannelNetwork(subnet)));
}

/** An audit log, as people add one: in the manifest alone. */
function editManifest(host) {
  const mount = (name, path) => `    - {name: ${name}, mountPath: ${path}}`;
  const volume = (name, path) => `  - {name: ${name}, hostPath: {path: ${path}, type: DirectoryOrCreate}}`;
  const [policy, logs] = ["/etc/kubernetes/audit", "/var/log/kubernetes"];
  const flags = [`--audit-policy-file=${policy}/policy.yaml`, `--audit-log-path=${logs}/audit.log`, "--event-ttl=2h"];
  const edits = [
    `/^    - kube-apiserver$/a\\${flags.map((flag) => `    - ${flag}`).join("\\n")}`,
    `/^    volumeMounts:$/a\\${mount("audit", policy)}\\n${mount("logs", logs)}`,
    `/^  volumes:$/a\\${volume("audit", policy)}\\n${volume("logs", logs)}`,
  ];
  const text =
    "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n  # Who reads Secrets\n  - {level: Metadata, resources: [{resources: [secrets]}]}\n";
  const isLive = "pgrep -f '^kube-apiserver .*event-ttl' && curl -skfo /dev/null https://127.0.0.1:6443/readyz";
  const script = [
    write(`${policy}/policy.yaml`, text),
    "old=$(pgrep -ox kube-apiserver)",
    `sed ${edits.map((edit) => `-e ${quote(edit)}`).join(" ")} ${API_MANIFEST} >edited && mv edited ${API_MANIFEST}`,
    // Open watches would hold it for half a minute.
    "sleep 2; kill -KILL $old || true",
    `timeout 180 bash -c ${quote(`until ${isLive}; do sleep 0.5; done`)}`,
  ];
  return host.run("bash -e", { input: script.join("\n") });
}

/** Leaves kubeadm's administrator's kubeconfig as the lab's. Gives the API's address. */
export async function makeKubeadmCluster(names, version = lab.kubernetesVersion) {
  const hosts = names.map((name) => lab.host(name));
  const [first, ...others] = hosts.filter(({ name }) => name.startsWith("cp-"));
  const endpoint = `${(others.length > 0 ? lab.host(BALANCER) : first).address}:6443`;
  await Promise.all([
    ...hosts.map((host) => installPackages(host, version)),
    others.length > 0 && startBalancer([first, ...others]),
  ]);
  await first.run(
    "cat >kubeadm.yaml && kubeadm init --config kubeadm.yaml --upload-certs --ignore-preflight-errors=all",
    {
      // With RSA keys, which are kubeadm's default.
      input: configuration(
        version,
        { controlPlaneEndpoint: others.length > 0 ? endpoint : undefined, apiServer: { certSANs: ["api.lab.test"] } },
        { failSwapOn: false },
      ),
    },
  );
  const join = joinCommand(endpoint);
  for (const host of others) await host.run(`${join} --control-plane --certificate-key ${CERTIFICATE_KEY}`);
  for (const host of [first, ...others]) await editManifest(host);
  await Promise.all(hosts.filter(({ name }) => name.startsWith("w-")).map((host) => host.run(join)));
  writeFileSync(lab.kubeconfig, await first.run("cat /etc/kubernetes/admin.conf"), { mode: 0o600 });
  await apply(lab, flannelObjects());
  await Promise.all(hosts.map(writeFlannelNetwork));
  await waitForNodes(names);
  await eventually("CoreDNS", 180, () =>
    kubectl("rollout", "status", "--namespace=kube-system", "deployment/coredns", "--timeout=10s"),
  );
  return endpoint;
}
