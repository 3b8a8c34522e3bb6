import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { GATEWAY, MIRROR_PORT, REGISTRY_PORT } from "../../lab/addresses";
import { Daemon } from "../../lab/daemon";
import { eventually } from "../../lab/shell";
import { BUILT } from "../../lab/toolchain/programs";
import { merge } from "../../src/spec/resolve/merge";
import { certificate } from "../certificates";
import { setFirewall } from "./firewall";
import * as scenario from "./scenario";
import { watchCommandLines } from "./secrets";

const { lab, runPod, step } = scenario;
const NAMES = ["cp-1", "w-1"];
const [registryPort, proxyPort] = [5443, 3128];
const REGISTRY = `${GATEWAY}:${registryPort}`;
const PASSWORD = 'needle/"$x" @é';

const [siteCa, registryCa] = [certificate("/CN=Site"), certificate("/CN=Registry")];
const gateway = new Daemon(join(lab.directory, "site-gateway"));
const mirrors = { mirrors: [`https://${REGISTRY}`] };

/** Every image keeps upstream's name. */
const ARGS = {
  artifacts: {
    mirror: "https://site.example",
    imageRegistry: null,
    images: {
      flannel: `ghcr.io/flannel-io/flannel:v${BUILT.flannel}`,
      haproxy: `docker.io/library/haproxy:${BUILT.haproxy}`,
    },
  },
  host: {
    trustedCas: [siteCa.cert],
    proxy: { http: `http://ops:${encodeURIComponent(PASSWORD)}@${GATEWAY}:${proxyPort}`, noProxy: [GATEWAY] },
  },
  containerd: {
    registries: {
      ...{ "registry.k8s.io": mirrors, "ghcr.io": mirrors, "docker.io": mirrors },
      [REGISTRY]: { ca: registryCa.cert, username: "ops", password: PASSWORD },
    },
  },
};

const up = (change, options) => scenario.up(NAMES, merge(ARGS, change), options);
const withLogin = (password) => ({ containerd: { registries: { [REGISTRY]: { password } } } });
let commandLines;

after(() => gateway.kill());
scenario.withHosts(NAMES);

step("the hosts reach nothing but the site's proxy and registry", async () => {
  const settings = join(lab.directory, "site-gateway.json");
  const tls = certificate("/CN=site", { issuer: siteCa, extension: "subjectAltName=DNS:site.example" });
  const registryTls = certificate("/CN=registry", { issuer: registryCa, extension: `subjectAltName=IP:${GATEWAY}` });
  writeFileSync(settings, JSON.stringify({ tls, registryTls, registryPort, proxyPort, login: `ops:${PASSWORD}` }));
  const program = [process.execPath, "--import", "tsx", join(__dirname, "site-gateway.ts"), settings];
  await gateway.start(["nsenter", `--net=/run/netns/kubestrap-${lab.name}`, ...program]);
  await eventually("the gateway", 30, async () => assert.match(await gateway.log(), /ready/));
  const closed = `ip daddr ${GATEWAY} tcp dport { ${MIRROR_PORT}, ${REGISTRY_PORT} } reject`;
  for (const name of NAMES) await setFirewall(lab.host(name), [closed], "output");
  commandLines = watchCommandLines();
});

step("a CA that is not trusted, or a wrong login, stops the run before any host is taken", async () => {
  await up({ host: { trustedCas: [registryCa.cert] } }, { fails: /certificate problem[^]*host.trustedCas/ });
  await up(withLogin("wrong"), { fails: /Could not pull [^]*containerd.registries/ });
  await scenario.assertBare(NAMES);
});

step("the cluster comes up from mirrors alone", async () => {
  await up();
  assert.deepEqual(await scenario.readyNodes(), NAMES);
});

step("pods pull from the private registry, through a mirror, and through the proxy", async () => {
  const container = (registry) => ({ image: `${registry}/library/busybox:1`, imagePullPolicy: "Always" });
  const pull = (registry, index) =>
    runPod(`pull-${index}`, "w-1", "env | grep -ic proxy; true", { container: container(registry) });
  assert.deepEqual(await Promise.all([REGISTRY, "docker.io", "site.example"].map(pull)), ["0\n", "0\n", "0\n"]);
});

step("a new password shows as a fingerprint, and appears nowhere", async () => {
  await scenario.configure(NAMES, merge(ARGS, withLogin(`${PASSWORD}2`)));
  const diff = await scenario.pulumi(["preview", "--diff"]);
  assert.match(diff, /docker.io\/hosts.toml\s+-secret, fingerprint/);
  assert.doesNotMatch(diff, /Will restart:/);
  const journals = await Promise.all(NAMES.map((name) => lab.host(name).run("journalctl --no-pager")));
  const { files } = await scenario.supportBundle();
  const state = await scenario.stack.run(["stack", "export"]);
  for (const text of [state, scenario.transcript.join(), commandLines(), ...journals, ...Object.values(files)])
    assert.doesNotMatch(text, new RegExp(`needle|${btoa("ops:needl")}`));
});
