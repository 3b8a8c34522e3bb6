// metrics-server, and a Prometheus that scrapes what `metrics` serves.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { REGISTRY } from "../../lab/addresses";
import { CHECKOUT } from "../../lab/paths";
import { eventually, run } from "../../lab/shell";
import { prometheusImage, promtool } from "../../lab/toolchain/extras";
import { apply, busyboxPod } from "../../lab/workload";
import * as scenario from "./scenario";

const { get, kubectl, lab, step } = scenario;
const NAMES = ["cp-1", "w-1"];
const SYSTEM = "--namespace=kube-system";
const API = "apiservice/v1beta1.metrics.k8s.io";
const edit = scenario.editor(NAMES);

const ours = async (kind) =>
  (await get(kind, SYSTEM, "--selector=kubestrap/add-on")).items.map(({ metadata }) => metadata.name);
const assertTop = () =>
  eventually("both nodes' use", 60, async () => assert.match(await kubectl("top", "nodes"), /cp-1 +\d+m[^]*w-1 +\d+m/));
const shipped = (name) => readFileSync(join(CHECKOUT, "monitoring", name), "utf8");

scenario.withHosts(NAMES);

step("a new cluster has metrics-server, which verifies the kubelets", async () => {
  await edit();
  assert.match(await kubectl("get", API), /True/);
  await assertTop();
  assert.doesNotMatch((await scenario.wordsOf("cp-1", "metrics-server")).join(" "), /insecure/);
});

step("an autoscaler adds a replica to a busy Deployment", async () => {
  const { metadata, spec } = busyboxPod("busy", "w-1", "while :; do seq 20000 | md5sum; sleep 0.2; done");
  spec.containers[0].resources = { requests: { cpu: "1m" } };
  const template = { metadata: { labels: metadata.labels }, spec };
  await apply(lab, [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector: { matchLabels: metadata.labels }, template },
    },
  ]);
  await kubectl("autoscale", "deployment/busy", "--max=2");
  await lab.run(["kubectl", "wait", "--for=jsonpath={.status.readyReplicas}=2", "--timeout=180s", "deployment/busy"]);
  await kubectl("delete", "hpa/busy", "deployment/busy");
});

step("a change that breaks it is undone, and it serves meanwhile", async () => {
  const podPatch = { spec: { containers: [{ name: "kubestrap-metrics-server", args: ["--no-such-flag"] }] } };
  await edit({ metricsServer: { podPatch } }, { fails: /in a pod that served nobody[^]*no-such-flag/ });
  await assertTop();
});

step("it steps aside for a user's own, whose APIService stays", async () => {
  const patch = { spec: { service: { name: "metrics-server" } } };
  await kubectl("patch", API, "--type=merge", `--patch=${JSON.stringify(patch)}`);
  assert.match(await edit({ repair: "1" }), /metricsServer is left out, as the cluster has your APIService/);
  assert.deepEqual(await ours("deployments,services,serviceaccounts"), []);
  assert.equal((await get(API)).spec.service.name, "metrics-server");
  await kubectl("delete", API);
});

step("one that cannot start in a running cluster is taken out again", async () => {
  const artifacts = { images: { metricsServer: `${REGISTRY}/absent:1` } };
  const fails =
    /metricsServer does not run[^]*absent:1[^]*Deleted, as they were new[^]*set metricsServer.enabled to false/;
  await edit({ artifacts, rollout: { timeoutSeconds: 15 } }, { fails });
  assert.deepEqual(await ours("deployments,apiservices"), []);
});

step("`metrics` comes with a diff and no restart, and metrics-server comes back", async () => {
  const metrics = { enabled: true };
  await scenario.configure(NAMES, { metrics });
  assert.match(await scenario.pulumi(["preview", "--diff"]), /\+ daemonset\/kubestrap-metrics/);
  const restarted = await scenario.restartedDuring(NAMES, () => edit({ metrics }));
  assert.deepEqual(restarted, []);
  await assertTop();
});

const query = async (expression) => {
  const path = `/api/v1/namespaces/default/pods/prometheus:9090/proxy/api/v1/query?query=${encodeURIComponent(expression)}`;
  return JSON.parse(await kubectl("get", `--raw=${path}`)).data.result;
};

step("Prometheus scrapes every component, and verifies each node", async () => {
  await lab.serveAlso([await prometheusImage()]);
  const config = {
    global: { scrape_interval: "5s" },
    rule_files: ["alerts.yaml"],
    scrape_configs: parse(shipped("scrape.yaml"), { merge: true }),
  };
  const data = { "prometheus.yaml": stringify(config), "alerts.yaml": shipped("alerts.yaml") };
  const container = {
    ...{ name: "prometheus", image: `${REGISTRY}/prometheus/prometheus:v2.34.0` },
    args: ["--config.file=/config/prometheus.yaml", "--storage.tsdb.path=/tmp/data"],
    volumeMounts: [{ name: "config", mountPath: "/config" }],
  };
  const metadata = { name: "prometheus" };
  const volumes = [{ name: "config", configMap: metadata }];
  await kubectl(
    "create",
    "clusterrolebinding",
    "prometheus",
    "--clusterrole=kubestrap:metrics-reader",
    "--serviceaccount=default:prometheus",
  );
  await apply(lab, [
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion: "v1", kind: "ConfigMap", metadata, data },
    {
      apiVersion: "v1",
      kind: "Pod",
      metadata,
      spec: { serviceAccountName: "prometheus", containers: [container], volumes },
    },
  ]);
  await eventually("every target", 120, async () => {
    const targets = (await query("up")).map(({ metric, value }) => `${metric.job} ${metric.instance} ${value[1]}`);
    assert.deepEqual(targets.sort(), [
      ...["etcd cp-1 1", "kube-controller-manager cp-1 1", "kube-proxy cp-1 1", "kube-proxy w-1 1"],
      ...["kube-scheduler cp-1 1", "kubestrap cp-1 1", "kubestrap w-1 1"],
    ]);
  });
  for (const name of [
    "etcd_server_has_leader",
    "scheduler_pending_pods",
    "node_collector_zone_size",
    "kubeproxy_sync_proxy_rules_last_timestamp_seconds",
  ])
    assert.notDeepEqual(await query(name), [], name);
});

