// Gives a running cluster a secret wherever it takes one, and looks for them wherever others can.
import assert from "node:assert/strict";
import { MIRROR } from "../../lab/addresses";
import { eventually } from "../../lab/shell";
import { CRI_IMAGES } from "../../src/spec/upstream/document-policies";
import { holds } from "../components/exposure";
import { configz, kubectl, lab, runPod, step, wordsOf } from "./scenario";
import { storedState, watchCommandLines } from "./secrets";

const NEEDLE = "leakneedle";
const LOG_SIZE = "77777Ki";
const ANSWER = "192.0.2.77";

const secret = ($secret) => ({ $secret });
const needle = (name) => secret(`${NEEDLE}-${name}`);
const withVariable = (name) => ({ spec: { containers: [{ name, env: [{ name: "OWN", value: needle(name) }] }] } });

const COREFILE = `.:53 {
  # ${NEEDLE}-corefile
  errors
  health
  ready
  kubernetes cluster.local in-addr.arpa ip6.arpa {
    fallthrough in-addr.arpa ip6.arpa
  }
  hosts {
    ${ANSWER} own.example
    fallthrough
  }
  forward . /etc/resolv.conf
}
`;

const SECRETS = {
  ssh: { password: needle("ssh") },
  repair: needle("repair"),
  artifacts: { mirror: secret(MIRROR) },
  host: {
    files: { "/etc/own-secret": { content: needle("file") } },
    proxy: { http: secret(`http://ops:${NEEDLE}-proxy@127.0.0.1:9`), noProxy: ["*"] },
  },
  kubelet: {
    config: {
      containerLogMaxSize: secret(LOG_SIZE),
      // Until it has had an answer from here, a kubelet stops no pod.
      staticPodURL: secret(`${MIRROR}/empty?${NEEDLE}-url`),
      // Not marked.
      staticPodURLHeader: { Authorization: [`Bearer ${NEEDLE}-header`] },
    },
    env: { OWN: needle("kubelet") },
    cloudConfig: secret(`# ${NEEDLE}-cloud\n`),
  },
  containerd: {
    registries: { "registry.example": { username: needle("user"), password: needle("login") } },
    // Not marked.
    config: {
      plugins: {
        [CRI_IMAGES]: {
          registry: { configs: { "other.example": { auth: { username: "ops", password: `${NEEDLE}-auth` } } } },
        },
      },
    },
  },
  apiServer: {
    files: { "tokens.csv": secret(`${NEEDLE}-token,own,own\n`) },
    flags: { "token-auth-file": "/etc/kubernetes/kube-apiserver/files/tokens.csv" },
    admission: [{ name: "PodSecurity", configuration: { exemptions: { usernames: [needle("admission")] } } }],
    auditPolicy: { rules: [{ level: "None", users: [needle("audit")] }, { level: "Metadata" }] },
    authentication: { anonymous: { conditions: [{ path: secret(`/${NEEDLE}-path`) }] } },
  },
  controllerManager: { files: { own: needle("controller-manager") } },
  scheduler: {
    files: { own: needle("scheduler") },
    config: { profiles: [{ schedulerName: "default-scheduler" }, { schedulerName: needle("profile") }] },
  },
  etcd: { backup: { uploadScript: secret(`#!/bin/sh\n# ${NEEDLE}-script\n`), env: { OWN: needle("backup") } } },
  network: {
    coreDns: { config: secret(COREFILE), podPatch: withVariable("coredns") },
    flannel: { config: { Backend: { PSK: needle("flannel") } }, podPatch: withVariable("kube-flannel") },
    kubeProxy: { podPatch: withVariable("kube-proxy") },
  },
  manifests: {
    "own-secret": secret(
      `{ apiVersion: v1, kind: Secret, metadata: { name: own-secret }, stringData: { a: ${NEEDLE}-manifest } }`,
    ),
  },
};

