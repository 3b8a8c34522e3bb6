import assert from "node:assert/strict";
import { chmodSync, readlinkSync, statSync } from "node:fs";
import { test } from "node:test";
import { TestHost } from "./test-host";

const OLD = { containerd: "one", kubelet: "one", files: { "/etc/dropped": "x" } };
const NEW = { containerd: "two", kubelet: "two", files: { "/etc/added": "y" } };

const live = (host) =>
  ["containerd/settings", "kubelet/settings", "dropped", "added"].map((path) => host.read(`etc/${path}`));
const running = (host) => [host.read("running/containerd"), host.read("running/kubelet")];
const strays = (host) =>
  [...host.list("etc"), ...host.list("var/lib/kubestrap")].filter((path) =>
    /kubestrap-(new|old)|journal(\.committed)?$/.test(path),
  );
const WHOLE = { old: ["one", "one", "x", undefined], new: ["two", "two", undefined, "y"] };

async function staged(from, to) {
  const host = await TestHost.joined(from);
  await host.succeeds(host.stage(to));
  host.started();
  return host;
}

test("a roll restarts what changed, in order, and running it all again restarts nothing", async () => {
  const host = await staged(OLD, NEW);
  await host.succeeds(host.run("roll"));
  assert.deepEqual([host.started(), live(host), strays(host)], [["containerd", "kubelet"], WHOLE.new, []]);
  await host.succeeds(host.stage(NEW));
  for (const verb of ["join", "roll", "roll"]) await host.succeeds(host.run(verb));
  assert.deepEqual(host.started(), []);
});

test("a roll puts right a file whose content or mode has drifted", async () => {
  const host = await staged(OLD, OLD);
  host.write("etc/kubelet/settings", "edited");
  chmodSync(host.path("etc/dropped"), 0o666);
  await host.succeeds(host.run("roll"));
  assert.deepEqual(
    [host.started(), live(host), statSync(host.path("etc/dropped")).mode & 0o777],
    [["kubelet"], WHOLE.old, 0o600],
  );
});

test("a service that falls ill takes the whole host back, and its log is quoted without secrets", async () => {
  const host = await staged(OLD, { ...NEW, kubelet: "bad" });
  const output = await host.fails(
    host.run("roll"),
    /kubelet is not healthy[^]*cannot use token \[token\][^]*back on its previous files, and healthy/,
  );
  assert.doesNotMatch(output, /0123456789abcdef|hunter2/);
  assert.deepEqual([live(host), running(host), strays(host)], [WHOLE.old, ["one", "one"], []]);
});

test("a service that was already ill blocks no repair, and is not rolled back", async () => {
  const host = await staged(OLD, { ...NEW, kubelet: "still bad" });
  host.write("running/kubelet", "bad");
  await host.fails(host.run("roll"), /keeps the new files, as kubelet has no healthy state/);
  assert.deepEqual(running(host), ["two", "still bad"]);
  await host.succeeds(host.stage(NEW));
  await host.succeeds(host.run("roll"));
  assert.deepEqual(running(host), ["two", "two"]);
});

for (const fault of ["fail", "kill"]) {
  test(`whichever step of a roll ${fault === "kill" ? "is killed" : "fails"}, one whole generation remains, and the next roll converges`, async () => {
    const outcomes = new Set();
    for (let faultAt = 1; ; faultAt++) {
      const host = await staged(OLD, NEW);
      await host.run("roll", { fault, faultAt });
      const step = host.read("steps").split("\n")[faultAt - 1];
      if (!step) break;
      if (fault === "kill") {
        // As at boot: the journal is finished, and then the services start.
        await host.succeeds(host.run("recover"));
        for (const name of ["containerd", "kubelet"]) host.write(`running/${name}`, host.read(`etc/${name}/settings`));
        assert.deepEqual(strays(host), [], step);
      }
      const which = live(host)[0] === "one" ? "old" : "new";
      outcomes.add(which);
      assert.deepEqual(live(host), WHOLE[which], step);
      await host.succeeds(host.run("roll"));
      assert.deepEqual([live(host), running(host), strays(host)], [WHOLE.new, ["two", "two"], []], step);
    }
    assert.deepEqual([...outcomes].sort(), ["new", "old"]);
  });
}

test("a roll that was killed with no reboot is undone by reverting the program", async () => {
  const probe = await staged(OLD, NEW);
  await probe.run("roll");
  const faultAt = probe.read("steps").split("\n").indexOf("systemctl restart kubelet") + 1;
  const host = await staged(OLD, NEW);
  await host.run("roll", { fault: "kill", faultAt });
  assert.deepEqual(running(host), ["two", "one"]);
  await host.succeeds(host.stage(OLD));
  await host.succeeds(host.run("roll"));
  assert.deepEqual([live(host), running(host)], [WHOLE.old, ["one", "one"]]);
});

