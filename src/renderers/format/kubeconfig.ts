import { LOCAL_API } from "../../spec/host-paths";
import { toYaml } from "./serialize";

export function kubeconfig(name: string, cluster: object, user: object, userName = name): string {
  return toYaml({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name: userName, user }],
    contexts: [{ name, context: { cluster: name, user: userName } }],
    "current-context": name,
  });
}

/** Names files and embeds none, so that a renewed certificate is picked up with no restart. */
export function localKubeconfig(caPath: string, user: object): string {
  return kubeconfig("local", { server: LOCAL_API, "certificate-authority": caPath }, user);
}

export function clientPair(base: string): object {
  return { "client-certificate": `${base}.crt`, "client-key": `${base}.key` };
}

/** For a client outside the cluster. */
export function embeddedKubeconfig(
  { name, server, trusted }: { name: string; server: string; trusted: string },
  user: string,
  { certificate, key }: { certificate: string; key: string },
): string {
  const base64 = (text: string): string => Buffer.from(text).toString("base64");
  return kubeconfig(
    name,
    { server, "certificate-authority-data": base64(trusted) },
    { "client-certificate-data": base64(certificate), "client-key-data": base64(key) },
    `${name}-${user}`,
  );
}
