// `npm run soak`: SOAK_STEPS random edits and faults from SOAK_SEED, with the design's invariants checked after each.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../lab/shell";
import * as scenario from "../e2e/scenario";
import { assertWritesKept, refreshClient, startWrites } from "../e2e/traffic";
import { argsOf, HOSTS, START, stepsFor } from "./steps";

const { lab, step } = scenario;
const SEED = Number(process.env.SOAK_SEED ?? randomInt(1e6));
const STEPS = Number(process.env.SOAK_STEPS ?? 20);

const up = (program, options) => scenario.up(program.names, argsOf(program), options);

const FAULTS = {
  "killed Pulumi": (_, running) => running.kill(),
  "cut link": async (host) => {
    await host.setLink("down");
    await sleep(15_000);
    await host.setLink("up");
  },
  "killed host": async (host) => {
    await host.kill();
    await host.start();
  },
};

async function upWithFault(program, { kind, host, seconds }) {
  await scenario.configure(program.names, argsOf(program));
  const running = scenario.startUp();
  await Promise.race([sleep(seconds * 1000), running.ended]);
  await FAULTS[kind](lab.host(host), running);
  // Pulumi would wait for ever on a connection whose other end is gone.
  if (kind === "killed host") await lab.run(["ss", "--kill", "dst", lab.host(host).address, "dport", "=", "22"]);
  await running.ended;
}

let clusterId;

async function assertInvariants({ names }) {
  await refreshClient();
  const controlPlanes = names.filter((name) => name.startsWith("cp-"));
  for (const name of controlPlanes) {
    const { id, members } = await eventually(`etcd on ${name}`, 120, () => scenario.etcdOf(name));
    assert.deepEqual({ id, members }, { id: (clusterId ??= id), members: controlPlanes });
  }
  await scenario.waitForNodes(names);
  assert.deepEqual([await scenario.nodeNames(), await scenario.cordonedNodes()], [names, []]);
  await scenario.assertBare(HOSTS.filter((name) => !names.includes(name)));
  await assertWritesKept();
  const { code, output } = await scenario.kubestrap(["drift", "--stack", lab.name]);
  assert.equal(code, 0, output);
  await scenario.pulumi(["preview", "--expect-no-changes"]);
}

scenario.withHosts(HOSTS);

step(`seed ${SEED}: a cluster comes up, and takes steady writes`, async () => {
  await up(START);
  await startWrites();
  await assertInvariants(START);
});

for (const [index, { title, isBad, attempted, result, fault }] of stepsFor(SEED, STEPS).entries()) {
  const where = fault?.kind === "killed Pulumi" ? "" : ` of ${fault?.host}`;
  step(`${index + 1}: ${title}${fault ? `, with a ${fault.kind}${where} after ${fault.seconds} s` : ""}`, async () => {
    if (fault) await upWithFault(attempted, fault);
    else if (isBad) await up(attempted, { fails: /Put back: |failed its rehearsal|Deleted, as they were new/ });
    await up(result);
    await assertInvariants(result);
  });
}
