import { dnsName, ranges } from "../addresses";
import { FLANNEL_CONFIG, KUBE_PROXY_CONFIG } from "../document-policies";
import { anyDocument, document, enforce, fileText } from "../documents";
import { anyMap, boolean, integer, object, refine, trimmed } from "../parser";
import { podPatch } from "./pod";

// The limits are the API server's.
export const serviceFields = { serviceCidrs: ranges(12, 28), dnsDomain: dnsName };

const flannelFields = object({
  Network: trimmed,
  Backend: anyMap,
  EnableNFTables: boolean,
  EnableIPv4: boolean,
  EnableIPv6: boolean,
});

const corefile = refine(fileText, (value, place) =>
  /^\s*health\b/m.test(value) && /^\s*ready\b/m.test(value)
    ? value.replaceAll("\r\n", "\n")
    : place.refuse("must be the text of a whole Corefile, with the health and ready plugins that its probes need"),
);

export const networkSchema = object({
  ...serviceFields,
  // The controller-manager hands out at most 2^16 node ranges.
  podCidrs: ranges(8, 24),
  kubeProxy: object({
    enabled: boolean,
    config: document(KUBE_PROXY_CONFIG),
    podPatch: podPatch("kube-proxy", "use network.kubeProxy.config"),
  }),
  flannel: object({
    enabled: boolean,
    config: enforce(refine(anyDocument(), flannelFields), FLANNEL_CONFIG),
    podPatch: podPatch("kube-flannel"),
  }),
  coreDns: object({ enabled: boolean, config: corefile, replicas: integer(1, 1000), podPatch: podPatch("coredns") }),
});
