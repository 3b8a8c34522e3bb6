// Files as other tools print them, and as people paste them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { connection } from "../../src/protocol/connection";
import { toExactJson } from "../../src/renderers/format/serialize";
import { renderManifests } from "../../src/renderers/objects";
import { resolveSsh } from "../../src/spec/resolve/node";
import { judgeEtcd } from "../../src/spec/transitions/versions";
import { CRI_IMAGES, CRI_RUNTIME } from "../../src/spec/upstream/document-policies";
import { validateCluster } from "../../src/spec/validate";
import { contentsOf, generationOf, objectsOf, problemsOf, SMALLEST, valid, worker } from "../fixtures";

const filesOf = (args, node = "w-1") => contentsOf(generationOf(node, args));
const containerdOf = (config) => filesOf({ containerd: { config } })["/etc/containerd/config.toml"];
const plugin = (id, settings) => ({ containerd: { config: { plugins: { [id]: settings } } } });
const dns = (server, network) => ({ kubelet: { config: { clusterDNS: [server] } }, network });
const note = (spec) => `apiVersion: a.b/v1\nkind: Note\nmetadata: { name: a }\nspec: ${spec}`;
const COREFILE = ".:53 {\n  health\n  ready\n}\n";

const REFUSED = [
  [
    plugin("io.containerd.grpc.v1.cri", { enable_selinux: true }),
    /enable_selinux: has no effect here; move it under io.containerd.cri.v1.runtime/,
  ],
  [plugin("io.containerd.grpc.v1.cri", { sandbox_image: "a" }), /use artifacts.images.pause/],
  [plugin(CRI_RUNTIME, { enable_selinx: true }), /did you mean enable_selinux/],
  [plugin(CRI_RUNTIME, { enable_selinux: "yes" }), /must be true or false/],
  [plugin("io.containerd.cri.v1.image", {}), /did you mean io.containerd.cri.v1.images/],
  [plugin(CRI_RUNTIME, { cni: { bin_dir: "/other" } }), /use bin_dirs/],
  [plugin(CRI_RUNTIME, { cni: { conf_dir: "/other" } }), /or turn flannel off/],
  [
    plugin(CRI_RUNTIME, { containerd: { runtimes: { runc: { options: { BinaryName: "crun" } } } } }),
    /use containerd.runtimes/,
  ],
  [
    { ...plugin("io.containerd.server.v1.metrics", {}), artifacts: { binaries: { containerd: { version: "2.2.1" } } } },
    /containerd 2.2 lacks this field, which is in 2.3, 2.4/,
  ],
  [{ containerd: { config: 'disabled_plugins = ["cri"]' } }, /is needed by the kubelet/],
  [{ containerd: { config: "version = 2" } }, /containerd config migrate/],
  [{ containerd: { runtimes: { own: { options: { Binaryname: "a" } } } } }, /did you mean BinaryName/],
  [{ containerd: { registries: { _default: { username: "a" } } } }, /_default.username: unknown field/],
  [
    dns("10.96.0.10", { serviceCidrs: ["10.43.0.0/16"] }),
    /clusterDNS\[0\]: is outside network.serviceCidrs.*10.43.0.10/,
  ],
  [dns("10.96.0.1O"), /must be an IP address/],
  [{ kubelet: { flags: { "cluster-dns": "127.0.0.53" } } }, /cluster-dns: is on the loopback/],
  [{ kubelet: { config: "maxPods:\u00a01\nport: 10250" } }, /a non-breaking space on line 1/],
  [{ containerd: { config: "```toml\n" } }, /on line 1; remove the Markdown fence/],
  [{ network: { flannel: { config: { Backend: { Type: "vxln" } } } } }, /did you mean vxlan/],
  [{ manifests: { a: "&a [*a]" } }, /an alias within its own anchor on line 1/],
  [{ manifests: { a: note("[".repeat(20_000)) } }, /is not valid YAML/],
  [
    { manifests: { a: note(`[&a [${"x".repeat(5000)}], &b [${"*a,".repeat(99)}], [${"*b,".repeat(99)}]]`) } },
    /over 16 MiB/,
  ],
  [{ manifests: { a: note("x".repeat(1_600_000)) } }, /limit of 1.5 MiB/],
  [{ network: { coreDns: { config: "\n".repeat(200_000) } } }, /must be the text of a whole Corefile/],
  [{ network: { mtu: 1400, flannel: { enabled: false } } }, /has no effect with flannel off/],
  [
    { artifacts: { binaries: { etcd: { version: "3.7.5" } } }, etcd: { flags: { "experimental-memory-mlock": true } } },
    /etcd 3.7 lacks this flag, which is in 3.6/,
  ],
  [
    { ssh: { privateKey: "-----BEGIN ENCRYPTED PRIVATE KEY-----\na\n-----END ENCRYPTED PRIVATE KEY-----" } },
    /ssh-keygen -p/,
  ],
];

