import { familyOf } from "../../spec/addresses";
import type { ComponentSpec } from "../../spec/parse/control-plane";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { maskFlagOf, NODE_RANGE_PREFIX } from "../../spec/resolve/network";
import { CONTROLLER_MANAGER_FLAGS } from "../../spec/upstream/flag-policies";
import { toFlags, withUsersFlags } from "../format/flags";
import { credential, type Service } from "../service";
import { podFeeds, StaticPod } from "../static-pod";
import { controllerAccess, controllerHealth } from "./controller-access";
import { leaseUnlessSet } from "./leader-election";

export const CONTROLLER_MANAGER_FEEDS = podFeeds("kube-controller-manager", "controllerManager");

export function controllerManager(
  { network, artifacts, minor, externalCloudProvider, keyrings }: ClusterSpec,
  settings: ComponentSpec,
): Service {
  const pod = new StaticPod("kube-controller-manager", minor, settings);
  const { ca, kubeconfig, flags: access } = controllerAccess(pod, "controller-manager");
  const lease = leaseUnlessSet(settings.flags);
  const flags = {
    kubeconfig,
    ...access,
    "cloud-provider": externalCloudProvider ? "external" : undefined,
    controllers: "*,tokencleaner",
    // At the default of 20, starting the controllers alone takes five seconds of throttled requests.
    "kube-api-qps": 100,
    "kube-api-burst": 200,
    "leader-elect": true,
    "leader-elect-lease-duration": lease.leaseDuration,
    "leader-elect-renew-deadline": lease.renewDeadline,
    // Its first try comes before a new API server has its roles, and at the default the next is up to 4.4 s later.
    "leader-elect-retry-period": "1s",
    "use-service-account-credentials": true,

    "root-ca-file": keyrings["kubernetes-ca"].hasChain
      ? pod.add("root-ca.crt", credential("kubernetes-ca.anchors", "certificate"))
      : ca,
    "service-account-private-key-file": pod.add("service-account.key", credential("service-account.key", "secret")),
    // The signer takes exactly one certificate, so it is kept apart from the bundle.
    "cluster-signing-cert-file": pod.add("issuer.crt", credential("kubernetes-ca.crt", "certificate")),
    "cluster-signing-key-file": pod.add("issuer.key", credential("kubernetes-ca.key", "secret")),

    "allocate-node-cidrs": true,
    "cluster-cidr": network.podCidrs.join(),
    ...Object.fromEntries(
      network.podCidrs.map((range) => [maskFlagOf(network, range), NODE_RANGE_PREFIX[familyOf(range)]]),
    ),
    "service-cluster-ip-range": network.serviceCidrs.join(),
  };
  return pod.service({
    image: artifacts.images.kubeControllerManager,
    command: ["kube-controller-manager", ...toFlags(withUsersFlags(flags, settings.flags, CONTROLLER_MANAGER_FLAGS))],
    cpu: "200m",
    ...controllerHealth(10257),
  });
}
