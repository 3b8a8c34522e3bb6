// On each node, HAProxy serves the metrics that components keep on loopback, to whoever may get /metrics from the API.
import { API_PORT } from "../../spec/addresses";
import { METRICS_FILES, METRICS_UID } from "../../spec/host-paths";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { haproxyText } from "../format/serialize";
import { fieldVariable, nodeAgent, POD_CREDENTIALS } from "./node-agent";
import { clusterRole, type KubernetesObject, type ObjectFeeds, serviceAccount } from "./object";

export const METRICS_PROXY = "kubestrap-metrics";

export const METRICS_FEEDS: ObjectFeeds = { "metrics enabled": () => undefined };

const PORT = 10280;

/** The host keeps both up to date. The first is its kubelet's serving pair. */
const [PAIR, OF_HOST] = [`${METRICS_FILES}/tls.pem`, `${METRICS_FILES}/host.prom`];

/** Those that serve TLS ask the API about the token too, and the others never see it. */
const SOURCES = {
  etcd: { port: 2381, isTls: false },
  "kube-controller-manager": { port: 10257, isTls: true },
  "kube-scheduler": { port: 10259, isTls: true },
  "kube-proxy": { port: 10249, isTls: false },
};

const SCRIPT = `local function read(path)
  local file = assert(io.open(path))
  local text = file:read("a")
  file:close()
  return text
end

core.register_action("authorize", { "http-req" }, function(txn)
  local answer = core.httpclient():post({
    -- HAProxy matches no address in a certificate.
    dst = "127.0.0.1:${API_PORT}",
    url = "https://kubernetes:${API_PORT}/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
    headers = { authorization = { txn.sf:req_fhdr("authorization") }, ["content-type"] = { "application/json" } },
    body = '{"spec":{"nonResourceAttributes":{"verb":"get","path":"/metrics"}}}',
  })
  if answer.status == 201 and answer.body:find('"status":%s*{%s*"allowed":%s*true') then
    txn:set_var("txn.verdict", "allowed")
  end
end)

core.register_service("host", "http", function(applet)
  local text = read("${OF_HOST}")
  applet:set_status(200)
  applet:add_header("content-type", "text/plain; version=0.0.4")
  applet:start_response()
  applet:send(text)
end)

local served = read("${PAIR}")
core.register_task(function()
  while true do
    core.sleep(10)
    local pair = read("${PAIR}")
    if pair ~= served then
      CertCache.set({ filename = "${PAIR}", crt = pair })
      served = pair
    end
  end
end)
`;

function haproxyConfig(): string {
  const sources = Object.entries(SOURCES);
  const sections = {
    global: [
      ...["maxconn 100", "nbthread 1", `lua-load /etc/${METRICS_PROXY}/metrics.lua`],
      `httpclient.ssl.ca-file ${POD_CREDENTIALS}/ca.crt`,
    ],
    defaults: [
      "mode http",
      "timeout connect 2s",
      "timeout http-request 5s",
      "timeout client 30s",
      "timeout server 30s",
    ],
    "frontend metrics": [
      `bind "\${NODE_IP}:${PORT}" ssl crt ${PAIR}`,
      `http-request deny deny_status 404 unless METH_GET { path ${["host", ...Object.keys(SOURCES)].map((name) => `/metrics/${name}`).join(" ")} }`,
      "http-request deny deny_status 401 unless { req.hdr(authorization) -m found }",
      "http-request lua.authorize",
      "http-request deny unless { var(txn.verdict) -m str allowed }",
      "http-request use-service lua.host if { path /metrics/host }",
      ...sources.map(([name]) => `use_backend ${name} if { path /metrics/${name} }`),
    ],
    ...Object.fromEntries(
      sources.map(([name, { port, isTls }]) => [
        `backend ${name}`,
        [
          "http-request set-pathq /metrics",
          ...(isTls ? [] : ["http-request del-header authorization"]),
          `server loopback 127.0.0.1:${port}${isTls ? " ssl verify none" : ""}`,
        ],
      ]),
    ),
  };
  return haproxyText(sections);
}

export function metricsProxy(cluster: ClusterSpec): KubernetesObject[] {
  const start = `trap exit TERM; until test -s ${PAIR}; do sleep 1; done; exec haproxy -W -db -f /etc/${METRICS_PROXY}/haproxy.cfg`;
  const proxy = nodeAgent(cluster, {
    name: METRICS_PROXY,
    addon: "metrics",
    files: { "haproxy.cfg": haproxyConfig(), "metrics.lua": SCRIPT },
    hostPaths: { host: { path: METRICS_FILES, type: "DirectoryOrCreate", readOnly: true } },
    container: {
      image: cluster.artifacts.images.haproxy,
      command: ["/bin/sh", "-c", start],
      env: [fieldVariable("NODE_IP", "status.hostIP")],
      securityContext: {
        ...{ runAsUser: METRICS_UID, runAsGroup: METRICS_UID, seccompProfile: { type: "RuntimeDefault" } },
        ...{ allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] }, readOnlyRootFilesystem: true },
      },
    },
  });
  const scraper = clusterRole("kubestrap:metrics-reader", [
    { nonResourceURLs: ["/metrics"], verbs: ["get"] },
    { apiGroups: [""], resources: ["nodes"], verbs: ["list", "watch"] },
  ]);
  return [...serviceAccount(METRICS_PROXY), scraper, ...proxy];
}
