// Edits that would harm a cluster of cp-1, w-1 and w-2, and what `up` must say of each.
import { availableParallelism } from "node:os";
import { REGISTRY } from "../../lab/addresses";
import { busyboxPod } from "../../lab/workload";

export const NAMES = ["cp-1", "w-1", "w-2"];

export function workload(kind, name, spec = {}, container = {}, namespace = "default") {
  const { metadata, spec: pod } = busyboxPod(name, undefined, "exec sleep inf");
  Object.assign(pod.containers[0], container);
  const template = { metadata: { labels: metadata.labels }, spec: { ...pod, ...spec } };
  return {
    ...{ apiVersion: "apps/v1", kind, metadata: { name, namespace } },
    spec: { selector: { matchLabels: metadata.labels }, template },
  };
}

const settings = (value) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "shop" }, data: { value } });

/** What the edits are made to. It has the usual soak. */
export const PROGRAM = {
  rollout: { timeoutSeconds: 45, soakSeconds: null },
  manifests: { shop: [settings("good"), workload("Deployment", "shop", { nodeName: "w-1" })] },
};

const kubelet = (config) => ({ kubelet: { config } });
const onWorker = (own) => ({ nodes: { "w-2": own } });
const undone = (node, cause) =>
  new RegExp(`did harm on ${node}:\\s+${cause}[^]*Put back: [^]*No other node has changed`);
const rehearsed = (cause) => new RegExp(`failed its rehearsal on cp-1[^]*${cause}[^]*Nothing that runs was changed`);
const ALWAYS_DENY = { apiServer: { admission: [{ name: "AlwaysDeny" }] } };
const ADMISSION = "admissionregistration.k8s.io/v1";
const writesOf = (...resources) => [
  { apiGroups: ["*"], apiVersions: ["*"], operations: ["CREATE", "UPDATE"], resources },
];

export const CRASHING_FLANNEL = {
  network: { flannel: { podPatch: { spec: { containers: [{ name: "kube-flannel", args: ["--no-such-flag"] }] } } } },
};

const COREFILE = ".:53 {\n  health\n  ready\n  reload\n  forward . /etc/resolv.conf\n}\n";

