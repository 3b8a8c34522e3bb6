import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { lexer } from "marked";
import { attempt } from "../../lab/shell";
import { toMarkdown } from "../../src/cli/plan/markdown";
import { planOf } from "../../src/cli/plan/plan";
import { parsePreview } from "../../src/cli/plan/preview";
import { UNKNOWN } from "../../src/protocol/changes";
import { anyText, SEEDED } from "../fixtures";

const CLUSTER = "urn:pulumi:prod::infra::kubestrap:index:Cluster$";
const OBJECTS = `${CLUSTER}kubestrap:index:ClusterObjects`;
const nodeUrn = (name) => `${CLUSTER}kubestrap:index:Node::c/${name}`;

const node = (op, name, before, after) => ({
  op,
  urn: nodeUrn(name),
  oldState: before && { inputs: { files: before } },
  newState: after && { inputs: { files: after } },
});
const commandUrn = (name) => `${CLUSTER}kubestrap:index:Node$command:remote:Command::c/${name}`;
const roll = (name) => ({ op: "update", urn: commandUrn(`${name}/roll`).replace("remote", "local") });
const reset = (name) => ({ op: "delete", urn: commandUrn(`${name}/join`), oldState: { inputs: { delete: "reset" } } });
const poolUrn = (name = "default") => `${CLUSTER}kubestrap:index:Workers::c/pools/${name}`;
const ACTIVE = { host: { state: "active", address: "a" } };
const poolInputs = (files, members) => ({ inputs: { files, servingCertificates: "from a CA", members } });
const roster = (op) => ({ op, urn: `${OBJECTS}$command:local:Command::c/roster` });
const info = (urn, message) => ({ urn, message: `${message}\n`, severity: "info" });
const plan = (steps, diagnostics = []) => planOf(parsePreview(JSON.stringify({ steps, diagnostics })));

const config = (address, pods) => ({ "/config": `address: ${address}\nmaxPods: ${pods}\n`, "/same": "same" });
const resized = (name, pods) => node("update", name, config(name, 110), config(name, pods));

const SAMPLE = {
  steps: [
    ...[resized("cp-1", 50), roll("cp-1"), roster("update"), reset("w-3")],
    {
      op: "update",
      urn: poolUrn(),
      oldState: poolInputs(config("own", 110), { "w-2": ACTIVE, "w-1": ACTIVE, "w-3": ACTIVE }),
      newState: poolInputs(config("own", 200), { "w-2": ACTIVE, "w-1": ACTIVE }),
    },
    { op: "create", urn: "urn:pulumi:prod::infra::aws:s3/bucket:Bucket::logs" },
  ],
  diagnostics: [
    info(nodeUrn("cp-1"), "cp-1: Will restart: etcd, kubelet"),
    info(poolUrn(), "w-2, w-1: Will restart: kubelet; Will reload: kube-api-proxy"),
    ...["kube-proxy", "coredns"].map((addon) => info(`${OBJECTS}::c`, `Will restart: ${addon}`)),
  ],
};

test("a plan has its verdict, its dangers first, the order, and hosts that change alike together", () => {
  const expected = `### kubestrap: This removes 1 node, restarts services on 3 nodes and restarts add-ons.

The preview also changes 1 other resource, not shown here.

#### Look twice

- **Drained, removed and reset:** 'c/w-3'
- **etcd restarts on:** 'c/cp-1'

#### Rollout

1. Control planes, one at a time: 'c/cp-1'
2. Workers, each pool's first alone: 'c/w-1', 'c/w-2'
3. Removals: 'c/w-3'

#### Restarts

- 'c': restarts 'kube-proxy', 'coredns'
- 'c/cp-1': restarts 'etcd', 'kubelet'
- 'c/w-1', 'c/w-2': restarts 'kubelet'; reloads 'kube-api-proxy'

#### Changes

'/config' changes on 'c/cp-1'

'''diff
 address: cp-1
-maxPods: 110
+maxPods: 50
'''

'/config' changes on 'c/w-1', 'c/w-2'

'''diff
 address: own
-maxPods: 110
+maxPods: 200
'''
`;
  assert.equal(toMarkdown(plan(SAMPLE.steps, SAMPLE.diagnostics)).replaceAll("`", "'"), expected);
});

