import assert from "node:assert/strict";
import fc from "fast-check";
import { parse } from "yaml";
import { MIRROR, REGISTRY } from "../../lab/addresses";
import { ARCHITECTURE } from "../../lab/paths";
import { eventually } from "../../lab/shell";
import { releases } from "../../lab/toolchain/releases";
import { askHello, deployHello } from "../../lab/workload";
import { environmentFile, wordsFile } from "../../src/renderers/format/systemd";
import { minorOf } from "../../src/spec/upstream/versions";
import { certificate } from "../certificates";
import { anyLine, SEEDED } from "../fixtures";
import * as scenario from "./scenario";

const { configz, get, kubectl, lab, restartedDuring, runPod, step, wordsOf } = scenario;
const NAMES = ["cp-1", "w-1", "w-2"];
const AWKWARD = `a "b" 'c' $HOME \${X} 100% %n \\ \`id\` #;é`;
const HEALTHZ = "curl -fs http://127.0.0.1:10248/healthz";
const CERTIFICATE = "/var/lib/kubelet/pki/kubelet-client-current.pem";
const UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized";

const edit = scenario.editor(NAMES);
const on = (host, script) => lab.host(host).run("bash -e", { input: script });
const healthy = (host) => eventually(`${host}'s kubelet`, 30, () => on(host, HEALTHZ));
const recordOf = async (node) => (await get("node", node)).metadata.annotations;
const published = (pool) =>
  get("--namespace=kube-system", "configmap", `kubelet-config-${pool}-${minorOf(lab.kubernetesVersion)}`);

/** A read-only /usr, from which the operating system runs a containerd of its own. */
async function makeImmutable(host) {
  const { directory } = await releases(lab.kubernetesVersion);
  const archive = (await lab.run(["find", directory, "-name", "containerd-*.tar.gz", "-printf", "%P"])).trim();
  await on(
    host,
    `curl -fsS ${MIRROR}/${archive} | tar -xzC /usr
    mkdir -p /usr/lib/systemd/system/containerd.service.d /usr/lib/modules /etc/containerd
    printf '[Service]\nType=notify\n' >/usr/lib/systemd/system/containerd.service
    printf '[Service]\nExecStart=\nExecStart=/usr/bin/containerd\n' >/usr/lib/systemd/system/containerd.service.d/10-os.conf
    echo '# theirs' >/etc/containerd/config.toml
    systemctl daemon-reload; systemctl start containerd
    mount --bind -o ro /usr /usr`,
  );
}

scenario.withHosts(NAMES);

step("any line survives systemd, as a flag and as a variable", async () => {
  const lines = fc.sample(anyLine, SEEDED).map((line) => `--x=${line}`);
  const variables = Object.fromEntries(lines.map((line, index) => [`V${index}`, line]));
  await lab.host("cp-1").run("cat >/run/sample.env", { input: wordsFile("FLAGS", lines) + environmentFile(variables) });
  const output = (command) =>
    lab.host("cp-1").run(`systemd-run --quiet --pipe --property EnvironmentFile=/run/sample.env ${command}`);
  assert.deepEqual((await output("printf '%s\\0' '$FLAGS'")).split("\0").slice(0, -1), lines);
  assert.deepEqual((await output(`printenv -0 ${Object.keys(variables).join(" ")}`)).split("\0").slice(0, -1), lines);
});

