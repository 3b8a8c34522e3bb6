// The properties behind the automated checks of the CIS Kubernetes benchmark 1.12, on a default cluster's running hosts.
// `npm run conformance` runs kube-bench itself, which takes minutes to build.
import assert from "node:assert/strict";
import * as scenario from "./scenario";
import { secretsOfStack } from "./secrets";

const { configz, get, lab, step } = scenario;
const NAMES = ["cp-1", "w-1"];
const KUBERNETES = "/etc/kubernetes";

async function flagsOf(host, command) {
  const words = await scenario.wordsOf(host, command);
  return Object.fromEntries(words.flatMap((word) => (word.startsWith("--") ? [word.slice(2).split(/=(.*)/, 2)] : [])));
}

/** Each flag must match. One that is absent counts as empty. */
async function assertFlags(command, expected) {
  const flags = await flagsOf("cp-1", command);
  for (const [name, pattern] of Object.entries(expected))
    assert.match(flags[name] ?? "", pattern, `${command} --${name}`);
  return flags;
}

const paths = (...names) => Object.fromEntries(names.map((name) => [name, /^\//]));
const offenders = (host, search) => lab.host(host).run(`find ${search}`);
const statusOf = async (url, ...flags) =>
  Number(
    (await lab.attempt(["curl", "-sk", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}", ...flags, url]))
      .stdout,
  );

/** For a default cluster with these hosts among its own, before anything has made a Secret. */
export function hardeningSteps() {
  step("only their owners can read manifests, units, kubeconfigs, keys and etcd's data (1.1, 4.1)", async () => {
    const everywhere = `/etc/systemd/system/kubelet.service /var/lib/kubelet/config.yaml ${KUBERNETES}/manifests ${KUBERNETES}/pki ${KUBERNETES}/*.conf`;
    for (const host of NAMES) {
      assert.equal(await offenders(host, `${everywhere} ${KUBERNETES} -type f -perm /177`), "");
      assert.equal(await offenders(host, `${everywhere} ! -user root -o ! -group root`), "");
    }
    assert.equal(await lab.host("cp-1").run("stat -c '%a %U:%G' /var/lib/etcd"), "700 etcd:etcd\n");
    assert.equal(await offenders("cp-1", "/etc/systemd/system/etcd.service -perm /177 -o ! -user root"), "");
  });

  step("the API server authorizes, verifies its peers, audits, and extends no token (1.2)", async () => {
    const flags = await assertFlags("kube-apiserver", {
      ...paths("kubelet-client-certificate", "kubelet-client-key", "kubelet-certificate-authority", "client-ca-file"),
      ...paths("tls-cert-file", "tls-private-key-file", "etcd-cafile", "etcd-certfile", "etcd-keyfile"),
      ...paths("service-account-key-file", "audit-log-path", "encryption-provider-config"),
      "token-auth-file": /^$/,
      "authorization-mode": /^Node,RBAC$/,
      "enable-admission-plugins": /^NodeRestriction$/,
      "disable-admission-plugins": /^$/,
      profiling: /^false$/,
      "service-account-lookup": /^(true)?$/,
      "service-account-extend-token-expiration": /^false$/,
    });
    for (const [limit, least] of Object.entries({ maxage: 30, maxbackup: 10, maxsize: 100 }))
      assert.ok(Number(flags[`audit-log-${limit}`]) >= least, limit);
    const token = await scenario.runPod("token", "w-1", "cat /var/run/secrets/kubernetes.io/serviceaccount/token");
    const { iat, exp } = JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString());
    assert.ok(exp - iat < 2 * 3600);
  });

  step("the controllers and the scheduler serve only on loopback, with no profiles (1.3, 1.4)", async () => {
    const local = { profiling: /^false$/, "bind-address": /^127\.0\.0\.1$/ };
    await assertFlags("kube-scheduler", local);
    await assertFlags("kube-controller-manager", {
      ...local,
      ...paths("service-account-private-key-file", "root-ca-file"),
      "use-service-account-credentials": /^true$/,
      "feature-gates": /^$/,
    });
  });

  step("etcd takes only clients and peers with certificates of its own CA (2)", async () => {
    for (const prefix of ["", "peer-"]) {
      await assertFlags("etcd", {
        ...paths(`${prefix}cert-file`, `${prefix}key-file`, `${prefix}trusted-ca-file`),
        [`${prefix}client-cert-auth`]: /^true$/,
        [`${prefix}auto-tls`]: /^$/,
      });
    }
    const asAdministrator = `curl -sk --cert ${KUBERNETES}/pki/super-admin.crt --key ${KUBERNETES}/pki/super-admin.key`;
    assert.notEqual((await lab.host("cp-1").attempt(`${asAdministrator} https://127.0.0.1:2379/version`)).code, 0);
  });

  step("kubelets serve no stranger, and kube-proxy's metrics stay on loopback (4.2, 4.3)", async () => {
    for (const host of NAMES) {
      const {
        authentication,
        authorization,
        readOnlyPort = 0,
        makeIPTablesUtilChains,
        rotateCertificates,
      } = await configz(host);
      assert.deepEqual(
        [authentication.anonymous.enabled, authentication.x509.clientCAFile, authorization.mode],
        [false, `${KUBERNETES}/pki/ca.crt`, "Webhook"],
      );
      assert.deepEqual([readOnlyPort, makeIPTablesUtilChains, rotateCertificates], [0, true, true]);
      assert.equal(await statusOf(`https://${lab.host(host).address}:10250/pods`), 401);
      assert.match(await lab.host(host).run("ss -Hltn sport = 10249"), /^LISTEN +\d+ +\d+ +127\.0\.0\.1:10249 .*\n$/);
    }
  });

  step("anonymous requests get only the health endpoints", async () => {
    const statuses = (names) =>
      Promise.all(names.map((path) => statusOf(`https://${lab.host("cp-1").address}:6443/${path}`)));
    assert.deepEqual(await statuses(["healthz", "livez", "readyz"]), [200, 200, 200]);
    const others = ["", "version", "metrics", "openapi/v2", "api/v1/namespaces/kube-public/configmaps"];
    assert.deepEqual(
      await statuses(others),
      others.map(() => 401),
    );
  });

  step("a worker holds no key of the stack, and no right to Secrets", async () => {
    const { keys, encryptionKeys } = await secretsOfStack();
    // Its own shows that the search finds a key.
    const own = (await lab.host("w-1").run(`sed -n 2p ${KUBERNETES}/kubelet/server.key`)).trim();
    assert.ok(!keys.includes(own));
    const input = [...keys, ...encryptionKeys, own].join("\n");
    const holders = await lab
      .host("w-1")
      .run("grep -rlsFf - -D skip /etc /run /root /home /var/lib/kubestrap /var/lib/kubelet /var/log; true", { input });
    const names = holders
      .trim()
      .split("\n")
      .map((path) => path.replace(/^\/var\/lib\/kubestrap\/generations\/[^/]+\/files/, ""));
    assert.deepEqual(
      [...new Set(names)].filter((path) => !path.startsWith("/etc/ssh/")),
      [`${KUBERNETES}/kubelet/server.key`],
    );
    const asWorker = `/var/lib/kubestrap/bin/kubectl --kubeconfig ${KUBERNETES}/kubelet.conf get secrets --all-namespaces`;
    await assert.rejects(lab.host("w-1").run(asWorker), /forbidden/i);
    assert.deepEqual((await get("secrets", "--all-namespaces")).items, []);
  });
}
