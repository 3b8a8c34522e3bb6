// What preflight finds on a host with a past, and what the host makes of it.
import assert from "node:assert/strict";
import { chmodSync, readlinkSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { renderPlan } from "../../src/protocol/plan";
import { assign } from "../../src/renderers/format/shell";
import { generationOf } from "../fixtures";
import { TestHost } from "./test-host";

/** Runs statements under a node's real plan, on a host with these files, and gives what they print. */
async function under(statements, { files = {}, node = "w-1", args, prepare } = {}) {
  const host = Object.assign(new TestHost(), { program: PROGRAMS.controlPlane });
  for (const [path, text] of Object.entries(files)) host.write(path, text);
  prepare?.(host);
  const verb = `verb_try() { clear_plan; eval "$plan"; node=${node} address=10.0.0.21 timeout=0\n${statements}\n}`;
  const { code, output } = await host.execute("try", [assign("plan", renderPlan(generationOf(node, args))), verb]);
  assert.equal(code, 0, output);
  return output.replaceAll(host.root, "");
}

const CLAIMED = { "var/lib/kubestrap/claim": "" };
const OUR_NETWORK = "etc/cni/net.d/10-containerd-net.conflist";
const UNITS = "etc/systemd/system";
const prints = (name, text) => `${name}() { printf %s ${assign("", text).slice(1)}; }`;

const FILES = {
  "another network's file": [{ "etc/cni/net.d/87-other.conflist": "" }, /87-other.conflist would give pods/],
  "one that sorts before ours": [{ ...CLAIMED, [OUR_NETWORK]: "", "etc/cni/net.d/05-a.conf": "" }, /05-a.conf would/],
  "one that sorts after ours": [{ ...CLAIMED, [OUR_NETWORK]: "", "etc/cni/net.d/87-a.conf": "" }],
  "Multus in front of ours": [{ ...CLAIMED, [OUR_NETWORK]: "", "etc/cni/net.d/00-a.conf": '"type": "multus"' }],
  "a static pod": [{ "etc/kubernetes/manifests/etcd.yaml": "" }, /etcd.yaml would run as a static pod/],
  "a copy of our pod": [
    { ...CLAIMED, "etc/kubernetes/manifests/a.bak": "  name: kube-api-proxy\n" },
    /a.bak is a copy/,
  ],
  "a pod that was added later": [{ ...CLAIMED, "etc/kubernetes/manifests/own.yaml": "  name: own\n" }],
  "a runc before ours": [{ "opt/containerd/bin/runc": "" }, /runc would run in place of ours/],
  "an import with another driver": [{ "etc/containerd/conf.d/a.toml": "  SystemdCgroup = false" }, /a.toml overrides/],
  "a harmless import": [{ "etc/containerd/conf.d/a.toml": "SystemdCgroup = true\ndisabled_plugins = []" }],
  "a later sysctl": [{ "etc/sysctl.d/zzz.conf": "net.ipv4.ip_forward=0" }, /zzz.conf would change net.ipv4.ip_forward/],
  "sysctls that agree or lose": [
    { "etc/sysctl.d/zzz.conf": "net.ipv4.ip_forward = 1", "etc/sysctl.d/99.conf": "net.ipv4.ip_forward=0" },
  ],
  "a bridge": [{ "sys/class/net/cni0": "" }, /ip link delete cni0/],
  "kubeadm's drop-in": [
    { [`usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf`]: "ExecStart=" },
    /10-kubeadm.conf overrides how kubelet runs/,
  ],
  "one that an empty file hides": [
    { "usr/lib/systemd/system/kubelet.service.d/a.conf": "ExecStart=", [`${UNITS}/kubelet.service.d/a.conf`]: "" },
  ],
  "a drop-in with a limit and a proxy": [
    { [`${UNITS}/containerd.service.d/a.conf`]: 'LimitNOFILE=1\nEnvironment="HTTP_PROXY=a"\nExecStart=' },
  ],
  "one that comes after containerd's last": [
    { [`${UNITS}/containerd.service.d/zzz.conf`]: "ExecStart=" },
    /zzz.conf overrides/,
  ],
  "no memory cgroup": [{ "sys/fs/cgroup/cgroup.controllers": "cpuset cpu io pids" }, /cgroup_enable=memory/],
  "a resolver on the loopback": [{ "etc/resolv.conf": "nameserver ::1" }, /on the host's loopback/],
  "no resolver": [{ "etc/resolv.conf": "search lan" }, /names no server/],
};

for (const [kind, [files, named = /^$/]] of Object.entries(FILES)) {
  test(`preflight ${named.source === "^$" ? "accepts" : "names"} ${kind}`, async () =>
    assert.match(await under("check_leftovers; check_overrides; check_cgroups; check_resolver", { files }), named));
}

test("what host.files has is no leftover", async () => {
  const paths = [`/${UNITS}/kubelet.service.d/a.conf`, "/etc/cni/net.d/00-a.conf"];
  const args = { host: { files: Object.fromEntries(paths.map((path) => [path, { content: "ExecStart=" }])) } };
  const files = Object.fromEntries(paths.map((path) => [path, "ExecStart="]));
  assert.equal(await under("check_leftovers; check_overrides", { files, args }), "");
});

test("under the host's own containerd, a network that sorts after ours may stay", async () => {
  const files = { "etc/cni/net.d/nerdctl-bridge.conflist": "", "etc/cni/net.d/05-a.conf": "" };
  assert.match(
    await under("check_leftovers", { files, args: { containerd: { managed: false } } }),
    /^\S+05-a.conf[^\n]*\n$/,
  );
});

test("a module that hardening has turned off is named", async () =>
  assert.match(
    await under(`${prints("modprobe", "install /bin/true \n")}; check_kernel`),
    /turns off the kernel module overlay/,
  ));

test("pods get the servers behind a local cache, or those beside it", async () => {
  const provide = 'mkdir -p "$state"; provide_resolver; readlink "$state/resolv.conf" || cat "$state/resolv.conf"';
  const cache = { "etc/resolv.conf": "nameserver 127.0.0.1\n" };
  const behind = { ...cache, "run/NetworkManager/no-stub-resolv.conf": "nameserver 10.0.0.1\n" };
  assert.equal(await under(provide, { files: behind }), "/run/NetworkManager/no-stub-resolv.conf\n");
  const beside = { "etc/resolv.conf": "nameserver 127.0.0.1\nnameserver 10.0.0.1\nsearch lan\n" };
  assert.equal(await under(`check_resolver; ${provide}`, { files: beside }), "nameserver 10.0.0.1\nsearch lan\n");
  assert.equal(await under(provide), "/etc/resolv.conf\n");
});

test("a rule that stops all forwarding is named, and a mere policy is not", async () => {
  const stops = (...rules) =>
    under(`${prints("iptables", ["-P FORWARD DROP", ...rules].join("\n"))}; list_iptables_stops`);
  const reject = "-A FORWARD -j REJECT --reject-with icmp-host-prohibited";
  assert.match(await stops("-A FORWARD -j own", "-A own -j RETURN", reject), /"-A FORWARD -j REJECT.*10.244.0.0\/16/);
  assert.match(
    await stops("-A FORWARD -j ufw", '-A ufw -m comment --comment "the rest" -j DROP'),
    /"-A ufw .*-j DROP"/,
  );
  assert.equal(await stops("-A FORWARD -i docker0 -j DROP", "-A INPUT -j DROP"), "");
  assert.equal(await stops("-A FORWARD -s 10.244.0.0/16 -j ACCEPT", reject), "");
});

test("firewalld is reloaded only if it would lose nothing", async () => {
  const fake = (saved) =>
    `firewall-cmd() { case $1 in --permanent) echo '  ports: ${saved}' ;; --list*) echo '  ports: 1/tcp 2/tcp' ;; esac; }`;
  const check = (saved) => under(`${fake(saved)}; check_forwarding`, { files: { "running/firewalld": "" } });
  assert.match(await check("1/tcp"), /--runtime-to-permanent/);
  assert.equal(await check("2/tcp 1/tcp"), "");
});

test("pods' MTU is the link's less the tunnel's header, or one that is given and fits", async () => {
  const link = (mtu) => `ip() { echo '2: eth0 <UP> mtu ${mtu} qdisc'; }`;
  const flannel = { config: { Backend: { Type: "host-gw" } } };
  assert.equal(await under(`${link(9001)}; largest_pod_mtu; ${link(65536)}; largest_pod_mtu`), "8951\n1450\n");
  assert.equal(await under(`${link(1400)}; largest_pod_mtu`, { args: { network: { flannel } } }), "1400\n");
  assert.match(
    await under(`${link(1400)}; check_mtu`, { args: { network: { mtu: 1400 } } }),
    /MTU of 1350, and not 1400/,
  );
});

test("the public roots are found where Fedora has them", async () => {
  const files = { "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem": "public" };
  const bundle = 'setting[trusted_cas]=own; write_trusted_bundle; cat "$root/run/kubestrap-trusted.pem"';
  assert.equal(await under(bundle, { files }), "public\nown\n");
});

test("a keepalived that SELinux confines is named, until it is permissive", async () => {
  const options = {
    node: "cp-1",
    args: { virtualIp: { address: "10.0.0.9" } },
    files: { "sys/fs/selinux/enforce": "1" },
  };
  const fakes = `keepalived() { :; }; interface_for() { :; }; ${prints("stat", "u:r:keepalived_exec_t:s0")}`;
  const check = (modules) => under(`${fakes}; ${prints("semodule", modules)}; check_virtual_ip`, options);
  assert.match(await check("keepalived"), /semanage permissive --add keepalived_t/);
  assert.equal(await check("permissive_keepalived_t"), "");
});

test("a binDir that etcd's user cannot enter is named", async () => {
  const options = { node: "cp-1", args: { host: { binDir: "/home/ops/bin" } }, files: { "home/ops/file": "" } };
  const prepare = (host) => chmodSync(host.path("home/ops"), 0o750);
  assert.match(await under("check_bin_dir", { ...options, prepare }), /may not enter \/home\/ops\./);
  assert.equal(await under("check_bin_dir", options), "");
});

test("a process is held to the staged program, flags and manifest", async () => {
  const staged = "var/lib/kubestrap/current/files";
  const files = {
    [`${staged}/var/lib/kubestrap/bin/kubelet`]: "",
    [`${staged}/etc/kubernetes/kubelet/flags.env`]: 'FLAGS="\n--config=/ours\n"\n',
    [`${staged}/etc/kubernetes/manifests/kube-api-proxy.yaml`]: "metadata:\n  uid: 0a1b\n",
    other: "",
  };
  const differences = (program, cmdline, cgroup) =>
    under("is_running() { pid=7; }; difference_from_staged kubelet; difference_from_staged kube-api-proxy", {
      files: { ...files, "proc/7/cmdline": cmdline, "proc/7/cgroup": cgroup },
      prepare: (host) => symlinkSync(host.path(program), host.path("proc/7/exe")),
    });
  const ours = Object.keys(files)[0];
  assert.equal(await differences(ours, "kubelet\0--config=/ours\0", "pod0a1b.slice"), "");
  assert.equal(await differences("other", "", "pod0a1b.slice"), "its program is /other\n");
  assert.equal(
    await differences(ours, "--config=/theirs", "pod9"),
    "it was not given its --config\nit is from another manifest\n",
  );
});

test("a roll fails if what runs is not what was staged, and names the drop-in", async () => {
  const host = await TestHost.joined(
    {},
    'difference_from_staged() { [[ $1 != kubelet || ! -e $root/wrong ]] || echo "it differs"; }',
  );
  await host.succeeds(host.stage());
  host.write("wrong", "");
  host.write("run/systemd/system/kubelet.service.d/a.conf", "ExecStart=/other");
  await host.fails(host.run("roll"), /kubelet does not run as kubestrap set it up: it differs.\n.*a.conf overrides/);
});

test("a frozen containerd stops a change, unless that restarts it", async () => {
  const host = await TestHost.joined();
  host.write("containerd-is-down", "");
  await host.fails(host.stage({ kubelet: "two" }), /does not answer[^]*systemctl restart containerd on w-1/);
  await host.succeeds(host.stage({ containerd: "two" }));
});

test("past the point of no return, a roll that fails or is killed leaves the whole new generation", async () => {
  const passed = (then) => `eval "plain_$(declare -f swap_files)"
    swap_files() { [[ $1 != containerd ]] || : >"$no_return"; plain_swap_files "$1"; [[ $1 != containerd ]] || ${then}; }`;
  for (const then of ["false", "kill -s KILL $$"]) {
    const host = await TestHost.joined();
    await host.succeeds(host.stage({ containerd: "two", kubelet: "two" }));
    host.extra = passed(then);
    await host.fails(host.run("roll"), then === "false" ? /keeps the new files/ : /^/);
    await host.succeeds(host.execute("recover"));
    assert.deepEqual([host.read("etc/containerd/settings"), host.read("etc/kubelet/settings")], ["two", "two"]);
    assert.equal(readlinkSync(host.path("var/lib/kubestrap/current")), `generations/${host.nonce}`);
    assert.equal(host.read("var/lib/kubestrap/no-return"), undefined);
  }
});

test("files get owners that have no account, and keep their set-id bits", async () => {
  // Only root may give a file away.
  const ids = process.getuid() === 0 ? "61234 61235" : `${process.getuid()} ${process.getgid()}`;
  const own = `unset -f chown; install_as 4750 ${ids} -T "$root/etc/hosts" "$root/copy"; stat -c "%a %u %g" "$root/copy"`;
  assert.equal(await under(own), `4750 ${ids}\n`);
});