step("it has the certificates' ends, and the time of the last backup", async () => {
  const days = await query(
    "min by (renewed_by) (round((kubestrap_certificate_expiry_timestamp_seconds - time()) / 86400))",
  );
  const byRenewer = Object.fromEntries(days.map(({ metric, value }) => [metric.renewed_by, Number(value[1])]));
  assert.deepEqual(byRenewer, { "control-plane": 365, kubelet: 365, rotation: 3650, up: 365 });
  await lab.host("cp-1").run("systemctl start kubestrap-etcd-backup");
  await eventually("the backup", 100, async () =>
    assert.equal((await query("time() - kubestrap_etcd_backup_timestamp_seconds < 200")).length, 1),
  );
});

step("neither a stranger nor a pod gets any, and Prometheus gets nothing else", async () => {
  const { address } = lab.host("cp-1");
  const statusOf = async (path, token, ...more) => {
    const command = [
      "curl",
      "-sko",
      "/dev/null",
      "-w",
      "%{http_code}",
      "-H",
      "@-",
      ...more,
      `https://${address}:10280${path}`,
    ];
    return lab.run(command, { input: token ? `Authorization: Bearer ${token.trim()}\n` : "" });
  };
  const [own, others] = [await kubectl("create", "token", "prometheus"), await kubectl("create", "token", "default")];
  for (const path of ["/metrics/etcd", "/metrics/host", "/metrics/kube-proxy", "/metrics/kube-scheduler"]) {
    const statuses = [
      await statusOf(path),
      await statusOf(path, "junk"),
      await statusOf(path, others),
      await statusOf(path, own),
    ];
    assert.deepEqual(statuses, ["401", "403", "403", "200"], path);
  }
  assert.deepEqual([await statusOf("/health", own), await statusOf("/metrics/etcd", own, "-XPOST")], ["404", "404"]);
  const listening = await lab.host("cp-1").run("ss -Hltn");
  for (const port of [2381, 10249, 10257, 10259])
    assert.deepEqual(listening.match(RegExp(`\\S+:${port} `, "g")), [`127.0.0.1:${port} `]);
  await assert.rejects(kubectl(`--as=system:serviceaccount:default:prometheus`, "get", "secrets", SYSTEM), /forbidden/);
});

step("the alerts fire when they should, and no sooner", async () => {
  const DAY = 86_400;
  const constant = (series, value) => ({ series, values: `${value}+0x4000` });
  const certificate = (instance, by, days) =>
    constant(`kubestrap_certificate_expiry_timestamp_seconds{instance="${instance}",renewed_by="${by}"}`, days * DAY);
  const input_series = [
    constant('kubestrap_etcd_backup_timestamp_seconds{instance="stopped"}', 60),
    constant('kubestrap_etcd_backup_timestamp_seconds{instance="never"}', 0),
    { series: 'kubestrap_etcd_backup_timestamp_seconds{instance="well"}', values: "1+60x4000" },
    ...[certificate("well", "up", 120), certificate("well", "kubelet", 37), certificate("well", "control-plane", 60)],
    ...[certificate("due", "up", 89), certificate("late", "control-plane", 20)],
  ];
  const at = (eval_time, ...alerts) => ({
    ...{ eval_time, expr: 'count by (alertname, instance) (ALERTS{alertstate="firing"})' },
    exp_samples: alerts.map(([name, instance]) => ({
      labels: `{alertname="Kubestrap${name}",instance="${instance}"}`,
      value: 1,
    })),
  });
  const certificates = [
    ["CertificateIsDue", "due"],
    ["CertificateEndsSoon", "late"],
  ];
  const promql_expr_test = [
    at("12h", ...certificates),
    at("14h", ...certificates, ["BackupIsOld", "stopped"], ["BackupIsMissing", "never"]),
  ];
  const file = join(lab.directory, "alerts-test.yaml");
  const tests = [{ interval: "1m", input_series, promql_expr_test }];
  writeFileSync(file, stringify({ rule_files: [join(CHECKOUT, "monitoring/alerts.yaml")], tests }));
  assert.match(await run([await promtool(), "test", "rules", file]), /SUCCESS/);
});

step("it serves a renewed certificate, and leaves no key once it is off", async () => {
  const serial = (port) =>
    lab.run([
      "sh",
      "-c",
      `openssl s_client -connect ${lab.host("w-1").address}:${port} </dev/null 2>/dev/null | openssl x509 -noout -serial`,
    ]);
  const before = await serial(10280);
  await edit({ pki: { validityDays: 300 } });
  assert.notEqual(await serial(10250), before);
  await eventually("the new certificate", 100, async () => assert.equal(await serial(10280), await serial(10250)));
  await edit({ metrics: { enabled: false } });
  assert.deepEqual(await ours("daemonsets"), []);
  await eventually("its files to go", 100, () => lab.host("w-1").run("test ! -e /run/kubestrap-metrics"));
});
