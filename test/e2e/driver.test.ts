// The driver on real hosts: the move from format 1 and its traps, host keys, Ctrl-C, and whom it dials.
import assert from "node:assert/strict";
import { join } from "node:path";
import { contentOf } from "../../lab/lab";
import { labSettings } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { editedLibrary, FORMATS, libraryAt } from "../../lab/toolchain/library";
import { EARLIER } from "../../lab/toolchain/programs";
import { apply, busyboxPod } from "../../lab/workload";
import * as scenario from "./scenario";
import { DESTROY, Site, siteOn, UP } from "./site";

const { configz, kubectl, lab, restartedDuring, step } = scenario;
const WORKERS = ["w-1", "w-2"];
const NAMES = ["cp-1", ...WORKERS];

const site = new Site();
const onEach = (names, command) => Promise.all(names.map((name) => lab.host(name).run(command)));
const servingPairs = () => onEach(WORKERS, "sha256sum /etc/kubernetes/kubelet/server.*");
const logins = () => onEach(WORKERS, "journalctl --unit ssh --output cat | grep -c ^Accepted");
const status = () => scenario.kubestrap(["status", "--cwd", site.cwd, "--stack", lab.name]);
const maxPods = () => Promise.all(WORKERS.map(async (name) => (await configz(name)).maxPods));

async function reinstallKey(name) {
  const key = "/etc/ssh/ssh_host_ed25519_key";
  return (
    await lab
      .host(name)
      .run(`rm ${key}; ssh-keygen -q -t ed25519 -N '' -f ${key}; systemctl restart ssh; cut -d ' ' -f 1,2 ${key}.pub`)
  ).trim();
}

let before;

scenario.withHosts([...NAMES, "w-3"]);

step("format 1's release makes a cluster that pins no key", async () => {
  await site.open({ ...(await siteOn(NAMES)), library: await libraryAt(FORMATS[1]) });
  // Its add-ons stay as they are, so that only the move is left to do.
  const network = { kubeProxy: { config: { mode: "nftables" } }, flannel: { config: { EnableNFTables: true } } };
  await lab.serveAlso(await contentOf(lab.kubernetesVersion, EARLIER));
  const { artifacts } = await labSettings(lab.kubernetesVersion, EARLIER);
  await site.edit({ cluster: { ssh: { hostKey: null }, network, artifacts } });
  await apply(
    lab,
    WORKERS.map((name) => busyboxPod(name, name, "sleep inf")),
  );
  await lab.run(["kubectl", "wait", "--for=condition=Ready", "--timeout=120s", "pod", "--all"]);
  before = [await site.identity(), await servingPairs()];
  site.program.library = null;
});

step("the move is refused with a new name, and under `protect`, before the state changes", async () => {
  const urns = async () =>
    (await site.resources()).flatMap(({ urn }) => (urn.includes("kubestrap:") ? urn : [])).sort();
  const stored = await urns();
  const renamed = { names: { cluster: "main" }, options: { cluster: { aliases: [{ name: "prod" }] } } };
  await site.run([...UP, "--continue-on-error"], renamed, { fails: /would not follow its new name or parent/ });
  await site.run(UP, { options: { cluster: { protect: true } } }, { fails: /which protect forbids/ });
  assert.deepEqual(await urns(), stored);
});

step("killed at each of its steps, the move resets no host and keeps each serving certificate", async () => {
  const moments = [
    /prod\/hosts creat/,
    /default\/stage creating/,
    /w-.\/join updat/,
    /default\/roll creating/,
    /prod\/w-.\S* delet/,
  ];
  for (const moment of moments) await site.interrupt({}, moment, "SIGKILL");
  await site.edit();
  await site.assertNoChanges();
  assert.deepEqual([await site.identity(), await servingPairs()], before);
  const ofWorkers = (await site.resources()).flatMap(({ urn }) => /::prod\/(w-.*)/.exec(urn)?.[1] ?? []);
  assert.deepEqual(ofWorkers.sort(), ["w-1/join", "w-2/join"]);
  assert.equal((await status()).code, 0);
});

step("a checkout in another place shows no diff", async () => {
  const library = join(lab.directory, "elsewhere");
  await editedLibrary(library, {});
  await site.run(["preview", "--expect-no-changes"], { library });
});

step("one more worker changes no other's resource, dials no other, and serves its logs", async () => {
  const change = { cluster: { nodes: { "w-3": { role: "worker", address: lab.host("w-3").address } } } };
  const preview = await site.run(["preview"], change);
  assert.match(preview, /w-3: Will join/);
  assert.doesNotMatch(preview, /w-[12]|cp-1/);
  const earlier = await logins();
  assert.match(await site.edit(change), /w-3: joined *$/m);
  // Counting them is a login.
  assert.deepEqual(
    (await logins()).map(Number),
    earlier.map((count) => Number(count) + 1),
  );
  assert.equal(await scenario.runPod("logs", "w-3", "echo served"), "served\n");
  await kubectl("delete", "pod", "logs");
});

step("Ctrl-C starts no further host, and the one that it had begun goes back", async () => {
  const change = { cluster: { pools: { default: { kubelet: { config: { maxPods: 77 } } } } } };
  const isChanging = () =>
    eventually("w-1 to change", 180, () => lab.host("w-1").run("grep -q 'maxPods: 77' /var/lib/kubelet/config.yaml"));
  await site.interrupt(change, isChanging, "SIGINT");
  await lab.host("w-1").run("flock /run/kubestrap.lock true");
  assert.deepEqual(await maxPods(), [110, 110]);
  await site.edit();
});

step("another host key is refused, for the command line too, until the edit that the refusal names", async () => {
  const [worker, controlPlane] = [await reinstallKey("w-2"), await reinstallKey("cp-1")];
  const { code, output } = await status();
  assert.deepEqual([code, output.match(/does not have the host key/g).length], [1, 2]);
  const naming = (key) => new RegExp(`set its ssh.hostKey to "${key.replaceAll("+", "\\+")}"`);
  const accepting = (name, hostKey) => ({ cluster: { repair: "1", nodes: { [name]: { ssh: { hostKey } } } } });
  await site.edit({ cluster: { repair: "1" } }, { fails: naming(controlPlane) });
  await site.edit(accepting("cp-1", controlPlane), { fails: naming(worker) });
  // The state has taken the control plane's, so its edit can go again.
  assert.deepEqual(await restartedDuring(NAMES, () => site.edit(accepting("w-2", worker))), []);
});

step("`destroy` resets every host", async () => {
  await site.run(DESTROY);
  await scenario.assertBare([...NAMES, "w-3"]);
});