/** By title: the edit, and its error. */
export const HARMFUL_EDITS = {
  "85% typed for 15%": [
    kubelet({ evictionHard: { "nodefs.available": "85%" } }),
    undone("cp-1", "(node-pressure|new-pod): .*DiskPressure"),
  ],
  "a memory threshold that is always met": [
    onWorker(kubelet({ evictionHard: { "memory.available": "99.9%" } })),
    undone("w-2", "(node-pressure|running-pods|new-pod): "),
  ],
  "room for one pod": [onWorker(kubelet({ maxPods: 1 })), undone("w-2", "running-pods: .*(no room|was ended)")],
  "room for one pod on a control plane": [kubelet({ maxPods: 1 }), /cp-1 is back on its previous files, and healthy/],
  "nearly every CPU reserved": [
    onWorker(kubelet({ systemReserved: { cpu: `${availableParallelism() * 1000 - 50}m` } })),
    undone("w-2", "running-pods: .*(no room|was ended)"),
  ],
  "one process for each pod": [onWorker(kubelet({ podPidsLimit: 1 })), undone("w-2", "new-pod: ")],
  "a DNS server that is not there": [onWorker(kubelet({ clusterDNS: ["10.96.0.53"] })), undone("w-2", "dns: ")],
  "no debugging handlers": [kubelet({ enableDebuggingHandlers: false }), undone("cp-1", "(logs|exec): ")],

  "a default runtime that is not installed": [
    onWorker({ containerd: { defaultRuntime: "none", runtimes: { none: { runtime_type: "io.containerd.none.v1" } } } }),
    undone("w-2", "new-pod: .*containerd-shim-none"),
  ],
  "a runc that is not there": [
    onWorker({ containerd: { runtimes: { runc: { options: { BinaryName: "/usr/bin/none" } } } } }),
    undone("w-2", "new-pod: .*/usr/bin/none"),
  ],
  "a sandbox image that does not exist": [
    { artifacts: { images: { pause: `${REGISTRY}/pause:none` } } },
    /pause:none[^]*Nothing that runs was changed/,
  ],

  "no forwarding": [
    onWorker({ host: { sysctls: { "net.ipv4.conf.cni0.forwarding": "0" } } }),
    undone("w-2", "(dns|services): "),
  ],
  "a stray CNI configuration": [
    onWorker({
      host: {
        files: {
          "/etc/cni/net.d/00-stray.conflist": {
            content: '{"cniVersion":"1.0.0","name":"stray","plugins":[{"type":"stray"}]}',
          },
        },
      },
    }),
    undone("w-2", "new-pod: .*stray"),
  ],
  "a file that bars every login": [
    onWorker({ host: { files: { "/etc/nologin": { content: "closed" } } } }),
    /can no longer reach w-2[^]*Put back: \/etc\/nologin/,
  ],

  "an API server that denies all": [ALWAYS_DENY, rehearsed("")],
  "the same, with no rehearsal": [
    { ...ALWAYS_DENY, skipChecks: ["rehearsal"] },
    /cp-1 is back on its previous files, and healthy/,
  ],
  "no Deployment controller": [
    { controllerManager: { flags: { controllers: "*,-deployment" } } },
    rehearsed("A Deployment has no pod"),
  ],
  "a scheduler with another name": [
    { scheduler: { config: { profiles: [{ schedulerName: "other" }] } } },
    rehearsed("is not scheduled"),
  ],
  "kubelets dialled at addresses that they lack": [
    { apiServer: { flags: { "kubelet-preferred-address-types": "ExternalIP" } } },
    undone("cp-1", "(logs|exec): "),
  ],
  "a quota that etcd has already reached": [
    { etcd: { flags: { "quota-backend-bytes": 100_000 } } },
    /cp-1 is back on its previous files/,
  ],

  "a Corefile without the `kubernetes` plugin": [
    { network: { coreDns: { config: COREFILE } } },
    /change of coredns, in a pod that served nobody, did harm:\s+dns: /,
  ],
  "a flannel that crashes, with a good change of a worker": [
    { ...CRASHING_FLANNEL, ...onWorker(kubelet({ maxPods: 99 })) },
    /change of kube-flannel, on cp-1 alone, did harm:[^]*Put back: DaemonSet kube-system\/kube-flannel/,
  ],
  "a kube-proxy that seldom writes its rules": [
    { network: { kubeProxy: { config: { iptables: { minSyncPeriod: "1h", syncPeriod: "1h" } } } } },
    /change of kube-proxy, on cp-1 alone, did harm:\s+services: /,
  ],
  "a kube-proxy for no node": [
    { network: { kubeProxy: { podPatch: { spec: { nodeSelector: { "kubernetes.io/os": "linx" } } } } } },
    /kube-proxy would take it off cp-1, w-1, w-2, so no add-on was changed/,
  ],

  "a hostPath DaemonSet in a new namespace": [
    {
      manifests: {
        agent: [
          { apiVersion: "v1", kind: "Namespace", metadata: { name: "agents" } },
          workload("DaemonSet", "agent", { volumes: [{ name: "root", hostPath: { path: "/" } }] }, {}, "agents"),
        ],
      },
    },
    /violates PodSecurity[^]*as they were new: DaemonSet agents\/agent\.\s+Left as they are, as they may hold data: Namespace agents/,
  ],
  "an image that does not exist": [
    {
      manifests: {
        shop: [settings("bad"), workload("Deployment", "shop", { nodeName: "w-1" }, { image: `${REGISTRY}/none:1` })],
      },
    },
    /Deployment default\/shop is not ready: .*none:1[^]*Put back: Deployment default\/shop, ConfigMap default\/shop/,
  ],
  "a webhook with no backend": [
    {
      manifests: {
        guard: {
          ...{ apiVersion: ADMISSION, kind: "ValidatingWebhookConfiguration", metadata: { name: "guard" } },
          webhooks: [
            {
              ...{ name: "guard.example.test", admissionReviewVersions: ["v1"], sideEffects: "None" },
              rules: writesOf("pods", "deployments"),
              clientConfig: { service: { namespace: "default", name: "none" } },
            },
          ],
        },
      },
    },
    /failed calling webhook "guard.example.test"[^]*as they were new: ValidatingWebhookConfiguration guard/,
  ],
  "a policy that denies every pod": [
    {
      manifests: {
        policy: [
          {
            ...{ apiVersion: ADMISSION, kind: "ValidatingAdmissionPolicy", metadata: { name: "never" } },
            spec: { matchConstraints: { resourceRules: writesOf("pods") }, validations: [{ expression: "false" }] },
          },
          {
            ...{ apiVersion: ADMISSION, kind: "ValidatingAdmissionPolicyBinding", metadata: { name: "never" } },
            spec: { policyName: "never", validationActions: ["Deny"] },
          },
        ],
      },
    },
    /new-pod: the API takes no Pod: .*denied request[^]*as they were new: ValidatingAdmissionPolicyBinding never/,
  ],
};
