// Many workers at once, through one bastion whose sshd has its default limits.
import assert from "node:assert/strict";
import { GATEWAY } from "../../lab/addresses";
import { labSettings } from "../../lab/settings";
import { hostNames } from "../../lab/stack";
import * as scenario from "./scenario";

const { lab, step } = scenario;
const NAMES = hostNames(1, 20);

/** Pulumi's default on 16 cores. On two it runs 8 commands at once, which is within sshd's limit. */
const AT_ONCE = "--parallel=64";

scenario.withHosts([...NAMES, "bastion"]);

step("only the bastion reaches the hosts' sshd", async () => {
  const deny = `echo "DenyUsers ops@${GATEWAY}" >/etc/ssh/sshd_config.d/bastion.conf; systemctl reload ssh`;
  await Promise.all(NAMES.map((name) => lab.host(name).run(deny)));
  assert.match(await lab.host("bastion").run("sshd -T"), /^maxstartups 10:30:100$/m);
});

step("20 workers join through it in one `up`", async () => {
  const { ssh } = await labSettings(lab.kubernetesVersion);
  const bastion = { host: lab.host("bastion").address, hostKey: ssh.hostKey };
  await scenario.up(NAMES, { ssh: { bastion }, rollout: { timeoutSeconds: 240 } }, { flags: [AT_ONCE] });
  assert.deepEqual(await scenario.readyNodes(), NAMES.toSorted());
});

step("`status` reaches them all, and `destroy` resets them all", async () => {
  const { code, output } = await scenario.kubestrap(["status", "--stack", lab.name]);
  assert.equal(code, 0, output);
  await scenario.pulumi(["destroy", "--yes", "--skip-preview", AT_ONCE]);
  await scenario.assertBare(NAMES);
});
