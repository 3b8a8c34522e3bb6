import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { PENDING } from "../../src/spec/parse/combinators";
import { resolveEndpoint } from "../../src/spec/resolve/cluster";
import { resolveMaintenance } from "../../src/spec/resolve/maintenance";
import { resolveMetadata, resolveNode, resolveSsh } from "../../src/spec/resolve/node";
import { validateCluster } from "../../src/spec/validate";
import { objectsOf, problemsOf, SEEDED, SMALLEST, SSH_KEY, valid, worker } from "../fixtures";

const SECRET = "{ apiVersion: v1, kind: Secret, metadata: { name: a } }";
const TAINT = { key: "gpu", effect: "NoSchedule" };
const PEM = "-----BEGIN CERTIFICATE-----\nYWJj\n-----END CERTIFICATE-----\n";

const REFUSED = [
  [{ kubernetesVersion: undefined }, /^kubernetesVersion: is missing/],
  [{ kubernetesVersion: 1.34 }, /^kubernetesVersion: must be a version with its patch number/],
  [{ kubernetesVersion: "1.30.0" }, /^kubernetesVersion: is not supported; use 1.33 to 1.37/],
  [{ kubelett: {} }, /^kubelett: unknown field; did you mean kubelet\?/],
  [{ nodes: [] }, /^nodes: must be a map/],
  [{ nodes: PENDING }, /^nodes: decides which resources exist/],
  [{ nodes: { "w-1": SMALLEST.nodes["w-1"] } }, /^nodes: has no control plane/],
  [worker({}, "NUC-1"), /^nodes.NUC-1: must be a name of up to 63 lowercase/],
  [worker({}, "kubernetes"), /^nodes.kubernetes: is a name of the API server/],
  [worker({ role: "controlplane" }), /^nodes.w-1.role: unknown value; did you mean control-plane\?/],
  [worker({ role: PENDING }), /^nodes.w-1.role: decides which resources exist/],
  [worker({ address: "10.0.0.11" }), /^nodes.w-1.address: is also the address of cp-1/],
  [worker({ address: "10.0.0.21/24" }), /^nodes.w-1.address: must be an IPv4 or IPv6 address/],
  [worker({ address: "host.example.com" }), /a name to log in to goes in ssh.host/],
  [worker({ address: "127.0.0.1" }), /other hosts can reach/],
  [worker({ address: "fd00::1" }), /secondaryAddress/],
  [worker({ address: "10.244.0.9" }), /^network.podCidrs: holds the address of w-1/],
  [{ ...worker({ pool: "bach" }), pools: { batch: {} } }, /^nodes.w-1.pool: is not in pools; did you mean batch\?/],
  [worker({ pool: "constructor" }), /^nodes.w-1.pool: is not in pools; add it there/],
  [worker({ labels: { "a b": "c" } }), /^nodes.w-1.labels\["a b"\]: must be up to 63/],
  [worker({ labels: { "kubestrap/owner": "me" } }), /keeps for itself/],
  [worker({ taints: [{ key: "gpu" }] }), /^nodes.w-1.taints\[0\].effect: is missing/],
  [{ host: { sysctls: { "net.ipv4.conf.all.forwarding": 0 } } }, /is set by kubestrap, to 1/],
  [{ host: { maintenance: { script: "true" } } }, /^host.maintenance.id: is missing/],
  [{ host: { maintenance: { id: "../a", script: "true" } } }, /^host.maintenance.id: must be up to 63/],
  [worker({ host: { maintenance: { id: "a" } } }), /^nodes.w-1.host.maintenance: has nothing to do/],
  [{ host: { maintenance: { id: "a", script: "true", reboot: "ifRequired" } } }, /did you mean if-required\?/],
  [
    { nodes: { "cp-1": { ...SMALLEST.nodes["cp-1"], state: "maintenance" } } },
    /^nodes.cp-1.state: leaves no active control plane/,
  ],
  [{ etcd: { backup: { schedule: "0 */6 * * *" } } }, /^etcd.backup.schedule: is in cron's form/],
  [
    { etcd: { backup: { schedule: "daily\nUnit=other.service" } } },
    /^etcd.backup.schedule: must be a systemd calendar/,
  ],
  [{ etcd: { backup: { schedule: "%H" } } }, /^etcd.backup.schedule: must be a systemd calendar/],
  [{ etcd: { backup: { keep: 0 } } }, /^etcd.backup.keep: must be a whole number from 1/],
  [{ etcd: { backup: { directory: "/var/lib/etcd/copies" } } }, /^etcd.backup.directory: .* empties/],
  [{ host: { files: { "/etc/kubernetes/etcd-backup/upload": { content: "a" } } } }, /use etcd.backup/],
  [{ etcd: { restore: { node: "cp-1" } } }, /^etcd.restore.id: is missing/],
  [{ etcd: { restore: { id: "../a", node: "cp-1" } } }, /^etcd.restore.id: must be up to 63/],
  [{ etcd: { restore: { id: "a", node: "w-1" } } }, /^etcd.restore.node: is no active control plane/],
  [
    { etcd: { restore: { id: "a", node: "cp-1", snapshot: "s3://a/b" } } },
    /^etcd.restore.snapshot: must be an absolute path/,
  ],
  [worker({ state: "pause" }), /^nodes.w-1.state: unknown value; did you mean paused\?/],
  [worker({ state: PENDING }), /^nodes.w-1.state: decides which resources exist/],
  [{ ssh: { host: "bastion" } }, /^ssh.host: would send every node's commands to one host/],
  [{ ssh: { privateKey: "~/.ssh/id_ed25519" } }, /^ssh.privateKey: .*not a file's path/],
  [{ ssh: { privateKey: "ssh-ed25519 AAAAC3" } }, /^ssh.privateKey: is a public key/],
  [{ ssh: { hostKey: "ssh-rsa AAAAB3" } }, /^ssh.hostKey: is RSA/],
  [{ endpoint: "http://lb" }, /^endpoint: must be a DNS name/],
  [{ network: { podCidrs: ["10.96.0.0/16"] } }, /^network.podCidrs: overlaps network.serviceCidrs/],
  [{ network: { podCidrs: ["10.244.0.1/16"] } }, /^network.podCidrs\[0\]: has host bits set/],
  [{ network: { podCidrs: ["10.244.0.0/24"] } }, /has room for 1 of the 2 nodes/],
  [{ network: { podCidrs: "10.244.0.0/16" } }, /^network.podCidrs: must be a list/],
  [{ network: { serviceCidrs: [] } }, /^network.serviceCidrs: must hold one range/],
  [{ kubelet: { flags: { "--node-labels": "a=b" } } }, /is set by kubestrap; use the node's labels/],
  [{ kubelet: { flags: { v: 1, "--v": 2 } } }, /is v a second time/],
  [{ kubelet: { flags: { v: "1\n2" } } }, /free of line breaks/],
  [
    { kubelet: { config: { authentication: { anonymous: { enabled: true } } } } },
    /^kubelet.config.authentication.anonymous.enabled: is set by/,
  ],
  [{ kubelet: { env: { A: "\ufdd0" } } }, /^kubelet.env.A: must be free of .* invalid Unicode/],
  [{ kubelet: { env: { A: "\ud83d" } } }, /^kubelet.env.A: must be free of/],
  [{ kubelet: { env: { PATH: "/bin" } } }, /^kubelet.env.PATH: is set by kubestrap/],
  [{ kubelet: { extraMounts: [{ source: "/srv" }] } }, /^kubelet.extraMounts: is for a kubelet in a container/],
  [{ kubelet: { config: { resolvConf: "/run/systemd/resolve/stub-resolv.conf" } } }, /names systemd-resolved's stub/],
  [
    { kubelet: { config: { clusterDomain: "other.local" } } },
    /clusterDomain: is set by kubestrap; use network.dnsDomain/,
  ],
  [{ containerd: { defaultRuntime: "nvidai", runtimes: { nvidia: {} } } }, /did you mean nvidia\?/],
  [{ containerd: { config: "version = 2" } }, /^containerd.config.version: is of containerd 1/],
  [{ containerd: { config: "a = [" } }, /^containerd.config: is not valid TOML on line 1/],
  [{ host: { files: { "etc/motd": { content: "" } } } }, /must be an absolute path/],
  [{ host: { files: { "/etc/../root/x": { content: "" } } } }, /holds \. or \.\./],
  [{ host: { files: { "/etc/kubernetes/manifests/a.yaml": { content: "" } } } }, /use host.staticPods/],
  [{ host: { files: { "/etc/a": { content: "" }, "/etc/a/b": { content: "" } } } }, /is also the directory of/],
  [{ host: { files: { "/etc/a": { content: "", mode: 644 } } } }, /mode: must be octal digits in quotes/],
  [
    { host: { files: { "/etc/a": { content: "x".repeat((1 << 20) + 1) } } } },
    /content: is larger than the limit of 1 MiB/,
  ],
  [{ host: { files: { "/etc/a": { content: "\0" } } } }, /holds binary data/],
  [{ host: { sysctls: { "net.ipv4.ip_forward": 0 } } }, /ip_forward"\]: is set by kubestrap, to 1/],
  [{ host: { binaries: { socat: { url: "https://files/socat" } } } }, /^host.binaries.socat.sha256: is missing/],
  [{ host: { staticPods: { a: { spec: { containers: [{ name: "a" }] } } } } }, /containers\[0\].image: is missing/],
  [
    { host: { staticPods: { a: { spec: { serviceAccountName: "a", containers: [{ name: "a", image: "a" }] } } } } },
    /which a static pod cannot/,
  ],
  [{ apiServer: { extraSans: ["10.0.0.21"] } }, /^apiServer.extraSans: names the worker w-1/],
  [
    { apiServer: { flags: { "token-auth-file": "/etc/tokens.csv" } } },
    /names a file that the pod lacks; put it in apiServer.files/,
  ],
  [
    { apiServer: { flags: { "authorization-mode": "RBAC" }, authorization: {} } },
    /cannot be used with apiServer.authorization/,
  ],
  [
    { scheduler: { podPatch: { spec: { containers: [{ name: "scheduler" }] } } } },
    /to patch ours, name kube-scheduler/,
  ],
  [
    { scheduler: { podPatch: { spec: { containers: [{ name: "kube-scheduler", args: ["-v"] }] } } } },
    /args: is set by kubestrap; use scheduler.flags/,
  ],
  [{ controllerManager: { flags: { "node-cidr-mask-size": 16 } } }, /has room for 1 of the 2 nodes, at a \/16/],
  [{ network: { coreDns: { config: ".:53 {}" } } }, /with the health and ready plugins/],
  [{ manifests: { a: "kind: Secret\napiVersion: v1" } }, /^manifests.a\[0\].metadata.name: is missing/],
  [{ manifests: { a: SECRET, b: SECRET } }, /^manifests.b\[0\]: is the same object as manifests.a\[0\]/],
  [worker({ secondaryAddress: "10.0.0.22" }), /^nodes.w-1.secondaryAddress: .*IPv6/],
  [worker({ labels: { "node-role.kubernetes.io/control-plane": "" } }), /would mark a worker as a control plane/],
  [worker({ taints: [TAINT, { ...TAINT, value: "b" }] }), /repeat a key with the same effect/],
  [{ kubelet: { config: { kind: "Policy" } } }, /^kubelet.config.kind: must be KubeletConfiguration/],
  [{ kubelet: { config: "a: [1\nb: 2" } }, /^kubelet.config: is not valid YAML \(.* on line \d\)/],
  [{ kubelet: { config: "a: 1\n---\nb: 2" } }, /holds several YAML documents/],
  [{ kubelet: { config: { maxPods: NaN } } }, /^kubelet.config.maxPods: must be text, a finite number/],
  [{ scheduler: { config: { a: "x".repeat(1 << 20) } } }, /larger than the limit of 1 MiB/],
  [
    { artifacts: { mirror: "https://me:secret@mirror" } },
    /^artifacts.mirror: must be an http or https URL with no credentials/,
  ],
  [{ artifacts: { images: { haproxy: "haproxy:3.2" } } }, /must be a whole reference/],
  [
    { artifacts: { binaries: { runc: { url: "https://files/runc" } } } },
    /^artifacts.binaries.runc.sha256: is needed with url/,
  ],
  [{ artifacts: { binaries: { etcd: { version: "3.5.21" } } } }, /must be at least 3.6.0/],
];

for (const [args, expected] of REFUSED) {
  test(`refused: ${expected.source}`, () => {
    const problems = problemsOf(args);
    assert.equal(problems.length, 1, problems.join("\n"));
    assert.match(problems[0], expected);
  });
}

test("all problems come at once, and none quotes a value", () => {
  const problems = problemsOf({
    kubernetesVersion: "hunter2",
    ssh: { privateKey: "hunter2", port: "hunter2" },
    ...worker({ address: "hunter2" }),
  });
  assert.equal(problems.length, 4);
  assert.doesNotMatch(problems.join(), /hunter2/);
});

test("too many nodes are refused without a look at each", () => {
  const nodes = Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`n${index}`, "not a node"]));
  assert.deepEqual(problemsOf({ nodes }), ["nodes: holds more than the limit of 2000 nodes; split the cluster"]);
});

test("a pending value is not judged by its default", () => {
  assert.deepEqual(problemsOf({ ...worker({ address: "10.244.0.9" }), network: { podCidrs: [PENDING] } }), []);
  assert.deepEqual(problemsOf({ ...worker({ address: "10.244.0.9" }), network: PENDING }), []);
});

test("any input gets an answer, and no exception", () => {
  const paths = [
    "nodes",
    "nodes.w-1",
    "nodes.w-1.taints",
    "pools",
    "pools.a",
    "ssh",
    "kubelet.config",
    "kubelet.flags",
    "network.podCidrs",
    "artifacts.binaries.etcd",
    ...["apiServer.admission", "apiServer.authentication.jwt", "apiServer.flags", "apiServer.podPatch.spec.containers"],
    ...[
      "scheduler.config.profiles",
      "host.files",
      "host.staticPods.a",
      "host.sysctls",
      "containerd.runtimes",
      "manifests.a",
    ],
  ];
  const property = fc.property(fc.constantFrom(...paths), fc.jsonValue(), (path, value) => {
    const args = structuredClone(SMALLEST);
    const keys = path.split(".");
    keys.slice(0, -1).reduce((parent, key) => (parent[key] ??= {}), args)[keys.at(-1)] = value;
    return validateCluster(args).problems.every(({ propertyPath, reason }) => propertyPath && reason);
  });
  fc.assert(property, { ...SEEDED, numRuns: 1000 });
});

const SAME = [
  [{ kubernetesVersion: " v1.34.3\n" }, {}],
  [{ ssh: { port: "2222" } }, { ssh: { port: 2222 } }],
  [{ ssh: { privateKey: SSH_KEY.replaceAll("\n", "\r\n") } }, { ssh: { privateKey: SSH_KEY } }],
  [{ ssh: { privateKey: SSH_KEY.replaceAll("\n", "\\n") } }, { ssh: { privateKey: SSH_KEY } }],
  [{ ssh: { hostKey: "10.0.0.11 ssh-ed25519 AAAAC3 root@host\n" } }, { ssh: { hostKey: "ssh-ed25519 AAAAC3" } }],
  [
    { kubelet: { flags: { "--v": 2, fail_swap_on: false } } },
    { kubelet: { flags: { v: "2", "fail-swap-on": ["false"] } } },
  ],
  [
    {
      kubelet: {
        config: "\ufeffmaxPods: 200\r\nserializeImagePulls: no\r\nkubeletCgroups: 12:30\r\nsystemCgroups: 2026-01-01",
      },
    },
    {
      kubelet: {
        config: { maxPods: 200, serializeImagePulls: false, kubeletCgroups: "12:30", systemCgroups: "2026-01-01" },
      },
    },
  ],
  [
    { kubelet: { config: "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nmaxPods: 9\n" } },
    { kubelet: { config: { maxPods: 9 } } },
  ],
  [{ kubelet: { config: { kubeReserved: { cpu: 1 } } } }, { kubelet: { config: { kubeReserved: { cpu: "1" } } } }],
  [
    { kubelet: { flags: { "feature-gates": "KubeletTracing=true, NodeSwap=false" } } },
    { kubelet: { flags: { "feature-gates": { KubeletTracing: true, NodeSwap: false } } } },
  ],
  [{ apiServer: { flags: [{ name: "v", value: "2" }] } }, { apiServer: { flags: { v: 2 } } }],
  [{ apiServer: { files: { "ca.crt": PEM.replaceAll("\n", "\r\n") } } }, { apiServer: { files: { "ca.crt": PEM } } }],
  [
    {
      apiServer: {
        admission:
          "apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\nplugins:\n- name: AlwaysPullImages",
      },
    },
    { apiServer: { admission: [{ name: "AlwaysPullImages" }] } },
  ],
  [{ host: { sysctls: { "vm.overcommit_memory": true } } }, { host: { sysctls: { "vm.overcommit_memory": "1" } } }],
  [{ endpoint: "https://API.example.com:6443/" }, { endpoint: "api.example.com" }],
  [{ artifacts: { mirror: "https://mirror/k8s/" } }, { artifacts: { mirror: "https://mirror/k8s" } }],
  [worker({ labels: { rack: 7, fast: true } }), worker({ labels: { rack: "7", fast: "true" } })],
];

for (const [typed, clean] of SAME) {
  test(`as people type it: ${JSON.stringify(typed).slice(0, 90)}`, () => assert.deepEqual(valid(typed), valid(clean)));
}

test("a node overrides its pool and a pool the cluster: maps merge, and lists replace", () => {
  const input = valid({
    ssh: { user: "ops", port: 22 },
    kubelet: {
      config: { maxPods: 1, evictionHard: { a: "1" }, clusterDNS: ["10.96.0.2", "10.96.0.3"] },
      flags: { v: 1 },
    },
    pools: {
      batch: {
        ssh: { port: 2222 },
        labels: { a: "pool", b: "pool" },
        kubelet: { config: { maxPods: 2, evictionHard: { b: "2" } } },
      },
    },
    ...worker({
      pool: "batch",
      labels: { b: "node" },
      kubelet: { config: { clusterDNS: ["10.96.0.4"] }, flags: { v: 3 } },
    }),
  });
  const config = { maxPods: 2, evictionHard: { a: "1", b: "2" }, clusterDNS: ["10.96.0.4"] };
  assert.deepEqual(resolveNode(input, "w-1").kubelet, { config, flags: { v: ["3"] } });
  assert.deepEqual(resolveMetadata(input, "w-1").labels, { a: "pool", b: "node" });
  assert.deepEqual(resolveSsh(input, "w-1"), { host: "10.0.0.21", user: "ops", port: 2222 });
  assert.equal(resolveNode(input, "cp-1").kubelet.config.maxPods, 1);
});

test("the endpoint is the first control plane, unless one is given", () => {
  assert.deepEqual(resolveEndpoint(valid(), "cp-1"), { host: "10.0.0.11", port: 6443 });
  assert.deepEqual(resolveEndpoint(valid({ endpoint: "https://lb.example.com" }), "cp-1"), {
    host: "lb.example.com",
    port: 443,
  });
});

test("a pool takes 1,200 workers", () => {
  const withWorkers = (length) => {
    const workers = Array.from({ length }, (_, i) => [
      `w-${i}`,
      { role: "worker", address: `10.1.${i >> 7}.${(i & 127) + 1}` },
    ]);
    const nodes = { "cp-1": SMALLEST.nodes["cp-1"], ...Object.fromEntries(workers) };
    return validateCluster({ ...SMALLEST, nodes, network: { podCidrs: ["10.128.0.0/12"] } }).problems;
  };
  assert.deepEqual(withWorkers(1200), []);
  assert.match(withWorkers(1201)[0].reason, /^has 1201 workers in the pool default; move some/);
});

test("warnings name what is legal but unwise", () => {
  const nodes = {
    a: SMALLEST.nodes["cp-1"],
    b: { role: "control-plane", address: "10.0.0.12" },
  };
  const { warnings } = validateCluster({ ...SMALLEST, nodes });
  assert.match(warnings.join("\n"), /^Ordinary pods can run nowhere.*\n2 control planes survive.*$/);
  assert.deepEqual(validateCluster(SMALLEST).warnings, []);
});

test("a value that holds itself is refused as too large", () => {
  const config = {};
  config.self = config;
  assert.deepEqual(problemsOf({ kubelet: { config } }), [
    "kubelet.config: is larger than the limit of 1 MiB, or over 100 levels deep; shorten it",
  ]);
});

test("no manifest may take the name of an object that we apply", () => {
  for (const [name, object] of Object.entries(objectsOf())) {
    // A user's own metrics-server must have this one, and ours then steps aside.
    const expected = name === "apiservice/v1beta1.metrics.k8s.io" ? /^$/ : /add-on|keeps for itself/;
    assert.match(problemsOf({ manifests: { a: JSON.stringify(object) } }).join(), expected, name);
  }
});

test("a node's maintenance is merged over the cluster's, as stack config types it", () => {
  const maintenance = { id: 202701, script: "\uFEFFapt-get -y upgrade\r\n" };
  const input = valid({ host: { maintenance }, ...worker({ host: { maintenance: { reboot: "always" } } }) });
  const expected = { id: "202701", script: "apt-get -y upgrade\n", reboot: "never", timeout: 1800 };
  assert.deepEqual(resolveMaintenance(input, "cp-1"), expected);
  assert.deepEqual(resolveMaintenance(input, "w-1"), { ...expected, reboot: "always" });
});
