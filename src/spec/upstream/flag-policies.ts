// What becomes of a flag that a user gives each component.
import { API_LOGS, ETCD_DATA } from "../host-paths";
import { integer, matching, oneOf, type Parser, refine, text } from "../parse/combinators";
import { OURS } from "../parse/documents";
import { type FlagPolicy, itemsIn } from "../parse/flags";
import { lookUp } from "./conform";
import { CHOICES } from "./constraints";

function all(remedy: string, ...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, remedy]));
}

function eachItem(item: Parser<string>): Parser<string> {
  return refine(text, (value, place) =>
    itemsIn([value])
      .map((each) => item(each, place))
      .join(),
  );
}

export const admissionPlugin: Parser<string> = refine(
  text,
  (name, place) => lookUp("admissionPlugins", name, "admission plugin", place) && name,
);

const choicesOf = (field: string): Parser<string> => oneOf(CHOICES[field]!);

export const KUBELET_FLAGS: FlagPolicy = {
  component: "kubelet",
  refused: {
    ...all(OURS, "kubeconfig", "bootstrap-kubeconfig", "cert-dir", "root-dir", "register-node", "runonce"),
    ...all(OURS, "anonymous-auth", "authentication-token-webhook", "authorization-mode", "client-ca-file"),
    ...all(OURS, "tls-cert-file", "tls-private-key-file", "rotate-certificates", "rotate-server-certificates"),
    ...all(OURS, "container-runtime-endpoint", "cgroup-driver", "cgroup-root", "cgroups-per-qos"),
    ...all(OURS, "healthz-port", "healthz-bind-address", "port", "enable-server"),
    ...all("use kubelet.config", "config", "config-dir"),
    "cloud-config": "use kubelet.cloudConfig",
    "cloud-provider": "use externalCloudProvider",
    "cluster-domain": "use network.dnsDomain",
    "fail-cgroupv1": "use kubelet.config.failCgroupV1",
    "hostname-override": "the node's name is its key in nodes",
    "node-ip": "use the node's address and secondaryAddress",
    "node-labels": "use the node's labels",
    "pod-infra-container-image": "use artifacts.images.pause",
    "pod-manifest-path": "use host.staticPods",
    "provider-id": "use the node's providerId",
    "register-with-taints": "use the node's taints",
    "resolv-conf": "use kubelet.config.resolvConf",
  },
  limited: {
    "cpu-manager-policy": choicesOf("KubeletConfiguration.cpuManagerPolicy"),
    "memory-manager-policy": choicesOf("KubeletConfiguration.memoryManagerPolicy"),
  },
};

const SERVING = all(OURS, "secure-port", "client-ca-file", "requestheader-client-ca-file");

// Health checks and the node's own clients come over loopback.
const bindAddress = matching(/^(0\.0\.0\.0|::)$/, "0.0.0.0 or ::, as the node itself connects over loopback");
const controllerAddress = matching(
  /^(0\.0\.0\.0|::|127\.0\.0\.1)$/,
  "127.0.0.1, 0.0.0.0 or ::, as health checks use loopback",
);

