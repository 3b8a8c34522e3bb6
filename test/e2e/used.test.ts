// Hosts with a past: firewalls, other tools' leftovers, a small link, a local resolver and a cluttered login.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MIRROR, REGISTRY } from "../../lab/addresses";
import { eventually, run } from "../../lab/shell";
import { nodesFor } from "../../lab/stack";
import { hostImage } from "../../lab/toolchain/debian";
import { BUILT, containerd } from "../../lab/toolchain/programs";
import { apply, busyboxPod } from "../../lab/workload";
import { nft } from "./firewall";
import * as scenario from "./scenario";
import { DESTROY, Site, siteOn } from "./site";
import { DOCKER_HOST, FIREWALLD_HOST, LEFTOVERS, PACKAGES, UFW_HOST } from "./used-hosts";

const { get, kubectl, lab, restartedDuring, step } = scenario;
const NAMES = Object.keys(PACKAGES);
const [CP, FIREWALLD, USED, BARE] = NAMES;
const [HOST_PORT, NODE_PORT, PASSWORD] = [8088, 30080, "sesame street"];

const site = new Site();
const on = (name, script) => lab.host(name).run("bash -e", { input: script });
const inPod = (name, script) => kubectl("exec", name, "--", "sh", "-ec", script);
const fetchFrom = (name, port, ...more) =>
  lab.run([
    "curl",
    "-fsS",
    "--noproxy",
    "*",
    "--max-time",
    "5",
    ...more,
    `http://${lab.host(name).address}:${port}/cgi-bin/size`,
  ]);
const mtus = () => Promise.all(NAMES.map(async (name) => Number(await inPod(name, "cat /sys/class/net/eth0/mtu"))));

/** It answers with the size of what it was sent. */
function webServer(name) {
  const script = `printf '#!/bin/sh\\nprintf "\\\\n%%s" $(head -c \${CONTENT_LENGTH:-0} | wc -c)' >size`;
  const pod = busyboxPod(
    name,
    name,
    `mkdir -p /tmp/cgi-bin; cd /tmp/cgi-bin; ${script}; chmod +x size; exec httpd -f -p 8080 -h /tmp`,
  );
  // Only the mirror of all registries has this.
  const image = "elsewhere.example/library/busybox:1";
  Object.assign(pod.spec.containers[0], { image, ports: [{ containerPort: 8080, hostPort: HOST_PORT }] });
  const port = { port: 80, targetPort: 8080, ...(name === USED && { nodePort: NODE_PORT }) };
  const spec = { type: "NodePort", selector: { app: name }, ports: [port] };
  return [pod, { apiVersion: "v1", kind: "Service", metadata: { name }, spec }];
}

/** Each pod reaches every other by name, the API and the outside, and is reached on its hostPort. */
async function assertTraffic(seconds) {
  const urls = [...NAMES.map((name) => `http://${name}.default/cgi-bin/size`), `${MIRROR}/empty`];
  const script = `for url in ${urls.join(" ")}; do timeout 3 wget -qO- $url; done; timeout 3 nc kubernetes 443 </dev/null`;
  for (const name of NAMES) {
    await eventually(`traffic from ${name}`, seconds, () => inPod(name, script));
    assert.equal(await eventually(`the hostPort of ${name}`, seconds, () => fetchFrom(name, HOST_PORT)), "0");
  }
}

const EXACT = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: notes.example.com }
spec:
  group: example.com
  names: { kind: Note, plural: notes }
  scope: Cluster
  versions:
    - { name: v1, served: yes, storage: yes, schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: on } } }
---
apiVersion: example.com/v1
kind: Note
metadata: { name: exact }
spec:
  id: 1234567890123456789
  e1: 0o17
  a: null
  path: .
