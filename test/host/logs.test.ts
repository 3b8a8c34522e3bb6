// A crash is noticed when the next run starts, and that run's log does not hold the cause yet.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { attempt } from "../../lab/shell";
import { PROGRAMS } from "../../src/protocol/host-program";
import { factsIn } from "../../src/protocol/host-report";
import { assign } from "../../src/renderers/format/shell";
import { TestHost } from "./test-host";

/** Each pause of the wait calls `start RUN`, until `runs` have started. */
async function verdictOn(kind, runs, fakes) {
  const host = new TestHost();
  const script = `
    declare -A kind_of=([it]=${kind}) logs_of=([it]=it) probe_of=([it]=http)
    node=w-1 timeout=600 run=0
    probe_http() { false; }
    sleep() { if ((run < ${runs})); then start $((++run)); else SECONDS=$((SECONDS + timeout)); fi; }
    ${fakes}
    wait_healthy it`;
  const input = ["set -u", assign("root", host.root), host.program, script].join("\n");
  const { code, output } = await attempt(["bash", "-c", 'eval "$(cat)"', "test"], { input });
  assert.equal(code, 1, output);
  return output;
}

const FAKES = {
  unit: `
    systemctl() { if ((run > 0)); then echo "MainPID=$run InvocationID=$run"; fi; }
    journalctl() { cat "$root/journal"; }
    start() {
      (($1 == 1)) || printf '%s\\n' "run $(($1 - 1)) has a bad flag" "it.service: Scheduled restart job, restart counter is at $1."
      for _ in {1..20}; do echo "run $1 starts"; done
    } >>"$root/journal"`,
  pod: `
    log_of() { echo "$root/var/log/containers/it-w-1_kube-system_it-$1.log"; }
    start() {
      local task=$root/run/containerd/io.containerd.runtime.v2.task/k8s.io/$1 last=$(($1 - 1))
      mkdir -p "$task" "$root/proc/$1" "$root/var/log/containers"
      if ((last > 0)); then
        echo "time stderr F run $last has a bad flag" >>"$(log_of $last)"
        touch --date "@$last" "$(log_of $last)"
        rmdir "$root/proc/$last"
      fi
      echo "$1" >"$task/init.pid"
      echo "time stderr F run $1 starts" >"$(log_of "$1")"
    }`,
};

for (const [kind, fakes] of Object.entries(FAKES)) {
  test(`a ${kind} that keeps crashing is quoted from the last run that ended`, async () => {
    assert.match(await verdictOn(kind, 3, fakes), /it keeps crashing[^]*run 2 starts\n {2}run 2 has a bad flag\n$/);
  });

  test(`a ${kind} that runs but stays ill is quoted from the present run`, async () => {
    assert.match(await verdictOn(kind, 2, fakes), /it is not healthy after 600 s[^]*run 2 starts\n$/);
  });
}

test("a quoted log has no secret word of the live files, the staged ones or the command", async () => {
  const host = new TestHost();
  await host.succeeds(host.stage({}, { secretWords: "live-word\nlive-word-longer" }));
  for (const verb of ["join", "roll"]) await host.succeeds(host.run(verb));
  await host.succeeds(host.stage({}, { secretWords: "[a]*.$b&\\" }));
  const log = "live-word, live-word-longer and [a]*.$b&\\ in [a]\nown-word";
  const { output } = await host.execute("quote", [
    assign("secret_words", "own-word"),
    assign("log", log),
    'verb_quote() { printf %s "$log" | redact; }',
  ]);
  assert.equal(output, "  [secret], [secret] and [secret] in [a]\n  [secret]\n");
});

test("a pod whose log the kubelet never linked is found, and not its sandbox or a namesake", async () => {
  const host = new TestHost();
  const run = (pid, namespace, container) => {
    const names = { "sandbox-name": "it-w-1", "sandbox-namespace": namespace, "container-name": container };
    const annotations = Object.fromEntries(
      Object.entries(names).map(([key, name]) => [`io.kubernetes.cri.${key}`, name]),
    );
    const task = `run/containerd/io.containerd.runtime.v2.task/k8s.io/c${pid}`;
    host.write(`${task}/config.json`, JSON.stringify({ annotations }));
    host.write(`${task}/init.pid`, String(pid));
    host.write(`proc/${pid}/stat`, "");
  };
  const script = 'shopt -s nullglob; declare -A kind_of=([it]=pod); node=w-1; is_running it; echo "$pid"';
  const found = async () => (await host.bash([host.program, script])).output;
  run(2, "kube-system", undefined);
  run(3, "default", "it");
  assert.equal(await found(), "\n");
  run(1, "kube-system", "it");
  assert.equal(await found(), "1\n");
});

test("a support bundle has our services' logs with no secret, and none of a user's pod", async () => {
  const host = new TestHost();
  await host.succeeds(host.stage({}, { secretWords: "file-word" }));
  for (const verb of ["join", "roll"]) await host.succeeds(host.run(verb));
  const variables = "EnvVar{Name:KEY,Value:pa,ss,ValueFrom:nil,}";
  host.write("var/log/pods/kube-system_coredns-a_1/coredns/0.log", `file-word addon-word\n${variables}\n`);
  host.write("var/log/pods/shop_web_1/web/0.log", "private");
  host.program = PROGRAMS.report;
  const { stdout } = await host.execute("bundle", host.dataFor("bundle", { secretWords: "addon-word" }));
  const rows = gunzipSync(Buffer.from(factsIn(stdout).get("bundle"), "base64")).toString();
  const files = Object.fromEntries([...rows.matchAll(/^(.+)\t(.+)$/gm)].map(([, name, text]) => [name, atob(text)]));
  assert.equal(files["coredns.log"], "[secret] [secret]\nEnvVar{Name:KEY,Value:[redacted],ValueFrom:nil,}\n");
  assert.equal(files["kubelet.log"], "cannot use token [token] at https://[redacted]@mirror\n");
  assert.doesNotMatch(Object.values(files).join(), /private/);
  await host.fails(host.execute("bundle", host.dataFor("bundle", { cluster: "other" })), /of another cluster/);
});
