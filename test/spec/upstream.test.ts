import assert from "node:assert/strict";
import { test } from "node:test";
import { PENDING, Place } from "../../src/spec/parse/combinators";
import { conform } from "../../src/spec/upstream/conform";
import { CHOICES, REQUIRED } from "../../src/spec/upstream/constraints";
import * as policies from "../../src/spec/upstream/flag-policies";
import { SUPPORTED_MINORS, tableOf } from "../../src/spec/upstream/versions";
import { validateCluster } from "../../src/spec/validate";
import { contentsOf, documentAt, generationOf, podOf, problemsOf, SMALLEST } from "../fixtures";

const kubelet = (config) => ({ kubelet: { config } });
const apiFlags = (flags) => ({ apiServer: { flags } });
const issuer = { url: "https://id.example.com", audiences: ["a"] };
const jwt = (fields) => ({
  apiServer: {
    authentication: { jwt: [{ issuer, claimMappings: { username: { claim: "sub", prefix: "" } }, ...fields }] },
  },
});

const REFUSED = [
  [kubelet({ maxPod: 1 }), "kubelet.config.maxPod: unknown field; did you mean maxPods?"],
  [kubelet({ maxpods: 1 }), "kubelet.config.maxpods: unknown field; did you mean maxPods?"],
  [kubelet({ maxPods: "1" }), "kubelet.config.maxPods: must be a whole number"],
  [kubelet({ maxPods: 2 ** 31 }), "kubelet.config.maxPods: must be from -2147483648 to 2147483647"],
  [kubelet({ syncFrequency: 60 }), "kubelet.config.syncFrequency: must be a duration with its unit"],
  [kubelet({ clusterDNS: "10.0.0.1" }), "kubelet.config.clusterDNS: must be a list"],
  [kubelet({ logging: { verbosty: 2 } }), "kubelet.config.logging.verbosty: unknown field; did you mean verbosity?"],
  [kubelet({ cpuManagerPolicy: "Static" }), "kubelet.config.cpuManagerPolicy: unknown value; did you mean static?"],
  [
    kubelet({ featureGates: { NodeSwop: true } }),
    "kubelet.config.featureGates.NodeSwop: unknown feature gate; did you mean NodeSwap?",
  ],
  [{ kubelet: { flags: { "max-pod": 1 } } }, "kubelet.flags.max-pod: unknown flag; did you mean max-pods?"],
  [{ kubelet: { flags: { "max-pods": "many" } } }, "kubelet.flags.max-pods: must be a whole number"],
  [{ kubelet: { flags: { "max-pods": [1, 2] } } }, "kubelet.flags.max-pods: takes one value"],
  [{ kubelet: { flags: { "max-pods=1": "" } } }, `kubelet.flags["max-pods=1"]: must be a flag's name alone`],
  [
    apiFlags({ "oidc-issuer-url": "https://a" }),
    "apiServer.flags.oidc-issuer-url: is set by kubestrap; use apiServer.authentication.jwt",
  ],
  [
    apiFlags({ "enable-admission-plugins": "AlwaysPullImage" }),
    "apiServer.flags.enable-admission-plugins: unknown admission plugin; did you mean AlwaysPullImages?",
  ],
  [
    apiFlags({ "disable-admission-plugins": "NodeRestriction" }),
    "apiServer.flags.disable-admission-plugins: would let each node edit the others",
  ],
  [
    { controllerManager: { flags: { "node-monitor-period": 5 } } },
    "controllerManager.flags.node-monitor-period: must be a duration",
  ],
  [{ scheduler: { flags: { config: "/a" } } }, "scheduler.flags.config: is set by kubestrap; use scheduler.config"],
  [
    { etcd: { flags: { "quota-backend-byte": 1 } } },
    "etcd.flags.quota-backend-byte: unknown flag; did you mean quota-backend-bytes?",
  ],
  [
    { apiServer: { auditPolicy: { rules: [{ level: "metadata" }] } } },
    "apiServer.auditPolicy.rules[0].level: unknown value; did you mean Metadata?",
  ],
  [{ apiServer: { auditPolicy: { rules: [] } } }, "apiServer.auditPolicy.rules: is missing or empty"],
  [
    { apiServer: { admission: [{ name: "PodSecurity", configuration: { default: {} } }] } },
    "apiServer.admission[0].configuration.default: unknown field; did you mean defaults?",
  ],
  [
    jwt({ issuer: { ...issuer, audience: "a" } }),
    "apiServer.authentication.jwt[0].issuer.audience: unknown field; did you mean audiences?",
  ],
  [
    jwt({ issuer: { ...issuer, certificateAuthority: "/etc/ca.crt" } }),
    "apiServer.authentication.jwt[0].issuer.certificateAuthority: must be the text of a certificate",
  ],
  [
    jwt({ claimMappings: { username: { claim: "sub" } } }),
    "apiServer.authentication.jwt[0].claimMappings.username.prefix: is needed with claim",
  ],
  [
    { apiServer: { authorization: { authorizers: [{ type: "Rbac", name: "a" }] } } },
    "apiServer.authorization.authorizers[0].type: unknown value; did you mean RBAC?",
  ],
  [
    {
      scheduler: {
        config: { profiles: [{ pluginConfig: [{ name: "NodeResourcesFit", args: { scoringStrategi: {} } }] }] },
      },
    },
    "scheduler.config.profiles[0].pluginConfig[0].args.scoringStrategi: unknown field; did you mean scoringStrategy?",
  ],
  [
    { scheduler: { podPatch: { spec: { volume: [] } } } },
    "scheduler.podPatch.spec.volume: unknown field; did you mean volumes?",
  ],
  [
    { network: { kubeProxy: { config: { ipvs: { strictArp: true } } } } },
    "network.kubeProxy.config.ipvs.strictArp: unknown field; did you mean strictARP?",
  ],
];