`;

scenario.withHosts([...NAMES, "cp-full"]);

step(
  "the hosts have ufw, firewalld, Docker's rules and others' files, and the logins have keys of several kinds",
  async () => {
    await Promise.all(NAMES.map((name) => PACKAGES[name].length > 0 && lab.host(name).install(...PACKAGES[name])));
    await Promise.all([on(CP, UFW_HOST), on(FIREWALLD, FIREWALLD_HOST), on(USED, DOCKER_HOST + LEFTOVERS.plant)]);
    await lab.host(CP).run("chpasswd", { input: `ops:${PASSWORD}\n` });

    const encrypted = join(lab.directory, "key");
    copyFileSync(join(await hostImage(), "key"), encrypted);
    await run(["ssh-keygen", "-qp", "-a1", "-N", "open", "-f", encrypted]);
    const { publicKey, privateKey } = generateKeyPairSync("ed25519");
    const blob = Buffer.concat([
      Buffer.from("\0\0\0\vssh-ed25519\0\0\0 "),
      Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url"),
    ]);
    await on(BARE, `echo ssh-ed25519 ${blob.toString("base64")} >>/etc/ssh/authorized_keys`);

    await site.open(await siteOn(NAMES));
    const defaults = await run([join(await containerd(BUILT.containerd), "containerd"), "config", "default"]);
    const labs = defaults.replace(/(restrict_oom_score_adj|disable_apparmor) = false/g, "$1 = true");
    Object.assign(site.program.cluster.ssh, { privateKey: readFileSync(encrypted, "utf8"), passphrase: "open\n" });
    Object.assign(site.program.cluster.nodes[CP], { ssh: { sudoPassword: PASSWORD } });
    Object.assign(site.program.cluster.nodes[USED], { containerd: { config: labs } });
    Object.assign(site.program.cluster.nodes[BARE], {
      ssh: { privateKey: privateKey.export({ type: "pkcs8", format: "pem" }) },
    });
    site.program.cluster.containerd.registries._default = { mirrors: [`http://${REGISTRY}`] };
  },
);

step("preflight names all that stands in the way, and no host is claimed", async () => {
  const output = await site.edit({}, { fails: new RegExp(`Preflight found problems on ${USED}`) });
  for (const named of LEFTOVERS.named) assert.match(output, named);
  assert.doesNotMatch(output, new RegExp(`problems on (?!${USED})`));
  for (const name of NAMES) await on(name, "test ! -e /var/lib/kubestrap/claim");
});

step("with those remedies the cluster works on all four, and pods' MTU follows each link", async () => {
  await on(USED, LEFTOVERS.remove);
  await site.edit({ cluster: { manifests: { exact: EXACT } } });
  await kubectl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=privileged");
  await apply(lab, NAMES.flatMap(webServer));
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=120s", "pod", "--all"]);
  await assertTraffic(60);
  assert.deepEqual(await mtus(), [1450, 1450, 1350, 1450]);
  for (const name of NAMES) {
    const body = join(lab.directory, "body");
    await run(["truncate", "--size=200000", body]);
    assert.equal(await fetchFrom(name, NODE_PORT, "--header", "Expect:", "--data-binary", `@${body}`), "200000");
  }
  assert.match(
    await kubectl("get", "--raw=/apis/example.com/v1/notes/exact"),
    /"spec":{"a":null,"e1":15,"id":1234567890123456789,"path":"\."}/,
  );
});

step("the firewalls still close the hosts' other ports, to pods too", async () => {
  for (const name of [CP, FIREWALLD]) {
    await assert.rejects(inPod(name, `timeout 2 nc ${lab.host(name).address} 10256 </dev/null`));
    await assert.rejects(fetchFrom(name, 10256, "--max-time", "2"), /exited with (7|28)/);
  }
  await inPod(USED, `timeout 2 nc ${lab.host(USED).address} 10256 </dev/null`);
});

step("traffic comes back by itself after the rules are flushed and the firewalls start anew", async () => {
  const flush = async () => {
    for (const name of [CP, FIREWALLD, USED]) await nft(lab.host(name), "flush ruleset");
    await assert.rejects(fetchFrom(USED, NODE_PORT));
    await Promise.all([on(CP, "ufw disable; ufw --force enable"), on(FIREWALLD, "systemctl restart firewalld")]);
    await on(USED, "iptables -P FORWARD DROP");
    await assertTraffic(120);
  };
  assert.deepEqual(await restartedDuring(NAMES, flush), []);
});