test("each of these is refused once, with its cause", () => {
  for (const [args, cause] of REFUSED) {
    const problems = problemsOf(args);
    assert.equal(problems.length, 1, `${cause}: ${problems}`);
    assert.match(problems[0], cause);
  }
});

test("a value that means what ours does changes no file", () => {
  const config = {
    containerRuntimeEndpoint: "unix:///var/run/containerd/containerd.sock",
    staticPodPath: "/etc/kubernetes/manifests/",
    cgroupRoot: "/",
  };
  assert.deepEqual(filesOf({ kubelet: { config } }), filesOf({}));
  const runc = {
    runtime_type: "io.containerd.runc.v2",
    sandboxer: "podsandbox",
    options: { BinaryName: "", IoUid: 0, SystemdCgroup: false },
  };
  const plugins = {
    [CRI_IMAGES]: { pinned_images: { sandbox: "registry.k8s.io/pause:3.10.2" }, registry: { config_path: "" } },
    [CRI_RUNTIME]: {
      containerd: { default_runtime_name: "runc", runtimes: { runc } },
      cni: { bin_dir: "/opt/cni/bin", bin_dirs: ["/opt/cni/bin"], conf_dir: "/etc/cni/net.d", conf_template: "" },
    },
  };
  assert.equal(
    containerdOf({ version: 4, state: "/var/run/containerd", required_plugins: [], plugins }),
    containerdOf({}),
  );
});

test("our CNI plugins come before any others", () => {
  const { plugins } = parseToml(containerdOf({ plugins: { [CRI_RUNTIME]: { cni: { bin_dirs: ["/own"] } } } }));
  assert.deepEqual(plugins[CRI_RUNTIME].cni.bin_dirs, ["/var/lib/kubestrap/cni", "/own"]);
});

test("a node-local cache and another Service are accepted as DNS, and a server elsewhere gets a warning", () => {
  const warnings = (server) =>
    validateCluster({ ...SMALLEST, ...dns(server) }).warnings.filter((text) => /DNS/.test(text));
  for (const server of ["169.254.20.10", "10.96.5.5", "10.0.0.21"])
    assert.deepEqual([problemsOf(dns(server)), warnings(server)], [[], []]);
  assert.match(warnings("192.168.1.53")[0], /neither a Service nor on a node/);
});

test("one mirror serves every registry that names none, but for an empty list", () => {
  const login = { username: "a", password: "b" };
  const registries = {
    _default: { mirrors: ["https://m.example"] },
    "a.example": login,
    "b.example": { mirrors: [] },
    "m.example": login,
  };
  const files = filesOf({ containerd: { registries } });
  const hasMirror = (name) => files[`/etc/containerd/certs.d/${name}/hosts.toml`].includes("https://m.example");
  assert.deepEqual(Object.keys(registries).map(hasMirror), [true, true, false, false]);
});

test("a manifest keeps its digits, keys and nulls", () => {
  const [object] = renderManifests(
    valid({ manifests: { a: note("{ id: 1234567890123456789, e1: ., a: null }") } }).manifests,
  );
  assert.match(toExactJson(object), /"spec":{"a":null,"e1":"\.","id":1234567890123456789}/);
});

