import assert from "node:assert/strict";
import { test } from "node:test";
import { objectsValues } from "../../src/protocol/cluster-work";
import { PROGRAMS } from "../../src/protocol/host-program";
import { renderObjects } from "../../src/renderers/objects";
import { resolveCluster } from "../../src/spec/resolve/cluster";
import { resolvePools } from "../../src/spec/resolve/pool";
import { valid } from "../fixtures";
import { TestHost } from "./test-host";

const NFTABLES = { network: { kubeProxy: { config: { mode: "nftables" } } } };

/** `old` and `second` are the nodes on which kube-proxy runs in nftables mode, and its second copy is ready. */
async function run(statement, { old = "", second = "", args }) {
  const host = Object.assign(new TestHost(), { program: PROGRAMS.controlPlane });
  const input = valid(args);
  const objects = renderObjects(resolveCluster(input), resolvePools(input));
  return host.execute("try", [
    ...host.dataFor("objects", { timeout: 0, ...objectsValues("cluster", objects, []) }),
    `declare -A node_ready=([up]=True [down]=Unknown)
    is_established() { true; }
    describe_addon() { :; }
    apply() { grep -o '"name":"kube-[a-z]*-handover","namespace"' <<<"$2"; }
    kubectl() {
      case $* in
        *'kube-proxy,kubestrap/rules'*) printf '%s True\\n' ${old} ;;
        *'k8s-app=kube-proxy-handover'*) printf '%s True\\n' ${second} ;;
        *'get daemonsets'*) echo kube-proxy ;;
        *delete* | *restart*) echo "$5" >>"$root/done" ;;
      esac
    }
    verb_try() { : >"$root/done"; ${statement}; cat "$root/done"; }`,
  ]);
}

test("a second copy starts only for an add-on that has yet to move, and nodes that are down are not waited for", async () => {
  assert.equal((await run("begin_handovers", {})).output, "");
  assert.equal((await run("begin_handovers", { old: "up", args: NFTABLES })).output, "");
  const { code, stdout } = await run("begin_handovers", { old: "up down", second: "up" });
  assert.deepEqual([code, stdout], [0, '"name":"kube-proxy-handover","namespace"\n'.repeat(2)]);
});

test("nothing moves until the second copy has written its rules", async () => {
  const { code, output } = await run("begin_handovers", { old: "up" });
  assert.equal(code, 1);
  assert.match(output, /kube-proxy does not work in iptables mode: it has written no rules on up/);
});

test("it goes once all have moved, and if the move is taken back its add-on restarts", async () => {
  const ended = async (options) => (await run("end_handovers", options)).stdout;
  assert.equal(await ended({ old: "up" }), "");
  assert.equal(await ended({ old: "down" }), "delete\n");
  assert.equal(await ended({ old: "up", args: NFTABLES }), "delete\nrollout\n");
});
