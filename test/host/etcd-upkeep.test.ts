import assert from "node:assert/strict";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { assign } from "../../src/renderers/format/shell";
import { TestHost } from "./test-host";

/** Ids are too large for bash's arithmetic. The first leads. */
const IDS = ["18446744073709551613", "18446744073709551614", "18446744073709551615"];

const FAKES = `
  etcdctl() {
    case "$*" in
      *"endpoint status"*) echo "$status_json" && [[ ! $is_down ]] ;;
      "alarm list") printf %s "$alarm_list" ;;
      *) echo "$*" | grep -oE 'defrag|compaction|disarm' >>"$root/done" ;;
    esac
  }
  stat() { echo "$free_bytes"; }
  verb_tend() { declare -gA setting=([etcd_data]=/data); tend_etcd; }`;

/** What each member does, given each one's size and use in MiB. */
async function deeds(sizes, { alarms = [], quota = 0, isDown, isRecent, free = 2 ** 40, code = 0 } = {}) {
  const entries = sizes.map(
    ([size, used], index) =>
      `{"Endpoint":"https://10.0.0.${index}:2379","Status":{"header":{"member_id":${IDS[index]},"revision":9},` +
      `"dbSize":${size << 20},"leader":${IDS[0]},"dbSizeInUse":${used << 20},"dbSizeQuota":${quota << 20}}}`,
  );
  const deedsOf = async (_, index) => {
    const host = Object.assign(new TestHost(), { program: PROGRAMS.controlPlane, extra: FAKES });
    host.write("var/lib/kubestrap/generations/a", "");
    const outcome = await host.execute("tend", [
      isRecent ? "" : 'touch -d "1 hour ago" "$state"/generations{/a,}',
      assign("address", `10.0.0.${index}`),
      assign("status_json", `[${entries}]`),
      assign("alarm_list", alarms.map(([id, kind]) => `memberID:${id} alarm:${kind} \n`).join("")),
      assign("is_down", isDown ? "yes" : ""),
      assign("free_bytes", String(free)),
    ]);
    assert.equal(outcome.code, code, outcome.output);
    return host.read("done")?.trim().replaceAll("\n", " ") ?? "";
  };
  return Promise.all(sizes.map(deedsOf));
}

const [LOOSE, TIGHT] = [
  [400, 100],
  [100, 100],
];

test("one member at a time is defragmented, and the leader last", async () => {
  assert.deepEqual(await deeds([LOOSE, LOOSE, LOOSE]), ["", "defrag", ""]);
  assert.deepEqual(await deeds([LOOSE, TIGHT, LOOSE]), ["", "", "defrag"]);
  assert.deepEqual(await deeds([LOOSE, TIGHT, TIGHT]), ["defrag", "", ""]);
});

test("a small gain pays only near the quota", async () => {
  assert.deepEqual(await deeds([[90, 10]]), [""]);
  assert.deepEqual(await deeds([[900, 700]]), [""]);
  assert.deepEqual(await deeds([[900, 700]], { quota: 1000 }), ["defrag"]);
});

test("nothing is defragmented beside a member that is down, an `up`, corruption or a full disk", async () => {
  assert.deepEqual(await deeds([LOOSE], { isDown: true }), [""]);
  assert.deepEqual(await deeds([LOOSE], { isRecent: true }), [""]);
  assert.deepEqual(await deeds([LOOSE], { alarms: [[IDS[0], "CORRUPT"]] }), [""]);
  assert.deepEqual(await deeds([LOOSE], { free: 150 << 20, code: 1 }), [""]);
});

test("a full etcd is compacted and defragmented, and its alarm is cleared only once every member has room", async () => {
  const full = { alarms: [[IDS[1], "NOSPACE"]], quota: 400, isRecent: true };
  assert.deepEqual(await deeds([TIGHT, LOOSE], full), ["compaction", "defrag"]);
  assert.deepEqual(await deeds([TIGHT, [400, 400]], full), ["compaction", ""]);
  assert.deepEqual(await deeds([TIGHT, TIGHT], full), ["compaction disarm", ""]);
});

test("an alarm of corruption is cleared only if its member has gone", async () => {
  assert.deepEqual(await deeds([TIGHT], { alarms: [[IDS[2], "CORRUPT"]] }), ["disarm"]);
  assert.deepEqual(await deeds([TIGHT], { alarms: [[0, "CORRUPT"]] }), [""]);
  const both = [IDS[2], IDS[0]].map((id) => [id, "CORRUPT"]);
  assert.deepEqual(await deeds([TIGHT], { alarms: both }), [""]);
});