/** Each file that holds a needle, after `open` if an ordinary user can read it and `closed` if not. */
const FILES_WITH_NEEDLES = `
  { find /etc /opt /run /tmp /var/lib/kubestrap /var/log -xdev -type f -size -4M -print0
    find /var/lib/kubelet -type f -size -4M -print0; } 2>/dev/null |
    xargs -0 grep -lsF ${NEEDLE} | while read -r path; do
      if setpriv --reuid 65534 --regid 65534 --clear-groups test -r "$path"; then echo "open $path"; else echo "closed $path"; fi
    done; true`;

/** `up` takes further arguments, in which `{ $secret: value }` is a secret. `project` gives its project's directory. */
export function leakSteps({ names, up, project }) {
  const [controlPlane, worker] = [names[0], names.at(-1)];
  const seen = {};

  step("secrets that would show are refused, all at once", async () => {
    const args = {
      kubelet: { flags: { "tls-min-version": needle("flag") } },
      apiServer: { env: { OWN: needle("env") } },
    };
    const output = await up(args, { fails: /kubelet\.flags\.tls-min-version: is secret/ });
    assert.match(output, /apiServer\.env\.OWN: is secret/);
    seen["the refusal"] = output;
  });

  step("a component that fails on a secret, and logs it, is quoted without it", async () => {
    const apiServer = { authorization: { authorizers: [{ type: "RBAC", name: needle("authorizer") }] } };
    seen["the failure"] = await up(
      { apiServer },
      { fails: /expected name rbac for authorizer RBAC instead of \[secret\]/ },
    );
  });

  step("every other secret reaches what needs it", async () => {
    const commandLines = watchCommandLines();
    seen["Pulumi's output"] = await up(SECRETS);
    seen["command lines"] = commandLines();
    assert.match(seen["command lines"], /kubelet/);

    const lookup = "until nslookup -type=a own.example.; do sleep 1; done";
    assert.ok((await runPod("secret-lookup", worker, lookup)).includes(ANSWER));
    await kubectl("delete", "pod", "secret-lookup");
    for (const [host, command, name] of [
      [worker, "kubelet", "kubelet"],
      [worker, "kube-proxy", "kube-proxy"],
      [worker, "flanneld", "kube-flannel"],
    ])
      await eventually(`${name}'s variable`, 30, async () =>
        assert.ok((await wordsOf(host, command, "environ")).includes(`OWN=${NEEDLE}-${name}`)),
      );
    assert.equal((await configz(worker)).containerLogMaxSize, LOG_SIZE);
    const request = "curl -sk --noproxy '*' -o /dev/null -w '%{http_code}' --header @- https://127.0.0.1:6443/version";
    assert.equal(await lab.host(controlPlane).run(request, { input: `Authorization: Bearer ${NEEDLE}-token` }), "200");
    assert.equal(
      atob(await kubectl("get", "secret", "own-secret", "--output=jsonpath={.data.a}")),
      `${NEEDLE}-manifest`,
    );
  });

  step("and no one else", async () => {
    const kinds = "configmaps,pods,nodes,deployments,daemonsets,replicasets,controllerrevisions,events";
    seen["the API"] = await kubectl("get", kinds, "--all-namespaces", "--output=json");
    seen["stored state"] = storedState(project());
    for (const place of ["the API", "stored state"]) assert.ok(!seen[place].includes(LOG_SIZE), place);
    for (const name of names) {
      const host = lab.host(name);
      seen[`the journal of ${name}`] = await host.run("journalctl --no-pager");
      assert.match(seen[`the journal of ${name}`], /Adding pod URL.*\[secret\]/);
      seen[`the units of ${name}`] = await host.run("systemctl show '*.service'");
      const files = await host.run("bash", { input: FILES_WITH_NEEDLES });
      assert.match(files, /^closed \/etc\/own-secret$/m);
      assert.doesNotMatch(files, /^open |^closed \/var\/log\//m);
    }
    assert.deepEqual(
      Object.keys(seen).filter((place) => holds(seen[place], NEEDLE)),
      [],
    );

    const asNode = [`--as=system:node:${worker}`, "--as-group=system:nodes", "--namespace=kube-system"];
    assert.doesNotMatch(await kubectl("auth", "can-i", "--list", ...asNode), /secret-(files|env)/);
  });
}
