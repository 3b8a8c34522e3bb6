// Every way in which Pulumi can be made to run a delete, while the nodes stay in the program.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../lab/paths";
import { askHello, deployHello } from "../../lab/workload";
import * as scenario from "./scenario";
import { DESTROY, Site, siteOn, UP } from "./site";

const { kubectl, lab, restartedDuring, step } = scenario;
const NAMES = ["cp-1", "t-1", "w-1", "w-2"];
const GO_ON = "--continue-on-error";
const REFUSED = /is still (in the cluster|a voting member of etcd), and was left alone/;

const site = new Site();
const each = (flag, ...names) => names.map((name) => `${flag}=**::${name}`);
const servicePid = () => lab.host("w-1").run("systemctl show --value --property MainPID web");

let before;

/** A step after which all is as it was. */
function harmless(title, accident) {
  step(title, async () => {
    const pid = await servicePid();
    assert.deepEqual(await restartedDuring(NAMES, accident), []);
    assert.deepEqual([await site.identity(), await scenario.readyNodes(), await servicePid()], [before, NAMES, pid]);
    assert.equal(await askHello(lab), "Hello from a pod on w-1");
  });
}

scenario.withHosts(NAMES);

step("a cluster comes up with pods, a NodePool and a HostService", async () => {
  await site.open(await siteOn(["cp-1", "w-1", "w-2"], ["t-1"], "w-1"));
  await site.edit();
  await deployHello(lab, "w-1", "t-1");
  await kubectl("--namespace=kube-system", "rollout", "status", "deployment/coredns", "--timeout=90s");
  before = await site.identity();
});

harmless("`--replace` works on the commands that dial a host", async () => {
  const names = ["prod/cp-1/join", "prod/found", "*/roster", "team/objects", "web/web/stage", "prod/pools/default/*"];
  assert.match(await site.edit({}, { flags: each("--replace", ...names) }), /\+-12 replaced/);
  assert.match(await site.edit({}, { flags: each("--target-replace", "prod/cp-1/join") }), /\+-1 replaced/);
});

harmless("it is refused for a worker's `join`, a key and a teardown", async () => {
  await site.edit(
    {},
    { flags: [GO_ON, ...each("--replace", "prod/w-1/join", "team/t-1/join")], fails: /w-1\/join would reset its host/ },
  );
  await site.run(
    ["preview", ...each("--replace", "prod/seed")],
    {},
    { fails: /Replacing prod\/seed would lose a key/ },
  );
  const flags = [GO_ON, ...each("--replace", "prod/etcd-ca/initial", "web/seed")];
  await site.edit({}, { flags, fails: /Replacing prod\/etcd-ca\/initial would lose a key/ });
  const fails = /Replacing team\/teardown would begin to take its nodes down/;
  await site.edit({}, { flags: [GO_ON, ...each("--replace", "*/teardown", "team/vacate")], fails });
});

harmless("`replaceOnChanges` works, and with `deleteBeforeReplace` it stops", async () => {
  const replacing = (repair, more) => ({ cluster: { repair }, ofCommands: { replaceOnChanges: ["*"], ...more } });
  assert.match(await site.run(UP, replacing("1")), /prod\/cp-1\/join replaced/);
  await site.run(UP, replacing("2", { deleteBeforeReplace: true }), { fails: REFUSED });
  await site.edit();
});

harmless("`destroy` of a part stops, with or without its dependents", async () => {
  const target = each("--target", "prod/w-1/join");
  await site.run([...DESTROY, ...target], {}, { fails: /will be destroyed but was not specified/ });
  await site.run([...DESTROY, ...target, "--target-dependents"], {}, { fails: REFUSED });
  const keys = [...each("--target", "prod/seed"), "--target-dependents", GO_ON];
  await site.run([...DESTROY, ...keys], {}, { fails: REFUSED });
  await site.edit();
  await site.assertNoChanges();
});

harmless("a node that leaves without the roster, by `--target` or `--exclude`, is not reset", async () => {
  const without = { cluster: { nodes: { "w-2": null } } };
  const targets = [...each("--target", "prod/w-2/join"), "--target-dependents"];
  for (const flags of [targets, each("--exclude", "prod/roster")])
    assert.doesNotMatch(await site.run([...UP, ...flags], without), /deleted/);
  await site.edit();
});

harmless("a new name or parent is refused until it has the alias that the message gives", async () => {
  const moved = { names: { cluster: "main", service: "www" }, options: { pool: { hasParent: true } } };
  await site.run(["preview"], moved, { fails: /is new to this stack, and another component has its hosts/ });
  const urns = async () =>
    (await site.resources()).flatMap(({ urn }) => (urn.includes("pulumi:providers") ? [] : urn)).sort();
  const stored = await urns();
  for (const [component, type] of Object.entries({ service: "HostService", cluster: "Cluster", pool: "NodePool" })) {
    const change = {
      names: { [component]: moved.names[component] },
      options: { [component]: moved.options[component] },
    };
    const fails = new RegExp(`aliases: (\\["[^"]+:${type}::\\w+"\\])`);
    const output = await site.edit(change, { flags: component === "service" ? [] : [GO_ON], fails });
    assert.deepEqual(await urns(), stored);
    moved.options[component] = { ...moved.options[component], aliases: JSON.parse(fails.exec(output)[1]) };
  }
  assert.doesNotMatch(await site.edit(moved), /created|deleted|replaced/);
});

harmless("after the state has lost its keys, the documented commands bring them back", async () => {
  const [, commands] = /```sh\n([^]*?)```/.exec(readFileSync(join(CHECKOUT, "docs/guides/recover-state.md"), "utf8"));
  await site.edit({ cluster: { retainHosts: true }, pool: { retainHosts: true } });
  await site.run([...DESTROY, ...each("--target", "main", "team"), "--target-dependents"]);
  await site.edit({}, { fails: /of one whose Pulumi state was lost[^]*import its last good state/ });
  const env = { BACKEND: lab.directory, PROJECT: "user", STACK: lab.name, RUNS_AGO: "2" };
  await lab.run(["bash", "-ec", commands], { cwd: site.cwd, env });
  await site.edit({ cluster: { retainHosts: false, repair: "3" }, pool: { retainHosts: false, repair: "3" } });
  await site.assertNoChanges();
});

step(
  "with `protect`, certificates renew, the endpoint changes and a node pauses, and nothing can be destroyed",
  async () => {
    await site.edit({ options: { cluster: { protect: true }, pool: { protect: true } } });
    const everyday = {
      cluster: {
        pki: { validityDays: 300 },
        endpoint: `${lab.host("cp-1").address}:6443`,
        apiServer: { extraSans: ["api.example.test"] },
        nodes: { "w-2": { state: "paused" } },
      },
    };
    await site.run(["preview"], everyday);
    assert.match(await site.edit(everyday), /LocallySignedCert main\/cp-1\/apiserver replaced/);
    await site.run(["preview"], { cluster: { nodes: { "w-1": null } } }, { fails: /w-1\/join[^]*protected/ });
    await site.run([...DESTROY, GO_ON], { service: null }, { fails: /protected/ });
    assert.deepEqual(
      [await site.identity().then(({ etcd }) => etcd), await scenario.nodeNames()],
      [before.etcd, NAMES],
    );
  },
);

step("a paused node's `join` cannot be replaced, and after all this `destroy` resets every host", async () => {
  await site.edit({ options: { cluster: { protect: false }, pool: { protect: false } } });
  await site.edit({}, { flags: each("--replace", "main/w-2/join"), fails: /would reset its host/ });
  await site.run(DESTROY);
  await scenario.assertBare(NAMES);
});