test("the limit of size is for one object, and not for a list of them", () => {
  const items = Array.from({ length: 4 }, (_, index) => ({
    metadata: { name: `c${index}` },
    data: { a: "x".repeat(500_000) },
  }));
  const list = { apiVersion: "v1", kind: "ConfigMapList", items };
  for (const a of [list, JSON.stringify(list)])
    assert.equal(valid({ manifests: { a } }).manifests.a[3].kind, "ConfigMap");
});

test("an audit policy that needs nothing from us stays the text that it is", () => {
  const policyOf = (auditPolicy) =>
    filesOf({ apiServer: { auditPolicy } }, "cp-1")["/etc/kubernetes/kube-apiserver/audit-policy.yaml"];
  const text = "# Why\nkind: Policy\napiVersion: audit.k8s.io/v1\nrules: [{ level: None }]";
  assert.equal(policyOf(text), text);
  assert.match(policyOf("rules: [{ level: None }]"), /^apiVersion: audit.k8s.io\/v1\nkind: Policy/);
});

test("a Corefile loses its BOM, and a password its line break", () => {
  assert.equal(
    objectsOf({ network: { coreDns: { config: `\ufeff${COREFILE}` } } })["configmap/coredns"].data.Corefile,
    COREFILE,
  );
  assert.equal(valid({ ssh: { password: " a b \r\n\n" } }).ssh.password, " a b ");
});

test("flannel gets its backend's settings in the types that it reads", () => {
  const flannel = { config: '{\r"Backend": { "Type": " VXLAN", "Port": "4789", "GBP": true }\r}' };
  const { Backend } = JSON.parse(
    objectsOf({ network: { flannel, mtu: 1300 } })["configmap/kube-flannel"].data["net-conf.json"],
  );
  assert.deepEqual(Backend, { Type: "vxlan", Port: 4789, GBP: true, MTU: 1350 });
});

test("a passphrase goes only with a key that is encrypted, and an empty one is none", () => {
  const key = (cipher) =>
    `-----BEGIN OPENSSH PRIVATE KEY-----\n${btoa(`openssh-key-v1\0\0\0\0${String.fromCharCode(cipher.length)}${cipher}`)}\n-----END OPENSSH PRIVATE KEY-----`;
  const passphrases = (passphrase) => {
    const input = valid({
      ssh: { privateKey: key("aes256-ctr"), passphrase },
      ...worker({ ssh: { privateKey: key("none") } }),
    });
    return ["cp-1", "w-1"].map((node) => connection(resolveSsh(input, node)).privateKeyPassword);
  };
  assert.deepEqual(
    [passphrases("open\n"), passphrases("")],
    [
      ["open", undefined],
      [undefined, undefined],
    ],
  );
});

test("the add-ons are in iptables mode, with NodePorts on the node's own address, unless they are given a mode", () => {
  const proxy = (config) =>
    parseYaml(objectsOf({ network: { kubeProxy: { config } } })["configmap/kube-proxy"].data["config.yaml"]);
  const { mode, nodePortAddresses, iptables } = proxy();
  assert.deepEqual([mode, nodePortAddresses, iptables], ["iptables", ["primary"], { localhostNodePorts: false }]);
  assert.equal(proxy({ mode: "" }).mode, "iptables");
  assert.equal(proxy({ mode: "iptables" }).nodePortAddresses, undefined);
  assert.doesNotMatch(objectsOf()["configmap/kube-flannel"].data["net-conf.json"], /NFTables/);
});

test("a preview refuses etcd 3.7 after a release that is too old, and warns of it otherwise", () => {
  assert.match(judgeEtcd("3.6.10", "3.7.5").refusals[0], /only 3.6.11 or later/);
  assert.match(judgeEtcd("3.6.11", "3.7.5").warnings[0], /only a restore goes back/);
  assert.deepEqual(judgeEtcd("3.6.1", "3.6.18"), { refusals: [], warnings: [] });
});
