// Hosts as sites really have them: behind a bastion, slow to boot, hardened, and with a firewall.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { GATEWAY } from "../../lab/addresses";
import { Daemon } from "../../lab/daemon";
import { labSettings } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { hostImage } from "../../lab/toolchain/debian";
import { merge } from "../../src/spec/resolve/merge";
import { setFirewall } from "./firewall";
import * as scenario from "./scenario";
import { storedState, watchCommandLines } from "./secrets";

const { kubestrap, lab, stack, step } = scenario;
const NAMES = ["cp-1", "w-1"];
const PASSWORD = `it's "$(id)" \\ %s`;
const everywhere = (script, options) => Promise.all(NAMES.map((name) => lab.host(name).run(script, options)));

let args, commandLines;

async function up(change, { sudoPassword = PASSWORD, ...options } = {}) {
  await scenario.configure(NAMES, merge(args, change));
  if (sudoPassword)
    await stack.run(["config", "set", "--secret", "--path", "ssh.sudoPassword"], { input: sudoPassword });
  const output = await scenario.pulumi(["up", "--yes", "--skip-preview"], options);
  if (!options.fails) await stack.saveKubeconfig();
  return output;
}

scenario.withHosts([...NAMES, "bastion"]);

step("the hosts are hardened, and only the bastion reaches their sshd", async () => {
  const { ssh } = await labSettings(lab.kubernetesVersion);
  args = { ssh: { bastion: { host: lab.host("bastion").address, hostKey: ssh.hostKey } } };
  await everywhere("chpasswd", { input: `ops:${PASSWORD}\n` });
  await everywhere("bash -e", { input: readFileSync(join(__dirname, "harden.sh"), "utf8") });
  await everywhere(`echo "DenyUsers ops@${GATEWAY}" >/etc/ssh/sshd_config.d/bastion.conf; systemctl reload ssh`);
  await lab.host("w-1").install("fish");
  await lab.host("w-1").run("usermod --shell /usr/bin/fish ops");
  // It drops every dial that comes while another is logging in.
  await lab.host("bastion").run("echo MaxStartups 1 >/etc/ssh/sshd_config.d/busy.conf; systemctl reload ssh");
  commandLines = watchCommandLines();
});

step("each obstacle to sudo is named, with its remedy", async () => {
  await up({}, { sudoPassword: "", fails: /ops cannot become root[^]*set ssh.sudoPassword/ });
  await up({}, { sudoPassword: "wrong", fails: /ops cannot become root[^]*Correct ssh.sudoPassword/ });
  await everywhere("echo Defaults requiretty >/etc/sudoers.d/tty");
  await up({}, { fails: /Defaults:ops !requiretty/ });
  await everywhere("rm /etc/sudoers.d/tty");
});

step("preflight names a blocked port beside the host's other problems", async () => {
  await setFirewall(lab.host("cp-1"), ["tcp dport 6443 drop"]);
  const nodes = { "w-1": { host: { sysctls: { "net.ipv4.no_such": 1 } } } };
  await up(
    { nodes },
    { fails: /cp-1 at \S+ cannot be reached from here on 6443\/tcp[^]*no_such[^]*skipChecks: firewall, sysctls/ },
  );
  await scenario.assertBare(["w-1"]);
  await setFirewall(lab.host("cp-1"), []);
});

step("`up` waits for sshd and cloud-init, and lets in no worker that the control plane cannot reach", async () => {
  const worker = lab.host("w-1");
  await setFirewall(lab.host("w-1"), ["udp dport 8472 drop", "tcp dport 10250 reject with icmpx admin-prohibited"]);
  await worker.run(`printf '#!/bin/sh\\ntest -e /run/booted && echo status: done || { touch /run/asked; echo status: running; }' \
    >/usr/local/bin/cloud-init; chmod +x /usr/local/bin/cloud-init; systemd-run --on-active=25 --timer-property=AccuracySec=1s systemctl start ssh
    systemctl stop ssh`);
  const boot = async () => {
    await eventually("stage to ask cloud-init", 120, () => worker.run("test -e /run/asked"));
    await sleep(2000);
    await worker.run("test ! -e /opt/kubestrap && touch /run/booted");
  };
  const fails = /w-1 at \S+ cannot be reached from cp-1 on 8472\/udp 10250\/tcp/;
  await Promise.all([boot(), up({ ssh: { waitSeconds: 120 } }, { fails })]);
});

step("with that check skipped the cluster comes up, on the named addresses and under the nodes' names", async () => {
  await up({ skipChecks: ["firewall"] });
  await setFirewall(lab.host("w-1"), []);
  assert.deepEqual(await scenario.readyNodes(), NAMES);
  const { metadata } = await scenario.get("node", "w-1");
  assert.equal(metadata.annotations["flannel.alpha.coreos.com/public-ip"], lab.host("w-1").address);
  const resolver = await scenario.runPod("resolver", "w-1", "cat /etc/resolv.conf", { spec: { dnsPolicy: "Default" } });
  assert.equal(resolver.trim(), `nameserver ${GATEWAY}`);
});

step("`status` logs in the same way, and the password has appeared nowhere", async () => {
  const { code, output } = await kubestrap(["status", "--stack", lab.name]);
  assert.equal(code, 0, output);
  const journals = await everywhere("journalctl --no-pager");
  for (const text of [storedState(), scenario.transcript.join(), commandLines(), ...journals])
    assert.ok(!text.includes("$(id)"));
});

step("the SSH agent serves for both hops, and `destroy` works after the password has changed", async () => {
  const agent = new Daemon(join(lab.directory, "agent"));
  const env = { SSH_AUTH_SOCK: join(lab.directory, "agent.socket") };
  await agent.start(["ssh-agent", "-D", "-a", env.SSH_AUTH_SOCK]);
  try {
    const key = join(await hostImage(), "key");
    await eventually("the agent", 10, () => lab.run(["ssh-add", key], { env }));
    await everywhere("chpasswd", { input: "ops:another\n" });
    await stack.run(["config", "rm", "--path", "ssh.privateKey"]);
    await stack.run(["config", "set", "--secret", "--path", "ssh.sudoPassword"], { input: "another" });
    const change = () => scenario.pulumi(["up", "--yes", "--skip-preview"], { env });
    assert.deepEqual(await scenario.restartedDuring(NAMES, change), []);
    await scenario.pulumi(["preview", "--expect-no-changes"], { env });
    await scenario.destroy({ env });
  } finally {
    await agent.kill();
  }
  await scenario.assertBare(NAMES);
});
