import { dnsName, nodeAddress, ranges } from "../addresses";
import { KUBE_PROXY_CONFIG } from "../upstream/document-policies";
import {
  anyMap,
  boolean,
  integer,
  matching,
  object,
  oneOf,
  type Parsed,
  refine,
  required,
  trimmed,
} from "./combinators";
import { anyDocument, document, fileText } from "./documents";
import { podPatch } from "./pod";

// The limits are the API server's.
export const serviceFields = { serviceCidrs: ranges({ IPv4: [12, 28], IPv6: [108, 124] }), dnsDomain: dnsName };

const BACKENDS = ["vxlan", "host-gw", "wireguard", "ipip", "ipsec", "udp", "alloc", "extension", "tencent-vpc"];

const commonToBackends = object({
  Type: refine(
    refine(trimmed, (type) => type.toLowerCase()),
    oneOf(BACKENDS),
  ),
  Port: integer(0, 65535),
  MTU: integer(576, 9216),
  VNI: integer(1, 2 ** 24 - 1),
});

/** Each has other fields of its own. */
const backend = refine(anyMap, ({ Type, Port, MTU, VNI, ...others }, place) => ({
  ...others,
  ...commonToBackends({ Type, Port, MTU, VNI }, place),
}));

const flannelFields = object({
  Network: trimmed,
  IPv6Network: trimmed,
  Backend: backend,
  EnableNFTables: boolean,
  EnableIPv4: boolean,
  EnableIPv6: boolean,
});

const corefile = refine(fileText, (value, place) =>
  /^[ \t]*health\b/m.test(value) && /^[ \t]*ready\b/m.test(value)
    ? value.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n")
    : place.refuse("must be the text of a whole Corefile, with the health and ready plugins that its probes need"),
);

export const networkSchema = object({
  ...serviceFields,
  // The controller-manager hands out at most 2^16 node ranges.
  podCidrs: ranges({ IPv4: [8, 24], IPv6: [48, 64] }),
  mtu: integer(576, 9216),
  kubeProxy: object({
    enabled: boolean,
    config: document(KUBE_PROXY_CONFIG),
    podPatch: podPatch("kube-proxy", "use network.kubeProxy.config"),
  }),
  flannel: object({
    enabled: boolean,
    config: refine(anyDocument(), flannelFields),
    podPatch: podPatch("kube-flannel"),
  }),
  coreDns: object({ enabled: boolean, config: corefile, replicas: integer(1, 1000), podPatch: podPatch("coredns") }),
  policies: object({ enabled: boolean, podPatch: podPatch("kubestrap-network-policies") }),
});

export const virtualIpSchema = object({
  address: required(nodeAddress, "give a free address on the control planes' network"),
  interfaceName: matching(/^\w[\w.-]{0,14}$/, "an interface's name, such as eth0"),
  routerId: integer(1, 255),
});

export type VirtualIpSpec = Parsed<typeof virtualIpSchema>;
