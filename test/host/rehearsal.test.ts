// When a rehearsal runs, and what its outcome means. The lab's `gate` and `harm` run real ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { factsIn, textOf } from "../../src/protocol/host-report";
import { TestHost } from "./test-host";

const METRICS = [
  ["flowcontrol.apiserver.k8s.io", "1.35", "flowschemas", "v1beta3"],
  ["", "1.35", "things", "v1"],
  ["storage.k8s.io", "1.37", "later", "v1beta1"],
].map(
  ([group, release, resource, version]) =>
    `apiserver_requested_deprecated_apis{group="${group}",removed_release="${release}",resource="${resource}",subresource="",version="${version}"} 1`,
);

/** `failing` matches the generations whose copy fails. */
async function rehearsed({
  restarts = "kube-apiserver",
  failing = "none",
  freeKib = 8 << 20,
  version = "1.34.3",
  more = "",
} = {}) {
  const host = new TestHost();
  host.write("proc/meminfo", `MemAvailable:   ${freeKib} kB\n`);
  host.write("proc/7/status", "VmRSS:\t  102400 kB\n");
  host.write("var/lib/etcd/member/snap/db", "data");
  host.write("var/lib/kubestrap/joined", "");
  host.write("metrics", METRICS.join("\n"));
  const fakes = `set -euo pipefail; clear_plan; node=cp-1 address=10.0.0.11 peers=() is_canary=yes generation=$state/new
    setting=([etcd_data]=/var/lib/etcd [kubernetes_version]=${version})
    current_setting() { echo 1.34.3; }; find_restarts() { to_restart=" ${restarts} "; }
    is_healthy() { :; }; is_running() { pid=7; }; ip() { :; }; mounts_under() { :; }
    kubectl() { cat "$root/metrics"; }; save_snapshot() { : >"$1"; }
    run_rehearsal() { : >"$scratch/has-begun"; echo "\${1##*/}" >>"$root/runs"; [[ \${1##*/} != ${failing} ]] || fail "it is broken"; }
    trap end_rehearsal EXIT`;
  const { code, stdout, output } = await host.bash([PROGRAMS.controlPlane, fakes, more, "rehearse"]);
  assert.ok(!host.list("var/lib/kubestrap").includes("rehearsal"), output);
  return {
    code,
    output,
    runs: host.read("runs")?.trim().split("\n") ?? [],
    notices: textOf(factsIn(stdout), "notices"),
  };
}

test("only a change of the control plane is rehearsed, on the first one, unless that is skipped", async () => {
  const cases = [
    {},
    { restarts: "kube-scheduler" },
    { restarts: "kubelet" },
    { more: "is_canary=" },
    { more: "skipped_checks=rehearsal" },
  ];
  const outcomes = await Promise.all(cases.map(rehearsed));
  assert.deepEqual(
    outcomes.map(({ code, runs, notices }) => [code, runs.length, notices]),
    [1, 1, 0, 0, 0].map((runs) => [0, runs, ""]),
  );
});

test("a failure stops the run, unless the settings that run now fail too", async () => {
  const [stopped, excused] = [await rehearsed({ failing: "new" }), await rehearsed({ failing: "*" })];
  assert.deepEqual([stopped.code, excused.code, excused.runs], [1, 0, ["new", "current"]]);
  assert.match(stopped.output, /failed its rehearsal on cp-1.*\nit is broken/);
  assert.match(excused.notices, /not held against the change/);
});

test("a host that lacks the memory starts no copy, and says so", async () => {
  const { code, runs, notices } = await rehearsed({ freeKib: 500 << 10 });
  assert.deepEqual(
    [code, runs, notices],
    [0, [], "The change is not rehearsed, as that needs 656 MiB of memory, and cp-1 has 500 free.\n"],
  );
});

test("a new minor names the APIs in use that it removes", async () => {
  const { notices } = await rehearsed({ version: "1.35.0" });
  assert.match(
    notices,
    /1\.35 removes these APIs, which clients still use: flowschemas\.v1beta3\.flowcontrol\.apiserver\.k8s\.io, things\.v1\. /,
  );
});