for (const [args, expected] of REFUSED) {
  test(expected, () =>
    assert.deepEqual(
      problemsOf(args).map((problem) => problem.slice(0, expected.length)),
      [expected],
    ),
  );
}

test("mistakes in every document and list of flags come together", () => {
  const args = {
    kubelet: { config: { a: 1, maxPods: true }, flags: { a: 1 } },
    scheduler: { config: { a: 1 }, flags: { a: 1 } },
    apiServer: { auditPolicy: { rules: [{ level: "None", a: 1 }] }, authentication: { a: 1 } },
    pools: { unused: kubelet({ a: 1 }) },
  };
  assert.equal(problemsOf(args).length, 8);
});

test("what only other minors have is refused, with those minors' names", () => {
  const withVersion = (kubernetesVersion, args) => problemsOf({ kubernetesVersion, ...args });
  const flag = apiFlags({ "coordinated-leadership-lease-duration": "1m" });
  assert.deepEqual(withVersion("1.34.3", flag), []);
  assert.match(withVersion("1.33.4", flag)[0], /Kubernetes 1.33 lacks this flag, which is in 1.34, 1.35, 1.36, 1.37/);
  const field = { scheduler: { podPatch: { spec: { hostnameOverride: "a" } } } };
  assert.deepEqual(withVersion("1.34.3", field), []);
  assert.match(withVersion("1.33.4", field)[0], /hostnameOverride: Kubernetes 1.33 lacks this field/);
  assert.deepEqual(withVersion(PENDING, { ...flag, ...field }), []);
});

test("an unknown value in a document is let through, and its neighbours are checked", () => {
  assert.deepEqual(problemsOf(kubelet({ maxPods: PENDING, maxPod: PENDING })), [REFUSED[0][1]]);
});

test("a newer minor gets a warning, and the newest rules", () => {
  const { problems, warnings } = validateCluster({ ...SMALLEST, kubernetesVersion: "1.38.0" });
  assert.deepEqual(problems, []);
  assert.match(warnings[0], /^Kubernetes 1.38 is newer .* follows the rules of 1.37/);
  const pod = (kubernetesVersion) => podOf("kube-apiserver", { kubernetesVersion }).spec.containers[0];
  assert.deepEqual(pod("1.38.0"), { ...pod("1.37.3"), image: "registry.k8s.io/kube-apiserver:v1.38.0" });
});

const DOCUMENTS = {
  "/var/lib/kubelet/config.yaml": "KubeletConfiguration",
  "/etc/kubernetes/kube-scheduler/config.yaml": "KubeSchedulerConfiguration",
  "/etc/kubernetes/kube-apiserver/audit-policy.yaml": "AuditPolicy",
  "/etc/kubernetes/kube-apiserver/authentication.yaml": "AuthenticationConfiguration",
  "/etc/kubernetes/manifests/kube-apiserver.yaml": "Pod",
};

for (const minor of SUPPORTED_MINORS) {
  test(`${minor} has every flag and field that we write`, () => {
    const args = { kubernetesVersion: `${minor}.0`, externalCloudProvider: true, kubelet: { cloudConfig: "" } };
    const files = contentsOf(generationOf("cp-1", args));
    const texts = {
      ...Object.fromEntries(
        ["kube-apiserver", "kube-controller-manager", "kube-scheduler"].map((name) => [
          name,
          podOf(name, args).spec.containers[0].command.join("\n"),
        ]),
      ),
      kubelet: files["/etc/kubernetes/kubelet/flags.env"] + files["/etc/kubernetes/kubelet/registration.env"],
    };
    for (const [component, text] of Object.entries(texts)) {
      const names = text.match(/(?<=^--)[\w-]+/gm);
      assert.deepEqual(
        names.filter((name) => !tableOf(`flags/${component}`, minor).has(name)),
        [],
        component,
      );
    }
    const place = new Place(minor);
    for (const [path, type] of Object.entries(DOCUMENTS)) {
      const { apiVersion, kind, ...fields } = documentAt(path, args);
      assert.ok(kind && apiVersion === tableOf("apiVersions", minor).get(type), path);
      conform(fields, type, place.at(path));
    }
    assert.deepEqual(place.problems, []);
  });
}

test("policies and constraints name only what upstream has", () => {
  const flags = Object.values(policies).flatMap(({ component, added = [], limited = {} }) =>
    [...added, ...Object.keys(limited)].map((name) => [`flags/${component}`, name]),
  );
  const fields = [
    ...Object.keys(CHOICES).map((field) => field.split(".")),
    ...Object.entries(REQUIRED).flatMap(([type, names]) => names.map((name) => [type, name])),
  ];
  assert.deepEqual(
    [...flags, ...fields].filter(([table, name]) => !tableOf(table).has(name)),
    [],
  );
});