test("pods get the servers behind systemd-resolved, and never its stub", async () => {
  const host = new TestHost();
  host.write("etc/resolv.conf", "nameserver 127.0.0.53\n");
  host.write("run/systemd/resolve/resolv.conf", "nameserver 10.0.0.2\n");
  await host.succeeds(host.stage());
  await host.succeeds(host.run("join"));
  assert.equal(readlinkSync(host.path("var/lib/kubestrap/resolv.conf")), "/run/systemd/resolve/resolv.conf");
});

const usersFile = (content) => ({ host: { files: { "/etc/motd": { content, owner: String(process.getuid()) } } } });

test("a file that was there before the user's own comes back when its entry goes, and at a reset", async () => {
  const host = await TestHost.joined();
  host.write("etc/motd", "theirs");
  for (const content of ["first", "second", undefined, "third"]) {
    await host.succeeds(host.stage({ args: content && usersFile(content) }));
    await host.succeeds(host.run("roll"));
    assert.equal(host.read("etc/motd"), content ?? "theirs");
  }
  await host.succeeds(host.run("reset"));
  assert.deepEqual(
    [host.read("etc/motd"), host.list("etc").filter((path) => path.includes("kubestrap"))],
    ["theirs", []],
  );
});

test("a rollback takes back users' files and kernel parameters", async () => {
  const host = await TestHost.joined();
  host.write("etc/motd", "theirs");
  host.write("proc/sys/vm/swappiness", "60\n");
  await host.succeeds(
    host.stage({ kubelet: "bad", args: { host: { ...usersFile("ours").host, sysctls: { "vm.swappiness": 1 } } } }),
  );
  await host.fails(host.run("roll"), /back on its previous files, and healthy/);
  assert.deepEqual([host.read("etc/motd"), host.read("proc/sys/vm/swappiness")], ["theirs", "60\n"]);
});

test("a loss of power while a pod's manifest is out of the way brings the old one back", async () => {
  const host = await staged(OLD, NEW);
  const retired = 'retire_pod() { [[ $1 != kubelet ]] || { rm "$root/etc/kubelet/settings" && kill -s KILL $$; }; }';
  await host.execute("roll", [retired, ...host.dataFor("roll")]);
  assert.equal(host.read("etc/kubelet/settings"), undefined);
  await host.succeeds(host.run("recover"));
  assert.deepEqual([live(host), strays(host)], [WHOLE.old, []]);
});

/** Each verdict is what the driver answers at that moment. It notes what is live then. */
function judged(host, verdicts) {
  const driver = `silence_seconds=2; kubectl() { echo "$*" >>"$root/asked"; echo '{"pods":"110"}'; }
    fact() {
      [[ $1 == consult ]] || return 0
      echo "$2 $(<"$root/running/kubelet")" >>"$root/moments"
      if [[ \${!2-} ]]; then echo "\${!2}" >"$verdict_file"; fi
    }`;
  const answers = Object.entries(verdicts).map((pair) => pair.join("="));
  return host.execute("roll", [driver, ...answers, ...host.dataFor("roll", { isJudged: "yes" })]);
}

test("a judged roll asks before it changes anything, and again before it commits", async () => {
  const host = await staged(OLD, NEW);
  await host.fails(judged(host, { before: "stop" }), /^roll failed/m);
  assert.deepEqual([host.started(), live(host)], [[], WHOLE.old]);
  await host.succeeds(judged(host, { before: "go", after: "go" }));
  assert.deepEqual(
    [host.read("moments"), live(host), strays(host)],
    ["before one\nbefore one\nafter two\n", WHOLE.new, []],
  );
  assert.match(host.read("patches"), new RegExp(`"kubestrap/changed":"${host.nonce}"`));
});

test("a change that is refused, or gets no verdict, is undone, and the Node has its room back first", async () => {
  for (const [after, said] of [
    ["stop", /Put back: .*kubelet\/settings/],
    ["wait", /can no longer reach w-1[^]*Put back/],
  ]) {
    const host = await staged(OLD, NEW);
    await host.fails(judged(host, { before: "go", after }), said);
    assert.deepEqual([live(host), running(host), strays(host)], [WHOLE.old, ["one", "one"], []]);
    assert.match(host.read("asked"), /--subresource status --patch {"status":{"allocatable":{"pods":"110"}}}/);
  }
});
