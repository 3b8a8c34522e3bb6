// How downloads and image pulls leave a host: through which proxy, and trusting which CAs.
import { CONTAINERD_ENVIRONMENT, TRUSTED_CAS } from "../../spec/host-paths";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import type { NodeSpec } from "../../spec/resolve/node";
import { LOOPBACK } from "../certificates";
import { environmentFile } from "../format/systemd";
import { confidential, file, type File } from "../service";

/** In lowercase, the only form that curl reads for `http`. Network plugins inherit containerd's, and dial the API's Service. */
export function proxyVariables({ network }: ClusterSpec, { host }: NodeSpec): Record<string, string> {
  const { http, https = http, noProxy = [] } = host.proxy ?? {};
  if (!https) return {};
  const own = [...LOOPBACK, ...network.podCidrs, ...network.serviceCidrs, ".svc", `.${network.dnsDomain}`];
  const exceptions = noProxy.includes("*") ? "*" : [...new Set([...noProxy, ...own])].join(",");
  return { ...(http && { http_proxy: http }), https_proxy: https, no_proxy: exceptions };
}

/** Go reads the host's own bundle besides these directories. */
export function egressFiles(cluster: ClusterSpec, node: NodeSpec): File[] {
  const cas = node.host.trustedCas?.join("");
  const variables = { ...proxyVariables(cluster, node), ...(cas && { SSL_CERT_DIR: `/etc/ssl/certs:${TRUSTED_CAS}` }) };
  if (Object.keys(variables).length === 0) return [];
  const text = environmentFile(variables);
  const restarts = ["containerd"];
  return [
    file(CONTAINERD_ENVIRONMENT, text.includes("@") ? confidential(text) : text, { restarts }),
    ...(cas ? [file(`${TRUSTED_CAS}/bundle.crt`, cas, { restarts })] : []),
  ];
}
