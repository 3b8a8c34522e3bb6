// What the host program tells the driver.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { factsIn, textOf } from "../../src/protocol/host-report";
import { TestHost } from "./test-host";

async function reportOf(host, verb, values) {
  host.program = PROGRAMS.driver;
  const { code, stdout, output } = await host.execute(verb, host.dataFor(verb, values));
  assert.equal(code, 0, output);
  return factsIn(stdout);
}

test("an answer has a command's two outputs apart, and its words and input stay text", async () => {
  const host = await TestHost.joined();
  host.extra = `kubectl() { printf '%s|' "$@"; command cat; echo warned >&2; [[ $1 != fail ]]; }`;
  const ask = async (question, questionInput) => {
    const report = await reportOf(host, "ask", { question, questionInput });
    return [report.has("failed"), textOf(report, "stdout"), textOf(report, "stderr")];
  };
  const input = `it's $(é)\n`.repeat(10_000);
  assert.deepEqual(await ask(["kubectl", "a b", "$(id) *"], input), [false, `a b|$(id) *|${input}`, "warned"]);
  assert.deepEqual(await ask(["kubectl", "fail"]), [true, "fail|", "warned"]);
  await host.fails(host.execute("ask", host.dataFor("ask", { question: ["kubectl"], cluster: "c2" })), /no longer w-1/);
});

test("a survey gives what is live and not what is staged, and nothing of another's host", async () => {
  const host = await TestHost.joined();
  await host.succeeds(host.stage({ settings: { kubernetes_version: "1.99.0" } }));
  const report = await reportOf(host, "survey");
  assert.deepEqual([textOf(report, "kubernetes-version"), report.has("joined")], ["1.34.3", true]);
  assert.equal((await reportOf(host, "survey", { cluster: "c2" })).size, 0);
});

test("a control plane's survey has each voter's fate, and a member that is not ours stays", async () => {
  const host = await TestHost.joined();
  host.write("var/lib/etcd/member/db", "");
  const names = ["kept", "moved", "rebuilt", "lost", "gone", "foreign", "learner"];
  const peer = (name) => `https://10.0.0.${names.indexOf(name)}:2380`;
  host.write(
    "members",
    names.map((name, id) => `${id}, started, ${name}, ${peer(name)}, url, ${name === "learner"}\n`).join(""),
  );
  host.write(
    "marks",
    names
      .slice(0, 5)
      .map((name) => `/kubestrap/members/${peer(name)}\n${name} vm1\n`)
      .join(""),
  );
  host.extra = `is_control_plane() { true; }
    etcdctl() { if [[ $1 == member ]]; then command cat "$root/members"; else command cat "$root/marks"; fi; }`;
  const controlPlanes = [
    { name: "kept", state: "active", address: "10.0.0.0", instance: "vm1" },
    { name: "moved", state: "active", address: "10.0.0.99" },
    { name: "rebuilt", state: "active", address: "10.0.0.2", instance: "vm2" },
    { name: "lost", state: "lost", address: "" },
  ];
  assert.equal(
    textOf(await reportOf(host, "survey", { controlPlanes }), "voters"),
    "kept stays\nmoved replaced\nrebuilt replaced\nlost lost\ngone removed\nforeign stays\n",
  );
});

test("plain Secrets and encrypted objects are told apart, on every page of etcd's answer", async () => {
  const host = await TestHost.joined();
  const page = (more, objects) =>
    Object.entries(objects)
      .map(([name, value]) => `"Key" : "/registry/secrets/${name}"\n"Value" : "${value}"\n`)
      .join("") + `"More" : ${more}\n`;
  host.write("first", page(true, { a: "k8s\\x00", b: "k8s:enc:aescbc:v1:old:x" }));
  host.write("second", page(false, { b: "k8s:enc:aescbc:v1:old:x", c: "k8s:enc:kms:v2:vault:x", d: "k8s\\x00" }));
  host.extra = `etcdctl() { if [[ $4 == */b ]]; then command cat "$root/second"; else command cat "$root/first"; fi; }`;
  const ask = async (question) => textOf(await reportOf(host, "ask", { question: [question] }), "stdout");
  assert.equal(await ask("plain-secrets"), "/registry/secrets/a\n/registry/secrets/d\n");
  assert.equal(await ask("encrypted"), "vault /registry/secrets/c\n");
});

test("a key that ends one page of etcd and begins the next is listed once", async () => {
  const host = await TestHost.joined();
  const page = (...keys) => keys.map((key) => `"Key" : "${key}"\n"Value" : "text"\n`).join("");
  host.write("first", `${page("a", "b")}"More" : true\n`);
  host.write("second", page("b", "c"));
  host.extra = `etcdctl() { if [[ $4 == b ]]; then command cat "$root/second"; else command cat "$root/first"; fi; }`;
  assert.equal(textOf(await reportOf(host, "ask", { question: ["plain-secrets"] }), "stdout"), "a\nb\nc\n");
});

test("a request needs no address from the asker, and goes with the staged keys to a host that lacks ours", async () => {
  const host = await TestHost.joined();
  host.extra = `exec() { [[ \${1-} != curl ]] || echo "$*"; }`;
  const sent = async () =>
    textOf(await reportOf(host, "ask", { question: ["request", "GET", "/version"], address: "" }), "stdout");
  assert.match(
    await sent(),
    /current\/files\/etc\/kubernetes\/pki\/super-admin.key .* https:\/\/10.0.0.21:6443\/version$/m,
  );
  host.write("etc/kubernetes/pki/super-admin.crt", "");
  assert.doesNotMatch(await sent(), /current/);
  assert.match(await sent(), / https:\/\/127.0.0.1:6443\/version$/m);
});
