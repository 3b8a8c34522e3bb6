// A worker's way to the API while no API server is ready. Here etcd is stopped; an overload looks the same to the proxy.
import assert from "node:assert/strict";
import { eventually } from "../../lab/shell";
import { hostNames } from "../../lab/stack";
import { lab, step, up, waitForNodes, withHosts } from "./scenario";

const NAMES = hostNames(3, 1);
const API = "https://127.0.0.1:6443";

const etcd = (verb, hosts) => Promise.all(hosts.map((host) => lab.host(host).run(`systemctl ${verb} etcd`)));

/** The distinct statuses of /readyz on new connections, one after another. 000 is no answer. */
async function statusesFor(seconds) {
  const ask = `curl -sk -o /dev/null -w '%{http_code}\\n' ${API}/readyz`;
  const lines = await lab
    .host("w-1")
    .run("bash", { input: `while ((SECONDS < ${seconds})); do ${ask}; sleep 0.5; done` });
  return [...new Set(lines.trim().split("\n"))];
}

async function connectionsTo(host) {
  return Number(await lab.host("w-1").run(`ss -Htn state established dst ${lab.host(host).address}:6443 | wc -l`));
}

withHosts(NAMES);

step("the only API server is still reached while it is not ready", async () => {
  await up(["cp-1", "w-1"]);
  await etcd("stop", ["cp-1"]);
  assert.deepEqual(await statusesFor(20), ["500"]);
  await etcd("start", ["cp-1"]);
  await waitForNodes(["cp-1", "w-1"]);
});

step("of three, any is reached while none is ready", async () => {
  await up(NAMES);
  await etcd("stop", ["cp-1", "cp-2", "cp-3"]);
  // Until then, a request is cut when its server fails the check.
  const lastCount = "grep -ho '[0-9] active and' /var/log/containers/kube-api-proxy-*.log | tail -n 1";
  await eventually("all to fail", 60, async () => assert.match(await lab.host("w-1").run(lastCount), /^0/));
  assert.deepEqual(await statusesFor(20), ["500"]);
});

step("clients leave one that stays unready as soon as another is ready", async () => {
  const client = `systemd-run curl -sk --rate 1/s '${API}/livez?exclude=etcd&request=[1-600]'`;
  await lab.host("w-1").run("bash", { input: `for _ in {1..9}; do ${client}; done` });
  await eventually("clients on cp-3", 30, async () => assert.ok((await connectionsTo("cp-3")) >= 3));
  await etcd("start --no-block", ["cp-1", "cp-2"]);
  await eventually("clients to leave cp-3", 90, async () => assert.equal(await connectionsTo("cp-3"), 0));
  assert.deepEqual(await statusesFor(5), ["200"]);
});
