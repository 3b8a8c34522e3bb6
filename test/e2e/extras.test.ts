import assert from "node:assert/strict";
import { REGISTRY } from "../../lab/addresses";
import { eventually } from "../../lab/shell";
import { apply } from "../../lab/workload";
import * as scenario from "./scenario";

const { get, kubectl, lab, restartedDuring, runPod, step } = scenario;
const NAMES = ["cp-1", "w-1"];
const BUSYBOX = `${REGISTRY}/library/busybox:1`;

const edit = scenario.editor(NAMES);
const onWorker = (script) => lab.host("w-1").run("bash -e", { input: script });
const system = (...args) => get("--namespace=kube-system", ...args);

const WIDGETS = `
apiVersion: example.test/v1
kind: Widget
metadata: { name: first, namespace: widgets }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.test }
spec:
  group: example.test
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
---
{ apiVersion: v1, kind: Namespace, metadata: { name: widgets } }
`;
const secret = (word) => `{ apiVersion: v1, kind: Secret, metadata: { name: login }, stringData: { word: ${word} } }`;
const runtimeClass = (metadata = "") =>
  `{ apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: noted${metadata} }, handler: noted }`;

scenario.withHosts(NAMES);

step(
  "a cluster comes up with users' files, pods, kernel parameters, runtimes, add-on settings and manifests",
  async () => {
    await onWorker("echo theirs >/etc/motd");
    const runtime = '#!/bin/sh\necho "$*" >>/run/noted\nexec runc "$@"\n';
    const sleeper = {
      spec: {
        containers: [{ name: "sleep", image: BUSYBOX, command: ["sleep", "inf"] }],
        terminationGracePeriodSeconds: 0,
      },
    };
    const corefile =
      ".:53 {\r\n health\r\n ready\r\n kubernetes cluster.local\r\n hosts {\r\n  192.0.2.7 printer.test\r\n  fallthrough\r\n }\r\n}\r\n";
    const labelled = { metadata: { labels: { team: "platform" } } };
    await edit({
      host: {
        files: {
          "/etc/motd": { content: "ours\n", mode: "0640", owner: "nobody" },
          "/usr/local/bin/noted": { content: runtime, mode: "755" },
        },
        sysctls: { "net.ipv4.tcp_keepalive_time": 600, "net.ipv4.ip_local_port_range": "20000 60000" },
      },
      containerd: { runtimes: { noted: "[options]\nBinaryName = '/usr/local/bin/noted'" } },
      nodes: { "w-1": { host: { staticPods: { sleeper } } } },
      network: {
        kubeProxy: { config: { metricsBindAddress: "0.0.0.0:10249" }, podPatch: labelled },
        flannel: { config: { Backend: { Port: 4789 } }, podPatch: labelled },
        coreDns: { config: corefile, replicas: 1, podPatch: labelled },
      },
      manifests: { widgets: WIDGETS, login: secret("hunter2"), runtime: runtimeClass(", namespace: ignored") },
    });
  },
);

step("the host has its files, parameters and static pod", async () => {
  assert.equal(await onWorker("cat /etc/motd; stat -c '%a %U %G' /etc/motd"), "ours\n640 nobody nogroup\n");
  assert.equal(
    await onWorker("sysctl -n net.ipv4.tcp_keepalive_time net.ipv4.ip_local_port_range"),
    "600\n20000\t60000\n",
  );
  await eventually("the static pod", 90, async () =>
    assert.equal((await system("pod/sleeper-w-1")).status.phase, "Running"),
  );
});

step("the add-ons have their settings", async () => {
  const { items } = await system("pods", "--selector=team=platform");
  assert.deepEqual(
    items.map(({ spec }) => spec.containers[0].name),
    ["coredns", "kube-flannel", "kube-flannel", "kube-proxy", "kube-proxy"],
  );
  assert.equal(await onWorker("curl -fs http://10.77.0.11:10249/proxyMode"), "iptables");
  await eventually("flannel's link", 30, async () =>
    assert.match(await onWorker("ip -d link show flannel.1"), /dstport 4789/),
  );
  assert.match(await runPod("lookup", "w-1", "until nslookup -type=a printer.test.; do sleep 1; done"), /192\.0\.2\.7/);
});

