import assert from "node:assert/strict";
import { test } from "node:test";
import { TestHost } from "./test-host";

/** As kubectl prints them: uid, namespace, name, deletion, controller, emptyDirs and the two annotations. */
const PODS = [
  "a|shop|bare||||||",
  "b|shop|filled||ReplicaSet|cache spool||",
  "c|shop|empty||ReplicaSet|cache||",
  "d|shop|willing|||cache|true|",
  "e|shop|partly||Job|cache spool|false|other, cache",
  "f|shop|leaving|2027-01-01T00:00:00Z||cache||",
  "g|shop|agent||DaemonSet|cache||",
  "h|shop|static||Node|cache||\nan annotation's second line",
];

async function stage(consents, drain = "always", kubelet = "two") {
  const host = await TestHost.joined();
  for (const volume of ["b/spool", "d/cache", "e/cache", "e/spool", "f/cache", "g/cache", "h/cache"])
    host.write(`var/lib/kubelet/pods/${volume.replace("/", "/volumes/kubernetes.io~empty-dir/")}/in/.file`, "");
  host.write("pods", PODS.map((pod) => `pod|${pod}\n`).join(""));
  host.extra = 'kubectl() { if [[ $2 == node ]]; then echo True; else command cat "$root/pods"; fi; }';
  const { code, output } = await host.stage({ kubelet }, { drain, consents });
  assert.equal(code !== 0, output.includes("Nothing that runs was changed"));
  return output.split("\n").filter((line) => /^- |^To give up/.test(line));
}

test("a drain's first look names what would be lost, and the options that consent", async () => {
  const [bare, ...volumes] = [
    "- shop/bare on w-1 has no controller",
    "- shop/filled on w-1 has files in the emptyDir spool",
    "- shop/partly on w-1 has files in the emptyDir spool",
  ];
  const remedy = (options) => `To give up all of their kind, set ${options} to true, and run pulumi up.`;
  assert.deepEqual(await stage([]), [
    bare,
    ...volumes,
    remedy("rollout.deleteUnmanagedPods and rollout.deleteEmptyDirData"),
  ]);
  assert.deepEqual(await stage(["deleteEmptyDirData"]), [bare, remedy("rollout.deleteUnmanagedPods")]);
  assert.deepEqual(await stage(["deleteUnmanagedPods"]), [...volumes, remedy("rollout.deleteEmptyDirData")]);
  assert.deepEqual(await stage(["deleteUnmanagedPods", "deleteEmptyDirData"]), []);
});

test("a change that drains nothing asks for no consent", async () => {
  assert.deepEqual([await stage([], "auto"), await stage([], "never"), await stage([], "always", "one")], [[], [], []]);
});

test("a drain looks again, evicts nothing for data that came since, and lifts its cordon", async () => {
  const host = await TestHost.joined();
  host.extra = `kubectl() {
    echo "$*" >>"$root/calls"
    case $* in 'get pods'*) echo 'pod|a|shop|late|||||' ;; *managedFields*) echo kubestrap-drain ;; esac
  }
  verb_try() { drain_node w-1 false "It stays."; }`;
  await host.fails(host.run("try"), /shop\/late on w-1 has no controller[^]*It stays/);
  assert.deepEqual(host.read("calls").match(/eviction|"unschedulable":\w+/g), [
    '"unschedulable":true',
    '"unschedulable":null',
  ]);
});

test("an emptyDir whose host does not answer counts as filled", async () => {
  const host = new TestHost();
  host.extra = "verb_try() { list_pod_data w-2 'a|shop|far||ReplicaSet|cache||' false; }";
  assert.match((await host.run("try")).stdout, /shop\/far on w-2 has the emptyDir cache, and its host does not say/);
});