test("what is unknown is named as that, and not as deleted", () => {
  const before = { "/a": "a", "/b": "b", "/c": "c" };
  const { changes } = plan([
    node("update", "w-1", before, { "/a": UNKNOWN, "/b": "b", "/d": "d" }),
    node("update", "w-2", before, UNKNOWN),
  ]);
  assert.deepEqual(
    changes.map(({ subject, kind }) => `${subject} ${kind}`),
    ["/a unknown", "/c removed", "/d added", "files unknown"],
  );
});

test("a replaced CA is a danger, a renewed leaf is not, and a cluster that goes as a whole is not drained", () => {
  const key = (name) => ({
    op: "replace",
    urn: `${CLUSTER}kubestrap:index:ClusterPki$tls:index/privateKey:PrivateKey::c/${name}`,
  });
  const { lostKeys, removed, drained } = plan([
    key("etcd-ca/initial"),
    key("cp-1/etcd"),
    roster("delete"),
    reset("w-1"),
  ]);
  assert.deepEqual([lostKeys, removed, drained], [["c/etcd-ca/initial"], ["c/w-1"], []]);
});

test("500 nodes that all differ fit in a comment, which says what it left out", () => {
  const names = Array.from({ length: 500 }, (_, index) => `w-${index}`);
  const steps = names.flatMap((name) => [
    node("update", name, { "/a": "" }, { "/a": `${name}\n`.repeat(500) }),
    roll(name),
  ]);
  const markdown = toMarkdown(
    plan(
      steps,
      names.map((name) => info(nodeUrn(name), "Will restart: kubelet")),
    ),
  );
  assert.ok(markdown.length < 65536);
  assert.match(
    markdown,
    /^### kubestrap: This restarts services on 500 nodes[^]*and 480 more: restarts[^]*No room for \d+ more/,
  );
});

test("no text in a name, a path, a file or a message changes the comment's structure", () => {
  const structure = (tokens) =>
    tokens
      .flatMap(({ type, tokens = [], items = [] }) => [type, ...structure([...tokens, ...items])])
      .filter((type) => type !== "text");
  const structureWith = (text) => {
    const steps = [node("update", text, { [`/${text}`]: "" }, { [`/${text}`]: `a${text}` }), reset(`${text}2`)];
    return structure(lexer(toMarkdown(plan(steps, [{ severity: "warning", message: `a${text}` }]))));
  };
  const markup = fc.constantFrom(
    "```",
    "\n```\n",
    "\r````\r",
    "~~~",
    "<!--",
    "</code>",
    "\n# ",
    "[a](b)",
    "@team",
    "**",
  );
  const texts = fc.array(fc.oneof(markup, anyText)).map((parts) => parts.join(""));
  fc.assert(
    fc.property(texts, (text) => assert.deepEqual(structureWith(text), structureWith("plain"))),
    SEEDED,
  );
});

const update = (urn, before, after) => ({
  op: "update",
  urn,
  oldState: { inputs: before },
  newState: { inputs: after },
});
const appliedUrn = (parent, word) => `${parent.replace(/::c\b/, "$kubestrap:index:Applied::c")}/${word}`;

const RISKY = [
  update(
    appliedUrn(`${OBJECTS}::c`, "manifests"),
    { manifests: { own: { "Namespace default a": "" } } },
    { deleteWithData: ["namespace/a"] },
  ),
  update(appliedUrn(nodeUrn("cp-1"), "files"), ACTIVE, { ...ACTIVE, metadata: { taints: ["a:NoExecute"] } }),
  update(`${OBJECTS}$kubestrap:index:Arguments::c/arguments`, {}, { arguments: { skipChecks: ["clock"] } }),
];

