import assert from "node:assert/strict";
import { ARCHITECTURE } from "../../lab/paths";
import { eventually } from "../../lab/shell";
import {
  assertBare,
  CRASHING_KUBELET,
  destroy,
  kubectl,
  lab,
  pulumi,
  readyNodes,
  restartedDuring,
  stack,
  step,
  up,
  waitForNodes,
  withHosts,
} from "./scenario";

const NAMES = ["cp-1", "w-1"];
const onWorker = (fields) => ({ nodes: { "w-1": fields } });

withHosts(NAMES);

step("bad config is refused in one message, before any host is touched", async () => {
  const fails =
    /kubelet.config.maxPod: unknown field; did you mean maxPods\?[^]*kubernetesVersion: must be a version[^]*nodes.w-1.lables: unknown field; did you mean labels\?/;
  const output = await up(
    NAMES,
    { kubernetesVersion: "1.34", kubelet: { config: { maxPod: 1 } }, ...onWorker({ lables: {} }) },
    { fails },
  );
  assert.doesNotMatch(output, /^\s+at /m);
  assert.equal((await lab.host("cp-1").attempt("test -e /var/lib/kubestrap")).code, 1);
});

step("a failed preflight or a wrong digest on one host starts nothing on any", async () => {
  await up(NAMES, onWorker({ address: "10.77.0.99", ssh: { host: "10.77.0.12" } }), {
    fails: /No interface has the address 10.77.0.99/,
  });
  const binaries = { runc: { sha256: { [ARCHITECTURE]: "0".repeat(64) } } };
  await up(NAMES, { artifacts: { binaries } }, { fails: /runc\.\w+ has the SHA-256 digest \w+, not 0{64}/ });
  await assertBare(NAMES);
});

step("a host with another key, or a user who cannot sudo, is refused", async () => {
  const hostKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
  await up(NAMES, onWorker({ ssh: { hostKey } }), { fails: /does not have the host key that is pinned for it/ });
  await lab.host("w-1").run("useradd --create-home --password '*' guest");
  await up(NAMES, onWorker({ ssh: { user: "guest" } }), { fails: /guest cannot become root[^]*passwordless sudo/ });
});

step("a first `up` that fails late is cleaned up by `destroy`", async () => {
  await up(NAMES, { kubelet: CRASHING_KUBELET }, { fails: /kubelet keeps crashing[^]*imageGCLowThresholdPercent/ });
  await destroy();
  await assertBare(NAMES);
});

step("a cluster comes up in spite of a talkative login, a strict umask and a /tmp that runs nothing", async () => {
  const quirks =
    "sed -i '1i printf Welcome; umask 077' ~ops/.bashrc; echo 'Defaults umask=0077' >/etc/sudoers.d/umask; mount -t tmpfs -o noexec tmpfs /tmp";
  await Promise.all(lab.hosts.map((host) => host.run(quirks)));
  await up(NAMES);
  assert.deepEqual(await readyNodes(), NAMES);
});

step("a change that crashes the API server, with no rehearsal, is rolled back", async () => {
  const fails = /kube-apiserver keeps crashing[^]*TLS_LOUD[^]*cp-1 is back on its previous files, and healthy/;
  await up(NAMES, { apiServer: { flags: { "tls-cipher-suites": "TLS_LOUD" } }, skipChecks: ["rehearsal"] }, { fails });
  await kubectl("get", "--raw=/readyz");
  await up(NAMES);
  await pulumi(["preview", "--expect-no-changes"]);
});

step("a range that cannot change is refused with nothing restarted", async () => {
  const change = () =>
    up(
      NAMES,
      { network: { serviceCidrs: ["10.32.0.0/16"] } },
      { fails: /network.serviceCidrs is 10.96.0.0\/12 on this host/ },
    );
  assert.deepEqual(
    (await restartedDuring(NAMES, change)).filter((name) => /etcd|apiserver|kubelet/.test(name)),
    [],
  );
});

step(
  "a host that loses power in the middle of a roll boots on its old files, and the next `up` converges",
  async () => {
    const host = lab.host("w-1");
    const args = onWorker({ kubelet: { config: { maxPods: 77 } } });
    const isLive = "grep -q 'maxPods: 77' /var/lib/kubelet/config.yaml";
    const cutPower = async () => {
      await host.run(`until ${isLive}; do sleep 0.05; done`);
      await host.kill();
      await host.start();
      await eventually("the journal to be finished", 30, () =>
        host.run(`test ! -e /var/lib/kubestrap/journal && ! ${isLive}`),
      );
      // The provider sends no keepalives, so it learns of the dead connection only when something is sent on it.
      await lab.run(["ss", "--kill", "dst", host.address]);
    };
    await Promise.all([cutPower(), up(NAMES, args, { fails: /w-1 failed:\s[^]*The connection was lost/ })]);
    await up(NAMES, args);
    await host.run(isLive);
    await waitForNodes(NAMES);
  },
);

step("with the state lost, the hosts refuse a new cluster until they are erased by hand", async () => {
  await stack.run(["stack", "rm", "--yes", "--force"]);
  await up(NAMES, {}, { fails: /is node \S+ of another cluster, or of one whose Pulumi state was lost/ });
  assert.deepEqual(await readyNodes(), NAMES);
  await Promise.all(lab.hosts.map((host) => host.run("bash /var/lib/kubestrap/program erase")));
  await assertBare(NAMES);
  await up(NAMES);
});
