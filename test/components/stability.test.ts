// To Pulumi, another URN is another resource. Deleting the old one would lose a key, or run a delete on users' hosts.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Cluster, ClusterPki, HostService, NodePool } from "../../src";
import { earlierHolder } from "../../src/components/preview/rename-guard";
import { SMALLEST } from "../fixtures";
import { record, valueOf } from "./record";

const COMMAND = "command:remote:Command";
const [KEY, CA] = ["tls:index/privateKey:PrivateKey", "tls:index/selfSignedCert:SelfSignedCert"];

const keysUnder = (parents, name) => [
  `${parents} ${KEY} ${name}/seed`,
  ...["kubernetes-ca", "etcd-ca", "front-proxy-ca"].flatMap((ca) =>
    [KEY, CA].map((type) => `${parents} ${type} ${name}/${ca}/initial`),
  ),
  ...["service-account", "encryption"].map((keyring) => `${parents} ${KEY} ${name}/${keyring}/initial`),
];

/** Only ever add to this. Each has its parents' types, its own, and its name. */
const PINNED = [
  ...keysUnder("Cluster ClusterPki", "c"),
  `Cluster ClusterObjects ${COMMAND} c/found`,
  `Cluster ${COMMAND} c/teardown`,
  ...["cp-1", "w-1", "paused"].map((node) => `Cluster Node ${COMMAND} c/${node}/join`),
  ...keysUnder("ClusterPki", "pki"),
  ...["team", "scaled"].flatMap((pool) => [
    `NodePool ${KEY} ${pool}/seed`,
    ...["objects", "teardown", "vacate"].map((name) => `NodePool ${COMMAND} ${pool}/${name}`),
  ]),
  `NodePool Node ${COMMAND} team/t-1/join`,
  `HostService ${KEY} web/seed`,
  `HostService Unit ${COMMAND} web/web/stage`,
];

/** Their deletes are in format 1's states. */
const ONCE_HELD_A_DELETE = [
  `Cluster ClusterObjects ${COMMAND} c/roster`,
  `NodePool ${COMMAND} team/roster`,
  `Cluster Node ${COMMAND} c/lost/join`,
];

function everything(opts) {
  const idle = (state, last) => ({ role: "worker", address: `10.0.0.${last}`, state });
  const nodes = { ...SMALLEST.nodes, paused: idle("paused", 22), lost: idle("lost", 23) };
  return record(() => {
    const { poolAccess: cluster, ready } = new Cluster("c", { ...SMALLEST, nodes }, opts);
    const outputs = [
      ready,
      new ClusterPki("pki", { nodes: SMALLEST.nodes }, opts).kubeconfig,
      new NodePool("team", { cluster, nodes: { "t-1": { address: "10.0.1.11" } } }, opts).ready,
      new NodePool("scaled", { cluster, addressRanges: ["10.0.2.0/24"] }, opts).ready,
      new HostService("web", { ssh: { host: "10.0.0.30" }, unit: "[Service]\nExecStart=/bin/sleep inf" }, opts).ready,
    ];
    return Promise.all(outputs.map(valueOf));
  });
}

const named = ({ types, name }) => `${types.join(" ").replaceAll("kubestrap:index:", "")} ${name}`;

test("every resource that holds a delete or a lasting key keeps its URN", async () => {
  const { resources } = await everything();
  const isLeaf = (name) => resources.some((other) => other.name === name && other.type.endsWith("CertRequest"));
  const lasting = resources.filter(
    ({ type, name, inputs }) => inputs.delete || (type === KEY && !isLeaf(name)) || inputs.isCaCertificate,
  );
  assert.deepEqual(lasting.map(named).sort(), PINNED.toSorted());
  const all = resources.map(named);
  assert.deepEqual(
    ONCE_HELD_A_DELETE.filter((urn) => !all.includes(urn)),
    [],
  );
});

test("`protect` guards those, and no other resource that a provider makes", async () => {
  const { resources } = await everything({ protect: true });
  const guarded = resources.filter(({ type, protect }) => protect && !type.startsWith("kubestrap:"));
  assert.deepEqual(guarded.map(named).sort(), PINNED.toSorted());
});

test("a teardown depends on its component and on no part of it, and the roster not on the teardown", async () => {
  const { find } = await everything();
  assert.deepEqual([find("Command", "c/teardown").after, find("Command", "team/teardown").after], [["c"], ["team"]]);
  assert.ok(!find("Command", "c/roster").after.includes("c/teardown"));
});

test("a new component is known for a renamed one by its hosts, in format 1's state too", () => {
  const deletes = JSON.parse(readFileSync(join(__dirname, "../format-1/deletes.json"), "utf8"));
  const urn = (types, name) =>
    `urn:pulumi:prod::site::${types.map((type) => `kubestrap:index:${type}`).join("$")}::${name}`;
  const stored = {};
  for (const [type, name, command, host] of [
    ["Cluster", "c", "c/w-1/join", "10.0.0.21"],
    ["NodePool", "team", "team/objects", "10.0.0.11"],
    ["HostService", "web", "web/web/stage", "10.0.0.21"],
  ]) {
    const { command: undo, stdin } = deletes[command];
    const outputs = {
      delete: undo,
      stdin: stdin.replace("instance=''", "instance=vm1"),
      connection: { host, port: 22 },
    };
    stored[urn([type], name)] = { type: `kubestrap:index:${type}`, outputs: {} };
    stored[urn([type, "Child"], command)] = { type: COMMAND, outputs };
  }
  const holder = (type, host, { bastion, ...rest } = {}) =>
    earlierHolder(stored, `kubestrap:index:${type}`, [{ ssh: { host, port: 22, bastion }, ...rest }])
      ?.split("::")
      .at(-1);
  assert.deepEqual(
    [
      holder("Cluster", "10.0.0.21"),
      holder("NodePool", "10.0.0.11", { part: "pool.team" }),
      holder("HostService", "10.0.0.21", { part: "/var/lib/kubestrap-web" }),
    ],
    ["c", "team", "web"],
  );
  const strangers = [
    holder("Cluster", "10.0.0.22"),
    holder("Cluster", "10.0.0.21", { instance: "vm2" }),
    holder("Cluster", "10.0.0.21", { bastion: { host: "other.example" } }),
    holder("NodePool", "10.0.0.11", { part: "pool.other" }),
    holder("HostService", "10.0.0.21", { part: "/var/lib/kubestrap-other" }),
  ];
  assert.deepEqual(strangers.filter(Boolean), []);
});