export const API_SERVER_FLAGS: FlagPolicy = {
  component: "kube-apiserver",
  refused: {
    ...SERVING,
    ...all(OURS, "etcd-servers", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "etcd-prefix"),
    ...all(OURS, "kubelet-certificate-authority", "kubelet-client-*", "proxy-client-*"),
    ...all(OURS, "service-account-signing-*", "service-account-key-file"),
    ...all("use endpoint or apiServer.extraSans", "tls-cert-file", "tls-private-key-file"),
    ...all("use apiServer.admission", "admission-control", "admission-control-config-file"),
    ...all("use apiServer.authentication.jwt", "oidc-*"),
    ...all("use apiServer.authentication", "authentication-config", "anonymous-auth"),
    "advertise-address": "use the node's address",
    "audit-policy-file": "use apiServer.auditPolicy",
    "authorization-config": "use apiServer.authorization",
    "cloud-provider": "use externalCloudProvider",
    "encryption-provider-config": "use encryption.resources",
    "service-cluster-ip-range": "use network.serviceCidrs",
  },
  added: [
    ...["enable-admission-plugins", "authorization-mode", "api-audiences", "requestheader-allowed-names"],
    ...["requestheader-extra-headers-prefix", "requestheader-group-headers", "requestheader-username-headers"],
  ],
  limited: {
    "allow-privileged": matching(/^true$/i, "true, as kube-proxy and network plugins run privileged"),
    "enable-bootstrap-token-auth": matching(/^true$/i, "true, as workers join with tokens"),
    "bind-address": bindAddress,
    "authorization-mode": eachItem(choicesOf("AuthorizerConfiguration.type")),
    "enable-admission-plugins": eachItem(admissionPlugin),
    "disable-admission-plugins": eachItem(
      refine(admissionPlugin, (name, place) =>
        name === "NodeRestriction" ? place.refuse("would let each node edit the others; remove NodeRestriction") : name,
      ),
    ),
    // The directory is given to the API server's user, so it must be no one else's.
    "audit-log-path": matching(
      /^(-|\/var\/log\/kube[\w-]*(\/[\w-][\w.-]*)+)$/,
      `- for the pod's log, or a file in a directory that starts with /var/log/kube, such as ${API_LOGS}/audit.log`,
    ),
  },
};

const CONTROLLER = {
  ...SERVING,
  ...all(OURS, "kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig", "master"),
};

const CONTROLLER_LIMITS = {
  "bind-address": controllerAddress,
  "leader-elect": matching(/^true$/i, "true, as a second control plane would otherwise act too"),
};

export const CONTROLLER_MANAGER_FLAGS: FlagPolicy = {
  component: "kube-controller-manager",
  refused: {
    ...CONTROLLER,
    ...all(OURS, "root-ca-file", "service-account-private-key-file", "use-service-account-credentials"),
    ...all(
      OURS,
      "cluster-signing-cert-file",
      "cluster-signing-key-file",
      "cluster-signing-kube*",
      "cluster-signing-legacy-*",
    ),
    "cloud-provider": "use externalCloudProvider",
    "cluster-cidr": "use network.podCidrs",
    "service-cluster-ip-range": "use network.serviceCidrs",
  },
  added: ["controllers", "requestheader-allowed-names"],
  limited: {
    ...CONTROLLER_LIMITS,
    "node-cidr-mask-size": refine(integer(8, 125), String),
    "node-cidr-mask-size-ipv4": refine(integer(8, 29), String),
    "node-cidr-mask-size-ipv6": refine(integer(48, 125), String),
  },
};

export const SCHEDULER_FLAGS: FlagPolicy = {
  component: "kube-scheduler",
  refused: {
    ...CONTROLLER,
    ...all("use scheduler.config", "config", "write-config-to"),
    // The scheduler ignores these once it has a configuration file.
    ...all("use scheduler.config.clientConnection", "kube-api-*"),
    profiling: "use scheduler.config.enableProfiling",
    "contention-profiling": "use scheduler.config.enableContentionProfiling",
  },
  added: ["requestheader-allowed-names"],
  limited: CONTROLLER_LIMITS,
};

export const ETCD_FLAGS: FlagPolicy = {
  component: "etcd",
  refused: {
    ...all(
      OURS,
      "name",
      "advertise-client-urls",
      "listen-client-*",
      "listen-peer-urls",
      "discovery*",
      "force-new-cluster*",
    ),
    ...all(
      OURS,
      "initial-advertise-peer-urls",
      "initial-cluster*",
      "auto-tls",
      "peer-auto-tls",
      "strict-reconfig-check",
    ),
    ...all(OURS, "cert-file", "key-file", "trusted-ca-file", "client-cert-auth", "client-cert-file", "client-key-file"),
    ...all(OURS, "peer-cert-file", "peer-key-file", "peer-trusted-ca-file", "peer-client-*"),
    ...all(`mount the disk at ${ETCD_DATA}`, "data-dir", "wal-dir"),
    "config-file": "use etcd.flags",
  },
  added: ["listen-metrics-urls"],
};
