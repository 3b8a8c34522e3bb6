import assert from "node:assert/strict";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";
import { toJson } from "../../src/renderers/format/serialize";
import { assign } from "../../src/renderers/format/shell";
import { renderObjects } from "../../src/renderers/objects";
import { resolveCluster } from "../../src/spec/resolve/cluster";
import { resolvePools } from "../../src/spec/resolve/pool";
import { valid } from "../fixtures";
import { TestHost } from "./test-host";

const input = valid({});
const OBJECTS = renderObjects(resolveCluster(input), resolvePools(input)).early.map(toJson).join("\n");
const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();

/** How often it pauses. kube-proxy writes its rules during the second pause. */
async function pauses({ apiReturned = 5, newGeneration = 2, answers = true }) {
  const host = Object.assign(new TestHost(), { program: PROGRAMS.controlPlane });
  const report = (time) =>
    JSON.stringify({ lastUpdated: ago(0), status: { IPv4: { lastUpdated: time }, IPv6: { lastUpdated: ago(900) } } });
  const { code, output } = await host.execute("try", [
    assign("objects", OBJECTS),
    assign("reports", [report(ago(600)), report(ago(600)), report(ago(0))]),
    `registered=(w-1) pauses=0
    declare -A node_ip=([w-1]=10.0.0.21)
    kubectl() {
      # The real one is found by this.
      [[ $generation == "$state/current" ]] || return
      case $* in
        *endpointslice*) echo ${ago(apiReturned)} ;;
        *dry-run*) [[ $(wc -l) == 1 ]] && echo ${newGeneration} ;;
        *) echo 1 ;;
      esac
    }
    curl() { ${answers} && echo "\${reports[pauses]}"; }
    sleep() { pauses=$((pauses + 1)); }
    verb_try() { let_kube_proxy_catch_up; echo "pauses $pauses"; }`,
  ]);
  assert.equal(code, 0, output);
  return Number(/pauses (\d+)/.exec(output)[1]);
}

test("kube-proxy is replaced only once it has seen a restarted API server return", async () => {
  assert.equal(await pauses({}), 2);
});

test("nothing waits for one that stays, one that cannot be asked, or an API server that returned long ago", async () => {
  for (const change of [{ newGeneration: 1 }, { answers: false }, { apiReturned: 120 }])
    assert.equal(await pauses(change), 0, JSON.stringify(change));
});