step(
  "a frozen containerd and a drop-in that came later are named, and a login script in Latin-1 stops no `stage`",
  async () => {
    await on(BARE, "systemctl kill --kill-whom=main --signal STOP containerd");
    await on(
      USED,
      `mkdir -p /etc/systemd/system/kubelet.service.d; cp /var/lib/kubestrap/bin/kubelet /var/other-kubelet
    printf '[Service]\\nExecStart=\\nExecStart=/var/other-kubelet $FLAGS' >/etc/systemd/system/kubelet.service.d/later.conf
    systemctl daemon-reload; systemctl restart kubelet`,
    );
    await on(CP, String.raw`sed -i '1i printf "caf\\351"' ~ops/.bashrc`);
    const fails = /containerd runs, but does not answer[^]*systemctl restart containerd/;
    const output = await site.edit({ cluster: { repair: "1" } }, { fails, flags: ["--continue-on-error"] });
    assert.match(output, /later\.conf overrides how kubelet runs/);
    assert.match(output, new RegExp(`${CP}: new files are staged`));
    await on(CP, "sed -i 1d ~ops/.bashrc");
    await on(BARE, "systemctl restart containerd");
    await on(USED, "rm /etc/systemd/system/kubelet.service.d/later.conf");
  },
);

step("`network.mtu` reaches running pods, and the kubelet that the drop-in left is replaced", async () => {
  const restarted = await restartedDuring(NAMES, () => site.edit({ cluster: { network: { mtu: 1300 } } }));
  assert.deepEqual(restarted, NAMES.map((name) => `${name} flanneld`).sort());
  assert.match(
    await on(USED, "readlink /proc/$(systemctl show --value --property MainPID kubelet)/exe"),
    /downloads\/kubelet-/,
  );
  assert.deepEqual(await mtus(), Array(4).fill(1300));
  assert.ok((await get("pods")).items.every(({ status }) => status.containerStatuses[0].restartCount === 0));
  await assertTraffic(60);
});

step("`status` and `drift` take every key that `up` does, and find pods whose logs have no links", async () => {
  await on(CP, "rm /var/log/containers/kube-*");
  for (const command of ["status", "drift"]) {
    const { code, output } = await scenario.kubestrap([command, "--cwd", site.cwd, "--stack", lab.name]);
    assert.equal(code, 0, output);
  }
});

step("a new control plane with no room for etcd is told so, before it joins and if it does", async () => {
  await on("cp-full", "mkdir /var/lib/etcd; mount -t tmpfs -o size=20m tmpfs /var/lib/etcd");
  const nodes = nodesFor(lab, ["cp-full"]);
  await site.edit({ cluster: { nodes } }, { fails: /etcd has 20 MiB free, and etcd needs 256/ });
  const anyway = { nodes, skipChecks: ["disk"], rollout: { timeoutSeconds: 15 } };
  await site.edit({ cluster: anyway }, { fails: /etcd has no space left in \/var\/lib\/etcd/ });
});

step("`destroy` takes our rules away, and leaves the hosts' own", async () => {
  await site.run(DESTROY);
  await scenario.assertBare(NAMES);
  assert.doesNotMatch(await on(CP, "iptables -S"), /kubestrap/);
  assert.doesNotMatch(
    await on(
      FIREWALLD,
      "firewall-cmd --get-active-policies; firewall-cmd --permanent --list-all; ls /etc/firewalld/policies",
    ),
    /kubestrap|10\.244/,
  );
  assert.doesNotMatch(await nft(lab.host(BARE), "list ruleset"), /dnat/);
  assert.match(await on(USED, "iptables -S FORWARD"), /^-P FORWARD DROP/);
});
