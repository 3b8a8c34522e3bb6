import assert from "node:assert/strict";
import { MIRROR } from "../../lab/addresses";
import { ARCHITECTURE } from "../../lab/paths";
import { labSettings } from "../../lab/settings";
import { eventually } from "../../lab/shell";
import { releases } from "../../lab/toolchain/releases";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";
import { storedState } from "./secrets";

const { kubestrap, lab, pulumi, step } = scenario;
const BIN = "/var/lib/kubestrap-web/bin";
const unit = (flags) => `
  [Service]
  ExecStart=${BIN}/busybox httpd -f ${flags}`;

let cwd, web;
const on = (command) => lab.host("plain").run(command);
const page = () => on("curl -fsS http://127.0.0.1:8080/");
const pid = () => on("systemctl show --value --property MainPID web");
const saying = (content) => ({ files: { "/srv/web/index.html": { content } } });
const run = (args, services, options) => pulumi(args, { cwd, env: { SERVICES: JSON.stringify(services) }, ...options });
const up = (services, options) => run(["up", "--yes", "--skip-preview"], services, options);
const drift = () => kubestrap(["drift", "--cwd", cwd, "--stack", lab.name]);
const leftovers = () =>
  on("find /srv /etc/systemd/system /var/lib /opt -maxdepth 3 -name '*web*' ! -path /srv/web; ls -A /srv/web");

async function edit(change, options = {}) {
  const next = merge(web, change);
  if (!options.fails) web = next;
  return up({ web: next }, options);
}

scenario.withHosts(["plain"]);

step("a service that never becomes healthy is removed again", async () => {
  cwd = await scenario.userProject("service-program.js");
  const { digests } = await releases(lab.kubernetesVersion);
  web = {
    ssh: { ...(await labSettings(lab.kubernetesVersion)).ssh, host: lab.host("plain").address },
    unit: unit("-p 8080 -h /srv/web"),
    files: { ...saying("one").files, "/srv/web/secret": { content: "hunter2", mode: "0400" } },
    binaries: { busybox: { url: `${MIRROR}/tools/busybox`, sha256: { [ARCHITECTURE]: digests.tool } } },
    probe: { url: "http://127.0.0.1:8080/" },
    timeoutSeconds: 8,
  };
  await edit({ unit: unit("-h /nowhere") }, { fails: /web has failed[^]*nowhere[^]*web was removed again/ });
  assert.equal(await on("ls -A /srv/web; find /etc/systemd/system -name '*web*'"), "");
});

step("it comes up with its files and binary, and a second `up` changes nothing", async () => {
  await edit({});
  assert.equal(await page(), "one");
  assert.equal(await on("stat -c %a /srv/web/secret"), "400\n");
  await run(["preview", "--expect-no-changes"], { web });
  assert.doesNotMatch(storedState(cwd) + scenario.transcript.join(), /hunter2|PRIVATE KEY/);
});

step("a change shows as a diff, with its restart, and goes live", async () => {
  const next = { web: merge(web, saying("two")) };
  assert.match(await run(["preview", "--diff"], next), /Will restart: web[^]*~ \/srv\/web\/index\.html\s+-one\s+\+two/);
  const input = await run(["preview", "--json"], next);
  assert.match((await kubestrap(["plan"], { input })).stdout, /This restarts 1 host service\.[^]*-one\n\+two/);
  const before = await pid();
  await edit(saying("two"));
  assert.equal(await page(), "two");
  assert.notEqual(await pid(), before);
});

step("a change that crashes it, or fails its probe, is rolled back", async () => {
  await edit(
    { unit: unit("-h /nowhere"), ...saying("three") },
    { fails: /nowhere[^]*web is back on its previous files, and healthy/ },
  );
  const probe = { url: null, command: ["grep", "-q", "two", "/srv/web/index.html"] };
  await edit(
    { probe, ...saying("three") },
    { fails: /web is not healthy after 8 s[^]*back on its previous files, and healthy/ },
  );
  assert.equal(await page(), "two");
  const before = await pid();
  await edit({});
  assert.equal(await pid(), before);
});

step("drift is reported and repaired, and a stopped service is started", async () => {
  await on("echo edited >/srv/web/index.html");
  assert.match((await drift()).output, /^web\/web: \/srv\/web\/index\.html has other content/);
  assert.match(await edit({ repair: "1" }), /undoes drift in: \/srv\/web\/index\.html/);
  await on("systemctl stop web");
  await edit({ repair: "2" });
  assert.deepEqual([await page(), (await drift()).code], ["two", 0]);
});

step("after a loss of power in the middle of a change, it starts on its old files", async () => {
  const cutPower = async () => {
    await on("timeout 60 sh -c 'until grep -q four /srv/web/index.html; do sleep 0.05; done'");
    await lab.host("plain").kill();
    await lab.host("plain").start();
    await lab.run(["ss", "--kill", "dst", lab.host("plain").address]);
  };
  await Promise.all([cutPower(), edit(saying("four"), { fails: /web\/roll/ })]);
  assert.equal(await eventually("the service", 30, page), "two");
});

step("another's service is refused, and left alone", async () => {
  // At another address, so that only the host can tell.
  await on("ip address add 10.77.0.99/24 dev eth0");
  const second = merge(web, { name: "web", ssh: { host: "10.77.0.99" } });
  const fails = /(?=[^]*web belongs to another HostService)(?=[^]*already has a service named ssh)/;
  await run(["up", "--yes", "--skip-preview", "--continue-on-error"], { web, second, ssh: web }, { fails });
  await edit({});
  assert.equal(await page(), "two");
});

step("removing it from the program leaves nothing on the host", async () => {
  await up({});
  await assert.rejects(page());
  assert.equal(await leftovers(), "");
});
