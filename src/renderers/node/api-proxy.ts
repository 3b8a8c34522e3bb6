import { API_PORT, withPort } from "../../spec/addresses";
import { LOCAL_API } from "../../spec/host-paths";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { haproxyText } from "../format/serialize";
import { credential, type Service } from "../service";
import { StaticPod } from "../static-pod";

function choiceAmong(caPath: string, servers: string[]): string[] {
  return [
    // An overloaded cluster may fail every check and still serve. These come first, and so have no checks.
    "option allbackups",
    ...servers.map((server) => `server unready_${server} backup`),
    "timeout check 5s",
    "option httpchk GET /readyz",
    // Closing a dead server's connections moves its clients at once, and not at their own timeouts.
    "default-server check inter 2s fastinter 500ms downinter 1s fall 3 rise 1 on-marked-down shutdown-sessions",
    // A client would stay for good on a server that is cut off from etcd.
    "default-server on-marked-up shutdown-backup-sessions",
    // A server that restarts between two checks answers 403 until it has read the roles.
    "default-server observe layer4 error-limit 1 on-error sudden-death",
    `default-server check-ssl verify required verifyhost kubernetes ca-file ${caPath}`,
    ...servers.map((server) => `server ${server}`),
  ];
}

function haproxyConfig(caPath: string, servers: string[]): string {
  const sections = {
    // After a reload, the old process would keep its clients on a server that has left the cluster.
    global: ["log stdout format raw daemon notice", "maxconn 2000", "nbthread 1", "hard-stop-after 10s"],
    "listen kubernetes": [
      `bind 127.0.0.1:${API_PORT}`,
      "mode tcp",
      "log global",
      "balance leastconn",
      "retries 3",
      "option redispatch 1",
      "timeout connect 2s",
      "timeout client 30s",
      "timeout server 30s",
      // Watches and `kubectl exec` may be silent for long.
      "timeout tunnel 4h",
      "timeout client-fin 30s",
      // To drop the clients of the only server when it is slow would just bring them all back at once.
      ...(servers.length > 1 ? choiceAmong(caPath, servers) : [`server ${servers[0]}`]),
    ],
  };
  return haproxyText(sections);
}

/** The value of the reference `api-servers`. */
export function serverList(controlPlanes: { name: string; address: string }[]): string {
  return controlPlanes.map(({ name, address }) => `${name} ${withPort(address, API_PORT)}`).join("\n");
}

/** Gives a worker the API on loopback, from the control planes that are ready, or from any if none is. */
export function apiProxy({ artifacts, minor }: ClusterSpec): Service {
  const pod = new StaticPod("kube-api-proxy", minor);
  // HAProxy trusts no intermediate without its root.
  const ca = pod.add("ca.crt", credential("kubernetes-ca.anchors", "certificate"));
  const config = pod.add("haproxy.cfg", {
    needs: ["api-servers"],
    shownAs: "text",
    render: (servers) => haproxyConfig(ca, servers.split("\n")),
  });
  return pod.service({
    image: artifacts.images.haproxy,
    command: ["haproxy", "-W", "-db", "-f", config],
    cpu: "25m",
    port: API_PORT,
    probe: ["http", "--cacert", ca, `${LOCAL_API}/readyz`],
    reloadSignal: "USR2",
  });
}
