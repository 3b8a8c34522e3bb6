import assert from "node:assert/strict";
import { test } from "node:test";
import { Cluster } from "../../src";
import { certificate, IS_CA } from "../certificates";
import { SMALLEST } from "../fixtures";
import { record, valueOf } from "./record";

const { cert, key } = certificate("/CN=kubernetes", { extension: IS_CA, days: 3650 });
const keyring = (initial) => ({ active: "initial", keys: { initial } });
const ca = keyring({ certificate: cert, key });

const IMPORTED = {
  ...SMALLEST,
  pki: { kubernetesCa: ca, etcdCa: ca, frontProxyCa: ca, serviceAccount: keyring({ key }) },
  containerd: { managed: false },
  network: { flannel: { enabled: false } },
};

const orderOf = async (args) =>
  (await record(() => valueOf(new Cluster("c", { ...IMPORTED, ...args }).ready))).waitsFor;

const [CONTROL_PLANE, WORKERS] = ["c/cp-1/roll", "c/pools/default/roll"];

test("no host is taken before the whole cluster has been compared, and no worker before the control planes", async () => {
  const waitsFor = await orderOf({ adoption: "trial" });
  assert.ok(waitsFor("c/adoption", "c/pools/default/stage") && waitsFor("c/cp-1/join", "c/adoption"));
  assert.ok(waitsFor(WORKERS, CONTROL_PLANE));
});

test("workers go back first, by an edit and in a destroy", async () => {
  assert.ok((await orderOf({ adoption: "give-back" }))(CONTROL_PLANE, WORKERS));
  assert.ok((await orderOf({ adoption: "trial" }))("c/w-1/join", "c/cp-1/join"));
});

test("flannel starts before any node moves to it", async () => {
  const waitsFor = await orderOf({ network: {}, networkMigration: "connected" });
  assert.ok(waitsFor(CONTROL_PLANE, "c/network"));
});
