// Steady API writes and Service requests, from a worker.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { eventually } from "../../lab/shell";
import { apply, busyboxPod } from "../../lab/workload";
import { get, kubectl, lab } from "./scenario";

const CLIENT = "w-1";

/** Two replicas with a disruption budget, which keep serving while their endpoints are withdrawn. */
function webService() {
  const metadata = { name: "web" };
  const selector = { matchLabels: { app: "web" } };
  const { spec } = busyboxPod(
    "web",
    undefined,
    "echo web >/tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp & wait",
  );
  Object.assign(spec.containers[0], {
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 5 },
    lifecycle: { preStop: { sleep: { seconds: 5 } } },
  });
  const template = { metadata: { labels: selector.matchLabels }, spec: { ...spec, terminationGracePeriodSeconds: 30 } };
  return [
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { replicas: 2, selector, template } },
    { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata, spec: { minAvailable: 1, selector } },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata,
      spec: { selector: selector.matchLabels, ports: [{ port: 80, targetPort: 8080 }] },
    },
  ];
}

const start = (kind, address) =>
  lab.host(CLIENT).run(`systemd-run --quiet bash /root/traffic/script ${kind} ${address}`);

/** Gives the client the stack's present kubeconfig. */
export async function refreshClient() {
  const { clusters, users } = parse(readFileSync(lab.kubeconfig, "utf8"));
  const user = users[0].user;
  const files = {
    ca: atob(clusters[0].cluster["certificate-authority-data"]),
    pair: atob(user["client-certificate-data"]) + atob(user["client-key-data"]),
    script: readFileSync(join(__dirname, "traffic.sh"), "utf8"),
  };
  for (const [name, input] of Object.entries(files))
    await lab.host(CLIENT).run(`mkdir -p traffic; cat >traffic/new && mv traffic/new traffic/${name}`, { input });
}

export async function startWrites(api = "127.0.0.1:6443") {
  await refreshClient();
  await start("write", api);
}

/** Through each of these control planes in turn. Needs `startWrites`. */
export const startSecretWrites = (names) => start("secret", names.map((name) => lab.host(name).address).join());

export async function startTraffic(api) {
  await apply(lab, webService());
  await lab.run(["kubectl", "rollout", "status", "deployment/web", "--timeout=120s"]);
  const { clusterIP } = (await get("service", "web")).spec;
  await eventually("the Service", 60, () => lab.host(CLIENT).run(`curl -fsS --max-time 2 http://${clusterIP}`));
  await startWrites(api);
  await start("request", clusterIP);
}

const logOf = async (kind) => (await lab.host(CLIENT).run(`cat traffic/${kind}.log`)).trim().split("\n");

export const acknowledgedWrites = async () =>
  (await logOf("write")).flatMap((line) => (line.startsWith("ok ") ? [`write-${line.slice(3)}`] : []));

export async function missingOf(writes) {
  const stored = new Set((await kubectl("get", "configmaps", "--output=name")).split("\n"));
  return writes.filter((name) => !stored.has(`configmap/${name}`));
}

/** The API takes writes now, and has lost none that it acknowledged, but for `except`. */
export async function assertWritesKept(except = []) {
  const { length } = await acknowledgedWrites();
  await eventually("another write", 60, async () => assert.ok((await acknowledgedWrites()).length > length));
  assert.deepEqual(await missingOf((await acknowledgedWrites()).filter((name) => !except.includes(name))), []);
}

/** Each of these API servers can read every Secret that any has acknowledged, and none ever answered that it could not. */
export async function assertSecretsKept(controlPlanes = ["cp-1"]) {
  const lines = await logOf("secret");
  const written = lines.flatMap((line) => (line.startsWith("ok ") ? [`secret/write-${line.slice(3)}`] : []));
  assert.ok(written.length > 5);
  assert.deepEqual(
    lines.filter((line) => line.includes("unreadable")),
    [],
  );
  for (const name of controlPlanes) {
    const stored = (
      await kubectl("get", "secrets", "--output=name", `--server=https://${lab.host(name).address}:6443`)
    ).split("\n");
    assert.deepEqual(
      written.filter((secret) => !stored.includes(secret)),
      [],
      name,
    );
  }
}

const seen = { write: 0, request: 0 };

/** Since the last call. Every acknowledged write must still be there. */
export async function assertNoFailures(kinds = ["write", "request"]) {
  for (const kind of Object.keys(seen)) {
    const lines = await logOf(kind);
    const recent = lines.slice(seen[kind], (seen[kind] = lines.length));
    assert.ok(recent.length > 5, `only ${recent.length} of ${kind}`);
    if (kinds.includes(kind))
      assert.deepEqual(
        recent.filter((line) => !line.startsWith("ok ")),
        [],
        kind,
      );
  }
  await assertWritesKept();
}

/** Each pod that is not static, with the ids of its containers. */
export async function runningPods() {
  const pods = (await get("pods", "--all-namespaces")).items.filter(
    ({ metadata }) => metadata.ownerReferences?.[0].kind !== "Node",
  );
  return pods.map(({ metadata, status }) => [
    metadata.name,
    ...status.containerStatuses.map(({ containerID }) => containerID),
  ]);
}
