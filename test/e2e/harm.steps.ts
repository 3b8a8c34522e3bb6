// Tries harmful edits under steady traffic.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { merge } from "../../src/spec/resolve/merge";
import { HARMFUL_EDITS, NAMES, PROGRAM } from "./harmful-edits";
import { get, kubectl, kubestrap, lab, step, up, withHosts } from "./scenario";
import { assertNoFailures, startTraffic } from "./traffic";

/** These restart the only API server. */
const STOPS_WRITES = /no rehearsal|kubelets dialled|quota|on a control plane/;

/** These end pods on w-2, or cut them off, until they are undone. */
const STOPS_REQUESTS = /memory threshold|one pod$|forwarding/;

export async function assertNoProbes() {
  const kinds = "pods,services,endpointslices,deployments,replicasets,secrets,configmaps";
  await eventually("the probes to go", 30, async () =>
    assert.doesNotMatch(await kubectl("get", kinds, "--all-namespaces", "--output=name"), /probe|trial/),
  );
}

/** All that an edit could leave changed. */
async function liveSettings() {
  const generations = NAMES.map((name) => lab.host(name).run("readlink /var/lib/kubestrap/current"));
  const { items } = await get("daemonsets,deployments,configmaps", "--all-namespaces");
  const objects = items.filter(
    ({ metadata }) => metadata.labels?.["kubestrap/object"] && !metadata.name.startsWith("kubelet"),
  );
  return [await Promise.all(generations), objects.map(({ metadata, spec, data }) => [metadata.name, spec, data])];
}

export function withClusterUnderTraffic() {
  withHosts(NAMES);
  step("the first `up` ends with the checks, and they leave nothing", async () => {
    assert.match(await up(NAMES, PROGRAM), /Testing cp-1, w-1, w-2/);
    await assertNoProbes();
    await startTraffic();
  });
}

export function tryHarmfulEdits(titles) {
  for (const title of titles) {
    step(`${title}: it is refused or undone, and the next \`up\` works`, async () => {
      const [edit, fails] = HARMFUL_EDITS[title];
      const before = await liveSettings();
      const output = await up(NAMES, merge(PROGRAM, edit), { fails });
      assert.doesNotMatch(output, /fails even now|would not take/);
      assert.deepEqual(await liveSettings(), before);
      await up(NAMES, PROGRAM);
      const status = await kubestrap(["status", "--stack", lab.name]);
      assert.equal(status.code, 0, status.output);
      await assertNoProbes();
      await assertNoFailures([!STOPS_WRITES.test(title) && "write", !STOPS_REQUESTS.test(title) && "request"]);
    });
  }
}