step("a pod runs under the runtime that its class names, and then under the default", async () => {
  assert.equal(await runPod("classed", "w-1", "echo ran", { spec: { runtimeClassName: "noted" } }), "ran\n");
  await onWorker("grep -q -- '--systemd-cgroup create' /run/noted");
  const restarted = await restartedDuring(NAMES, () =>
    edit({ nodes: { "w-1": { containerd: { defaultRuntime: "noted" } } } }),
  );
  assert.deepEqual(restarted, ["w-1 containerd"]);
  await onWorker(": >/run/noted");
  await runPod("unclassed", "w-1", "true");
  await onWorker("grep -q ' create ' /run/noted");
});

step("manifests are applied in a working order, and a Secret among them stays out of plain state", async () => {
  await get("--namespace=widgets", "widget/first");
  assert.equal((await get("secret/login")).data.word, btoa("hunter2"));
  assert.doesNotMatch(await scenario.stack.run(["stack", "export"]), /hunter2/);
});

step("a manifest that the API refuses fails at once, without its secret", async () => {
  const output = await edit(
    { manifests: { login: secret("987654321") } },
    { fails: /The API refuses the manifests[^]*stringData.word/ },
  );
  assert.doesNotMatch(output, /987654321|Gave up/);
});

step("a file that breaks the service that it restarts is rolled back, and so are the kernel parameters", async () => {
  const files = {
    "/etc/systemd/system/kubelet.service.d/limit.conf": {
      content: "[Service]\nExecStartPre=/bin/false\n",
      restarts: ["kubelet"],
    },
  };
  const host = { files, sysctls: { "net.ipv4.tcp_keepalive_time": 60 } };
  await edit({ nodes: { "w-1": { host } } }, { fails: /w-1 is back on its previous files, and healthy/ });
  assert.equal(await onWorker("sysctl -n net.ipv4.tcp_keepalive_time"), "600\n");
});

step("a Corefile that CoreDNS refuses fails the run", async () => {
  const change = {
    rollout: { timeoutSeconds: 30 },
    network: { coreDns: { config: ".:53 {\n health\n ready\n nonesuch\n}" } },
  };
  await edit(change, { fails: /the new pod of coredns does not run[^]*nonesuch/ });
});

step("what leaves the program is deleted or put back, and others' objects are left alone", async () => {
  await kubectl("delete", "secret/login");
  await apply(lab, [{ apiVersion: "v1", kind: "Secret", metadata: { name: "login" } }]);
  await edit({
    host: { files: { "/etc/motd": null } },
    nodes: { "w-1": { host: null } },
    network: { coreDns: { enabled: false } },
    manifests: { widgets: null, login: null, runtime: runtimeClass() },
    deleteWithData: ["CustomResourceDefinition/widgets.example.test"],
  });
  assert.equal(await onWorker("cat /etc/motd; ls -A /etc | grep -c kubestrap || true"), "theirs\n0\n");
  await Promise.all([get("secret/login"), get("runtimeclass/noted")]);
  for (const object of ["crd/widgets.example.test", "deployment/coredns", "service/kube-dns", "pod/sleeper-w-1"]) {
    await eventually(`${object} to go`, 60, () => assert.rejects(system(object), /NotFound/));
  }
});

step("flannel cannot be turned off under running pods", async () => {
  await edit({ network: { flannel: { enabled: false } } }, { fails: /network.flannel.enabled is true on this host/ });
});

step(
  "without flannel and kube-proxy, `up` ends before nodes are Ready, and the user's own network takes over",
  async () => {
    await scenario.destroy();
    await scenario.assertBare(NAMES);
    const network = { flannel: { enabled: false }, kubeProxy: { enabled: false } };
    await scenario.up(NAMES, { network });
    assert.deepEqual([await scenario.readyNodes(), (await system("daemonsets")).items], [[], []]);
    assert.equal(JSON.parse(await scenario.stack.run(["stack", "output", "nodes", "--json"]))["w-1"].ready, false);
    const plugins = [{ type: "bridge", ipam: { type: "host-local", subnet: "10.244.9.0/24" } }];
    const files = {
      "/etc/cni/net.d/10-own.conflist": { content: JSON.stringify({ cniVersion: "1.0.0", name: "own", plugins }) },
    };
    await scenario.up(NAMES, { network, nodes: { "w-1": { host: { files } } } });
    await scenario.waitForNodes(["w-1"]);
    assert.match(await runPod("own", "w-1", "ip address"), /10\.244\.9\./);
  },
);