test("the command reads stdin, sets its exit code, and names the cause of bad input", async () => {
  const run = async (input, ...args) => {
    const main = join(__dirname, "../../src/cli/main.ts");
    return attempt([process.execPath, "--import", "tsx", main, "plan", ...args], { input });
  };
  const sample = JSON.stringify(SAMPLE, null, 4);
  const failed = JSON.stringify({ diagnostics: [{ severity: "error", message: "no stack" }] });
  const cases = [
    [[`\uFEFF${sample.replaceAll("\n", "\r\n")}`, "--json"], 0, /"drained": \[\s+"c\/w-3"/],
    [[sample, "--fail-on", "remove, restart"], 2, /--fail-on names: remove, restart/],
    [[JSON.stringify({ steps: [roll("w-1")] }), "--fail-on=restart,drain,remove"], 0, /This restarts nothing/],
    [
      [JSON.stringify({ steps: RISKY }), "--fail-on=delete,evict,weaken,data-loss,remove"],
      2,
      /names: delete, evict, weaken, data-loss$/m,
    ],
    [[sample, "--fail-on=delete,evict,weaken,data-loss"], 0, /This removes/],
    [[sample, "--fail-on=blocked"], 1, /add --live/],
    [[failed], 1, /The preview failed[^]*no stack/],
    [[sample, "--fail-on=drian"], 1, /did you mean drain\?/],
    [[""], 1, /it is empty/],
    [["Previewing update (prod): hunter2"], 1, /^(?!.*hunter2).*not one whole JSON document/],
    [['{"version":3,"deployment":{}}'], 1, /it has no steps/],
  ];
  for (const [args, code, pattern] of cases) {
    const outcome = await run(...args);
    assert.match(outcome.output, pattern);
    assert.equal(outcome.code, code, outcome.output);
  }
});

test("a plan names the nodes that are lost, move to another host or are restored", () => {
  const host = (name, before, after) => ({
    op: "update",
    urn: nodeUrn(name),
    oldState: { inputs: { host: { state: "active", address: "a", ...before } } },
    newState: { inputs: { host: { state: "active", address: "a", ...after } } },
  });
  const { lost, replaced, restored } = plan([
    host("lost", {}, { state: "lost" }),
    host("moved", {}, { address: "b" }),
    host("named", {}, { instanceId: "1" }),
    host("rebuilt", { instanceId: "1" }, { instanceId: UNKNOWN }),
    host("resized", { instanceId: "1" }, { instanceId: "1", address: UNKNOWN }),
    { op: "create", urn: `${CLUSTER}kubestrap:index:Node$command:remote:Command::c/cp-1/monday/restore` },
  ]);
  assert.deepEqual([lost, replaced, restored], [["c/lost"], ["c/moved", "c/rebuilt"], ["c/cp-1"]]);
});

const changedLines = ({ changes }) =>
  changes.map(({ targets, subject, lines }) =>
    [...targets, subject, ...lines.filter((line) => line[0] !== " ")].join(" "),
  );

test("a worker's diff is its own, also with overrides, in another pool, or while it is paused", () => {
  const own = (from) => ({ ...ACTIVE, files: { "/config": [" address: own", `-maxPods: ${from}`, "+maxPods: 50"] } });
  const paused = { host: { ...ACTIVE.host, state: "paused" } };
  const found = plan([
    {
      op: "update",
      urn: poolUrn(),
      oldState: poolInputs(config("own", 110), { a: ACTIVE, b: own(110), c: ACTIVE, d: paused, e: ACTIVE }),
      newState: poolInputs(config("own", 200), { a: ACTIVE, b: own(200), c: own(200), d: paused }),
    },
    { op: "create", urn: poolUrn("gpu"), newState: poolInputs(config("own", 9), { e: ACTIVE, f: ACTIVE }) },
  ]);
  assert.deepEqual(changedLines(found), [
    "c/a /config -maxPods: 110 +maxPods: 200",
    "c/c /config -maxPods: 110 +maxPods: 50",
    "c/e /config -maxPods: 110 +maxPods: 9",
  ]);
  assert.deepEqual([found.added, found.removed], [["c/f"], []]);
});

test("the move from format 1 removes no worker, and shows only what really changes", () => {
  const flags = (name, address) => `FLAGS=--hostname-override=${name} --node-ip=${address}\n`;
  const files = { ...config("own", 110), "/flags": flags("w-1", "a"), "/etc/kubernetes/kubelet/server.key": "secret" };
  const now = { ...config("own", 200), "/flags": flags("kubestrap-own-name", "kubestrap-own-address") };
  const found = plan([
    { op: "create", urn: poolUrn(), newState: poolInputs(now, { "w-1": ACTIVE }) },
    { op: "create", urn: `${CLUSTER}kubestrap:index:Node::c`, newState: { inputs: {} } },
    { op: "delete", urn: nodeUrn("w-1"), oldState: { inputs: { ...ACTIVE, files } } },
    { ...roll("w-1"), op: "delete" },
  ]);
  assert.deepEqual(
    [found.added, found.removed, changedLines(found)],
    [[], [], ["c/w-1 /config -maxPods: 110 +maxPods: 200"]],
  );
});

test("files that an earlier release kept with the node itself are the old side, and without them it is still not new", () => {
  const created = {
    op: "create",
    urn: appliedUrn(nodeUrn("cp-1"), "files"),
    newState: { inputs: { files: config("a", 50) } },
  };
  const moved = plan([update(nodeUrn("cp-1"), { files: config("a", 110) }, {}), created]);
  assert.deepEqual([moved.added, changedLines(moved)], [[], ["c/cp-1 /config -maxPods: 110 +maxPods: 50"]]);
  assert.deepEqual([plan([created, roll("cp-1")]).added, plan([created]).added], [[], ["c/cp-1"]]);
});

test("a line of a printed diff is no announcement", () => {
  assert.deepEqual(plan([], [info(nodeUrn("cp-1"), "~ /motd\n    +hello; Will restart: etcd")]).restarts, []);
});

test("a plan has only the maintenance that is new to a node, and the nodes that enter that state", () => {
  const run = (id, ...nodes) => ({ id, hasScript: false, reboot: "always", nodes });
  const step = (before, after) => ({
    ...{ op: "update", urn: `${CLUSTER}kubestrap:index:Maintenance::c/maintenance` },
    ...{ oldState: { inputs: before }, newState: { inputs: after } },
  });
  const before = { runs: [run("a", "cp-1", "w-1")], drained: ["w-8"] };
  const found = plan([step(before, { runs: [run("b", "cp-1"), run("a", "w-1", "w-2")], drained: ["w-8", "w-9"] })]);
  assert.deepEqual(found.drained, ["c/cp-1", "c/w-2", "c/w-9"]);
  assert.match(
    toMarkdown(found),
    /This reboots 2 hosts and drains 3 nodes\.[^]*1\. .*`b`.*`c\/cp-1`\n2\. .*`a`.*: `c\/w-2`/,
  );
  assert.match(
    toMarkdown(plan([step(before, { ...before, runs: UNKNOWN })])),
    /This may run a script[^]*cannot be undone/,
  );
});

test("an adoption restarts its nodes and adds none, and giving them back begins with the workers", () => {
  const cluster = `${CLUSTER.slice(0, -1)}::c`;
  const pool = { op: "create", urn: poolUrn(), newState: poolInputs({}, { "w-1": ACTIVE }) };
  const said = [info(cluster, "cp-1: Will restart: etcd, kubelet"), info(cluster, "w-1: Will restart: kubelet")];
  const adoption = plan([node("create", "cp-1", undefined, {}), { ...roll("cp-1"), op: "create" }, pool], said);
  assert.match(
    toMarkdown(adoption),
    /^### kubestrap: This restarts services on 2 nodes\.\n[^]*1\. Control planes.*\n2\. Workers.*: `c.w-1`\n/,
  );
  const step = (adoption) => ({ inputs: { arguments: { adoption } } });
  const edit = {
    op: "update",
    urn: `${OBJECTS}$kubestrap:index:Arguments::c/arguments`,
    oldState: step("trial"),
    newState: step("give-back"),
  };
  assert.match(
    toMarkdown(plan([edit, roll("cp-1")], [info(poolUrn(), "w-1: Will restart: kubelet")])),
    /1\. Workers.*\n2\. Control planes/,
  );
});
