import assert from "node:assert/strict";
import { test } from "node:test";
import { assign } from "../../src/renderers/format/shell";
import { TestHost } from "./test-host";

const FILE = "var/lib/kubestrap/reservation.env";

const FAKES = `
  own_node() { [[ $status_json ]] && echo "$status_json"; }
  kubectl() { if [[ $* == *requests.cpu* ]]; then echo "$cpu_requests"; else echo "$memory_requests"; fi; }
  verb_reserve() { declare -gA setting=([local_api]=api) fixed=([role]=$role); reserve_for_system; }`;

/** Sizes are in MiB. `withheld` is what the Node says is not allocatable, and a silent API says nothing. */
async function reserved({ cores = 4, size = 8000, free = size, role = "worker", joined = true, held, ...node } = {}) {
  const { withheld = [0, 100], cpu = "", memory = "", isSilent } = node;
  const host = Object.assign(new TestHost(), { extra: FAKES });
  host.write("proc/cpuinfo", "processor\t: 0\n".repeat(cores));
  host.write("proc/meminfo", `MemTotal: ${size << 10} kB\nMemFree: ${free << 10} kB\nInactive(file):   0 kB\n`);
  host.write("var/lib/kubestrap/claim", "node=w-1\n");
  if (joined) host.write("var/lib/kubestrap/joined", "");
  if (held) host.write(FILE, `RESERVATION_FLAGS=--system-reserved=cpu=${held[0]}m,memory=${held[1]}Mi\n`);
  const status = {
    capacity: { cpu: String(cores), memory: `${size << 10}Ki` },
    allocatable: { cpu: `${cores * 1000 - withheld[0]}m`, memory: `${(size - withheld[1]) << 10}Ki` },
  };
  const values = {
    role,
    status_json: isSilent ? "" : JSON.stringify({ status }),
    cpu_requests: cpu,
    memory_requests: memory,
  };
  const statements = Object.entries({ ...values, SYSTEM_RESERVED: "by-size" }).map((entry) => assign(...entry));
  await host.succeeds(host.execute("reserve", statements));
  return host.read(FILE).match(/\d+/g).map(Number);
}

test("a new host reserves by its size and role, within bounds", async () => {
  const joined = false;
  assert.deepEqual(await reserved({ joined }), [90, 416]);
  assert.deepEqual(await reserved({ joined, role: "control-plane" }), [90, 832]);
  assert.deepEqual(await reserved({ joined, cores: 1, size: 900 }), [60, 225]);
  assert.deepEqual(await reserved({ joined, cores: 128, size: 1_000_000 }), [1330, 4096]);
});

test("a node that has pods takes each resource only if they all still fit", async () => {
  assert.deepEqual(await reserved({ cpu: "3 900m 10m", memory: "7Gi 300M 29Mi" }), [90, 416]);
  assert.deepEqual(await reserved({ cpu: "3 900m 11m", memory: "7Gi 300M 29Mi" }), [0, 416]);
  assert.deepEqual(await reserved({ memory: "7Gi 300M 30Mi" }), [90, 0]);
  for (const memory of ["8e9", "8000000000", "8000000000000m", "unheard-of"])
    assert.deepEqual(await reserved({ memory }), [90, 0], memory);
});

test("nor does it take memory that pods use without having asked", async () => {
  assert.deepEqual(await reserved({ free: 900 }), [90, 0]);
});

test("with no API it keeps what it had, unless the host has shrunk", async () => {
  assert.deepEqual(await reserved({ isSilent: true }), [0, 0]);
  assert.deepEqual(await reserved({ isSilent: true, held: [70, 900] }), [70, 416]);
});

test("a full node keeps its reservation, but not one that was rolled back", async () => {
  const full = { held: [90, 416], cpu: "3950m", memory: "7800Mi" };
  assert.deepEqual(await reserved({ ...full, withheld: [90, 516] }), [90, 416]);
  assert.deepEqual(await reserved(full), [0, 0]);
});