step("with no option for it, a cluster comes up where /usr is read-only, and where /opt is too", async () => {
  await Promise.all(["w-1", "w-2"].map(makeImmutable));
  await on(
    "w-1",
    `ip address add fd00:77::12/64 dev eth0 nodad
    mkdir -p /run/systemd/resolve; cp /etc/resolv.conf /run/systemd/resolve/; echo nameserver 127.0.0.53 >/etc/resolv.conf`,
  );
  await on("w-2", "mount --bind -o ro /opt /opt; mkdir -p /home/kubernetes/bin");
  const { digests } = await releases(lab.kubernetesVersion);
  await edit({
    externalCloudProvider: true,
    host: { binaries: { nc: { url: `${MIRROR}/tools/busybox`, sha256: { [ARCHITECTURE]: digests.tool } } } },
    kubelet: {
      config: { maxPods: 100, podPidsLimit: 1000 },
      flags: { "--feature-gates": "KubeletTracing=true" },
      env: { NOTE: AWKWARD },
      cloudConfig: "[Global]\npassword = hunter2\n",
    },
    pools: {
      batch: {
        kubelet: {
          config: { maxPods: 200, registryBurst: 20 },
          flags: { "feature-gates": "RotateKubeletServerCertificate=false" },
        },
      },
    },
    nodes: {
      "w-1": {
        pool: "batch",
        providerId: "lab://w-1",
        secondaryAddress: "FD00:77:0::12",
        kubelet: { config: "kind: KubeletConfiguration\r\nregistryBurst: 30" },
      },
      "w-2": { pool: "batch" },
    },
  });
  assert.deepEqual(await scenario.readyNodes(), NAMES);
  assert.match(
    await on("w-1", "readlink /proc/$(pidof containerd)/exe; ls -d /etc/cni/net.d /opt/cni/bin"),
    /^\/opt\/kubestrap\//,
  );
  assert.match(await on("w-2", "readlink /proc/$(pidof kubelet)/exe"), /^\/home\/kubernetes\/bin\//);
});

step("settings merge from cluster to pool to node, and reach the running kubelets", async () => {
  const settings = (await Promise.all(NAMES.map(configz))).map((config) => [
    config.podPidsLimit,
    config.maxPods,
    config.registryBurst,
  ]);
  assert.deepEqual(settings, [
    [1000, 100, 10],
    [1000, 200, 30],
    [1000, 200, 20],
  ]);
  assert.deepEqual((await configz("w-1")).featureGates, {
    KubeletTracing: true,
    RotateKubeletServerCertificate: false,
  });
  const environment = await wordsOf("w-1", "kubelet", "environ");
  assert.ok(environment.includes(`NOTE=${AWKWARD}`));
  await on("w-1", `${environment.find((entry) => entry.startsWith("PATH="))}; nc --help 2>&1 | grep -q BusyBox`);
});

step("a Node has its provider's id, an address of each family, and the taint for its cloud to lift", async () => {
  const { spec, status } = await get("node", "w-1");
  assert.deepEqual([spec.providerID, spec.taints.map(({ key }) => key)], ["lab://w-1", [UNINITIALIZED]]);
  assert.deepEqual(
    status.addresses.filter(({ type }) => type === "InternalIP").map(({ address }) => address),
    ["10.77.0.12", "fd00:77::12"],
  );
  await kubectl("taint", "nodes", "--all", `${UNINITIALIZED}-`);
});

step("the kubelet's files have their modes, and the cloud's configuration never shows", async () => {
  const files = "bootstrap-kubelet.conf pki/ca.crt /var/lib/kubelet/config.yaml kubelet/flags.env cloud.config";
  assert.equal(
    await on("w-1", `cd /etc/kubernetes; stat --printf '%a:%U ' ${files}`),
    "600:root 400:root 600:root 600:root 400:root ",
  );
  assert.equal(await on("w-1", "cat /etc/kubernetes/cloud.config"), "[Global]\npassword = hunter2\n");
  assert.doesNotMatch(await scenario.stack.run(["stack", "export"]), /hunter2/);
});

step("pods get the servers behind systemd-resolved's stub", async () => {
  assert.equal(
    await runPod("resolver", "w-1", "cat /etc/resolv.conf", { spec: { dnsPolicy: "Default" } }),
    "nameserver 10.77.0.1\n",
  );
});

step("each pool's configuration is published, and each node has recorded by itself which it runs", async () => {
  const { metadata, data } = await published("batch");
  assert.deepEqual([parse(data.kubelet).maxPods, parse(data.kubelet).registryBurst], [200, 20]);
  const hash = "kubestrap/kubelet-config-hash";
  const fields = ["kubestrap/kubelet-config", hash, "kubestrap/kubelet-config-overrides"];
  const own = await published("default");
  assert.deepEqual(
    (await Promise.all(NAMES.map(recordOf))).map((record) => fields.map((field) => record[field])),
    [
      [own.metadata.name, own.metadata.annotations[hash], undefined],
      [metadata.name, metadata.annotations[hash], "registryBurst"],
      [metadata.name, metadata.annotations[hash], undefined],
    ],
  );
  const asNode =
    "/var/lib/kubestrap/bin/kubectl --kubeconfig /etc/kubernetes/kubelet.conf --namespace kube-system get configmap";
  await on("w-2", `${asNode} ${metadata.name}`);
  await assert.rejects(on("w-2", `${asNode} extension-apiserver-authentication`), /Forbidden/);
  await on(
    "cp-1",
    `grep -q 'nodes/w-2?fieldManager=kubestrap-node","verb":"patch","user":{"username":"system:node:w-2"' /var/log/kube-apiserver/audit.log`,
  );
});

step("a pool's change restarts only the kubelets whose files it changes, and every record follows", async () => {
  const restarted = await restartedDuring(NAMES, () =>
    edit({ pools: { batch: { kubelet: { config: { registryBurst: 25 } } } } }),
  );
  assert.deepEqual(restarted, ["w-2 kubelet"]);
  const hash = "kubestrap/kubelet-config-hash";
  for (const node of ["w-1", "w-2"])
    assert.equal((await recordOf(node))[hash], (await published("batch")).metadata.annotations[hash]);
});

step("the kubelet waits for what it needs, tries for ever, and leaves its pods running", async () => {
  const properties =
    "systemctl show kubelet --value -p Restart -p RestartUSec -p StartLimitIntervalUSec -p RequiresMountsFor";
  assert.match(await on("w-2", properties), /^always\n2s\n(?=.*\/var\/lib\/kubelet)(?=.*\/var\/log).*\n0\n$/);
  const obstacles = [
    ["machine ID", "touch /run/empty; mount --bind /run/empty /etc/machine-id", "umount /etc/machine-id"],
    ["config.yaml", "mv /var/lib/kubelet/config.yaml /root/", "mv /root/config.yaml /var/lib/kubelet/"],
    ["containerd", "kill -STOP $(pidof containerd)", "kill -CONT $(pidof containerd)"],
  ];
  const restarted = await restartedDuring(["w-2"], async () => {
    for (const [cause, block, clear] of obstacles) {
      await on("w-2", `systemctl stop kubelet; ${block}; ! systemctl start kubelet; ! pidof kubelet; ${clear}`);
      await eventually("the reason", 10, () =>
        on("w-2", `journalctl -u kubelet -o cat | grep -q 'kubelet waits for.*${cause}'`),
      );
      await healthy("w-2");
    }
  });
  assert.deepEqual(restarted, ["w-2 kubelet"]);
});

step("a changed CPU- or memory-manager policy clears that manager's state, on the way back too", async () => {
  const policies = async () =>
    (await on("w-2", "cat /var/lib/kubelet/{cpu,memory}_manager_state")).match(/(?<="policyName":")\w+/g);
  const config = {
    cpuManagerPolicy: "static",
    memoryManagerPolicy: "Static",
    kubeReserved: { cpu: 1, memory: "100Mi" },
    reservedMemory: [{ numaNode: 0, limits: { memory: "200Mi" } }],
  };
  await edit({ nodes: { "w-2": { kubelet: { config } } } });
  assert.deepEqual(await policies(), ["static", "Static"]);
  // The memory manager refuses this only after the CPU manager has saved its state.
  const unequal = { cpuManagerPolicy: "none", kubeReserved: { memory: "150Mi" } };
  await edit(
    { nodes: { "w-2": { kubelet: { config: unequal } } } },
    { fails: /w-2 is back on its previous files, and healthy/ },
  );
  assert.deepEqual(await policies(), ["static", "Static"]);
  await edit({ nodes: { "w-2": { kubelet: null } } });
  assert.deepEqual(await policies(), ["none", "None"]);
});

step(
  "a kubelet whose certificate has expired, names another node or does not verify is bootstrapped again",
  async () => {
    const read = (file) => on("cp-1", `cat /etc/kubernetes/kube-controller-manager/issuer.${file}`);
    const issuer = { cert: await read("crt"), key: await read("key") };
    const forged = {
      "cp-1": certificate("/O=system:nodes/CN=system:node:cp-1", { issuer: certificate("/CN=kubernetes") }),
      "w-1": certificate("/O=system:nodes/CN=system:node:w-1", { issuer, days: 0 }),
      "w-2": certificate("/O=system:nodes/CN=system:node:w-1", { issuer }),
    };
    for (const [host, { cert, key }] of Object.entries(forged)) {
      await lab.host(host).run(`cat >${CERTIFICATE} && systemctl restart kubelet`, { input: cert + key });
    }
    await edit({ repair: "1" });
    for (const host of NAMES) {
      const whoami = "/var/lib/kubestrap/bin/kubectl --kubeconfig /etc/kubernetes/kubelet.conf auth whoami";
      assert.match(await on(host, whoami), new RegExp(`system:node:${host}\\s`));
    }
    await deployHello(lab, "w-1", "w-2");
    assert.equal(await askHello(lab), "Hello from a pod on w-1");
    assert.deepEqual(await restartedDuring(NAMES, () => edit({ repair: "2" })), []);
  },
);

step("with an image, the kubelet moves into a container, and no pod restarts", async () => {
  await on("w-1", "mkdir /srv/data; echo from the host >/srv/data/file");
  const kubelet = { image: `${REGISTRY}/kubelet:v${lab.kubernetesVersion}`, extraMounts: [{ source: "/srv/data" }] };
  const change = { nodes: { "cp-1": { kubelet: { image: kubelet.image } }, "w-1": { kubelet } } };
  assert.deepEqual(await restartedDuring(NAMES, () => edit(change)), ["cp-1 kubelet", "w-1 kubelet"]);
  const sameAsHost = await on(
    "w-1",
    "for ns in pid net mnt; do [ /proc/1/ns/$ns -ef /proc/$(pidof kubelet)/ns/$ns ] && echo $ns; done; true",
  );
  assert.equal(sameAsHost, "pid\nnet\n");
  assert.ok((await wordsOf("w-1", "kubelet", "environ")).includes(`NOTE=${AWKWARD}`));
  await on("w-1", "nsenter --mount --target $(pidof kubelet) /usr/local/bin/nc --help 2>&1 | grep -q BusyBox");
  assert.doesNotMatch(await on("w-1", "cat /proc/1/mountinfo"), /kubestrap\/kubelet\/rootfs\//);
  assert.equal((await configz("w-1")).maxPods, 200);
});

step("pods with volumes work in that mode", async () => {
  await kubectl("create", "--namespace=kube-system", "secret", "generic", "word", "--from-literal=word=secret");
  await kubectl("create", "--namespace=kube-system", "configmap", "word", "--from-literal=word=setting");
  const volumes = [
    { name: "secret", secret: { secretName: "word" } },
    { name: "setting", configMap: { name: "word" } },
    { name: "memory", emptyDir: { medium: "Memory" } },
    { name: "host", hostPath: { path: "/srv/data", type: "Directory" } },
  ];
  const volumeMounts = volumes.map(({ name }) => ({
    name,
    mountPath: `/${name}`,
    ...(name === "setting" && { subPath: "word" }),
  }));
  const script = "cat /secret/word /setting /host/file /var/run/secrets/*/*/namespace; stat -fc %T /memory";
  const output = await runPod("volumes", "w-1", script, {
    spec: { volumes },
    container: { volumeMounts },
    namespace: "kube-system",
  });
  assert.equal(output, "secretsettingfrom the host\nkube-systemtmpfs\n");
  await kubectl("delete", "--namespace=kube-system", "pod/volumes");
});

step(
  "in a container it is rolled back, and returns after a crash or a loss of power, as it does outside one",
  async () => {
    await edit(
      { nodes: { "w-1": { kubelet: scenario.CRASHING_KUBELET } } },
      { fails: /imageGCLowThresholdPercent[^]*w-1 is back on its previous files, and healthy/ },
    );
    const before = await on("w-1", "pidof kubelet; systemctl kill --signal KILL kubelet");
    await eventually("a new kubelet", 30, async () =>
      assert.notEqual(await on("w-1", `pidof kubelet; ${HEALTHZ} >/dev/null`), before),
    );
    await lab.host("cp-1").kill();
    await lab.host("cp-1").start();
    assert.equal(await askHello(lab, 120), "Hello from a pod on w-1");
  },
);

step("the kubelet leaves its container, and `destroy` gives hosts their own containerd's file back", async () => {
  await edit({ nodes: { "w-1": { kubelet: null } } });
  assert.match(await on("w-1", "readlink /proc/$(pidof kubelet)/exe"), /^\/opt\/kubestrap\//);
  await scenario.destroy();
  for (const host of ["w-1", "w-2"])
    assert.equal(await on(host, "cat /etc/containerd/config.toml; rm /etc/containerd/config.toml"), "# theirs\n");
  await scenario.assertBare(NAMES);
});
