import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { connection } from "../../src/protocol/connection";
import { filesOf } from "../../src/renderers/generation";
import { resolveSsh } from "../../src/spec/resolve/node";
import { certificate } from "../certificates";
import { anyLine, contentsOf, generationOf, problemsOf, SEEDED, SSH_KEY, valid, worker } from "../fixtures";

const CA = certificate("/CN=Site").cert;
const hostsOf = (name, registries) =>
  contentsOf(generationOf("w-1", { containerd: { registries } }))[`/etc/containerd/certs.d/${name}/hosts.toml`];
const proxyOf = (proxy) => generationOf("w-1", { host: { proxy } }).settings.proxy_variables;
const dialled = (ssh, isFirst) => JSON.parse(JSON.stringify(connection(resolveSsh(valid({ ssh }), "w-1"), isFirst)));

for (const [args, expected] of [
  [{ ssh: { bastion: { user: "jump" } } }, /^ssh.bastion.host: is missing/],
  [{ ssh: { bastion: { host: "jump@bastion:22" } } }, /^ssh.bastion.host: must be a name or address alone/],
  [{ ssh: { sudoPassword: "a\nb" } }, /^ssh.sudoPassword: must be free of line breaks/],
  [{ skipChecks: ["cgroup"] }, /^skipChecks\[0\]: unknown value; did you mean cgroups/],
  [{ skipChecks: ["keyrings"] }, /^skipChecks\[0\]: unknown value/],
  [{ host: { proxy: { http: "socks5://proxy:1080" } } }, /^host.proxy.http: must be a URL/],
  [{ host: { proxy: { http: "http://me:a/b@proxy" } } }, /^host.proxy.http: .*percent-encoded/],
  [{ host: { proxy: { http: "http://me:100%@proxy" } } }, /^host.proxy.http: .*percent-encoded/],
  [{ host: { trustedCas: ["/etc/ssl/site.crt"] } }, /^host.trustedCas\[0\]: .*not a file's path/],
  [{ containerd: { registries: { "a.example": { username: "me" } } } }, /password: is missing; a login needs both/],
  [{ containerd: { registries: { "a.example": { mirrors: ["b.example"] } } } }, /mirrors\[0\]: must be an http/],
  [worker({ containerd: { managed: false, runtimes: { crun: {} } } }), /^nodes.w-1.containerd.runtimes: has no effect/],
  [
    { containerd: { managed: false }, host: { files: { "/etc/a": { content: "", restarts: ["containerd"] } } } },
    /restarts: cannot restart a containerd with managed off/,
  ],
]) {
  test(`refused: ${expected.source}`, () =>
    assert.match(problemsOf(args).join("\n"), new RegExp(`${expected.source}.*$`)));
}

test("a bastion shares the login's user and key, and never its password", () => {
  const ssh = { user: "ops", privateKey: SSH_KEY, password: "hunter2", hostKey: "ssh-ed25519 AAAAC3" };
  const proxy = { host: "jump", port: 22, user: "ops" };
  assert.deepEqual(dialled({ ...ssh, bastion: { host: "jump" } }).proxy, { ...proxy, privateKey: SSH_KEY });
  assert.deepEqual(dialled({ ...ssh, bastion: { host: "jump", password: "own" } }).proxy, {
    ...proxy,
    password: "own",
  });
});

test("only a host's first command waits for it, and for its bastion", () => {
  const ssh = { waitSeconds: 60, sudoPassword: "hunter2", bastion: { host: "jump" } };
  const limits = (isFirst) => JSON.stringify(dialled(ssh, isFirst)).match(/dialErrorLimit":\d+|hunter2/g);
  assert.deepEqual([limits(true), limits(false)], [Array(2).fill('dialErrorLimit":20'), null]);
});

test("secrets and lists are taken as people give them", () => {
  assert.equal(valid({ ssh: { sudoPassword: " a b \r\n" } }).ssh.sudoPassword, " a b ");
  assert.deepEqual(valid({ skipChecks: [" Cloud_Init"] }).skipChecks, ["cloud-init"]);
  assert.equal(
    proxyOf({ http: " proxy.example/ ", noProxy: "*.corp.example, 10.0.0.0/8" }),
    proxyOf({ http: "http://proxy.example:80", noProxy: [".corp.example", "10.0.0.0/8"] }),
  );
});

test("the proxy is bypassed for the cluster's own ranges, and its login is hidden", () => {
  assert.deepEqual(proxyOf({ http: "proxy:3128", noProxy: ["mirror"] }).split("\n"), [
    "http_proxy=http://proxy:3128",
    "https_proxy=http://proxy:3128",
    "no_proxy=mirror,localhost,127.0.0.1,::1,10.244.0.0/16,10.96.0.0/12,.svc,.cluster.local",
  ]);
  const files = filesOf(generationOf("w-1", { host: { proxy: { https: "http://me:hunter2@proxy:3128" } } }));
  assert.doesNotMatch(JSON.stringify(files), /hunter2/);
  assert.deepEqual(files.find(({ path }) => path.endsWith("kubestrap.env")).restarts, ["containerd"]);
});

test("mirrors keep their order, and each gets its own CA and login and no other's", () => {
  const text = hostsOf("docker.io", {
    "docker.io": { mirrors: ["https://z.example/v2/hub/", "https://a.example:5000"], username: "hub", password: "one" },
    "z.example": { ca: CA, username: "z", password: "two" },
  });
  const { server, header, host } = parseToml(text);
  assert.deepEqual([server, header.Authorization], [undefined, `Basic ${btoa("hub:one")}`]);
  assert.deepEqual(Object.keys(host), ["https://z.example/v2/hub", "https://a.example:5000"]);
  assert.deepEqual(JSON.parse(JSON.stringify(Object.values(host))), [
    {
      ca: "../z.example/kubestrap-ca.crt",
      capabilities: ["pull", "resolve"],
      header: { Authorization: `Basic ${btoa("z:two")}` },
      override_path: true,
    },
    { capabilities: ["pull", "resolve"] },
  ]);
});

test("any password reaches its registry as it is", () => {
  const property = fc.property(anyLine.filter(Boolean), (password) => {
    const { Authorization } = parseToml(hostsOf("a.example", { "a.example": { username: "me", password } })).header;
    assert.equal(Buffer.from(Authorization.slice(6), "base64").toString(), `me:${password}`);
  });
  fc.assert(property, { ...SEEDED, numRuns: 25 });
});

test("a host's own containerd gets no unit and no settings, not even the cluster's", () => {
  const args = { ...worker({ containerd: { managed: false } }), containerd: { runtimes: { crun: {} } } };
  const generation = generationOf("w-1", args);
  assert.doesNotMatch(Object.keys(contentsOf(generation)).join(), /containerd\.service|config\.toml/);
  assert.ok(!generation.downloads.some(({ name }) => name === "runc"));
});
