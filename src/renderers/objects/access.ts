import type { types } from "@pulumi/kubernetes";
import { ADMIN_GROUP, KUBELET_CLIENT_USER } from "../certificates";
import { binding, group, type KubernetesObject, systemObject, user } from "./object";

export const BOOTSTRAPPERS = "system:bootstrappers:kubestrap";
const CSR_ROLE = "system:certificates.k8s.io:certificatesigningrequests";

/** The most that an unused token lives. A used one is deleted in the same run. */
export const TOKEN_HOURS = 24;

export function accessRules(): KubernetesObject[] {
  return [
    binding("cluster-admins", "cluster-admin", group(ADMIN_GROUP)),
    binding("kubelet-api", "system:kubelet-api-admin", user(KUBELET_CLIENT_USER)),
    binding("kubelet-bootstrap", "system:node-bootstrapper", group(BOOTSTRAPPERS)),
    binding("kubelet-first-certificate", `${CSR_ROLE}:nodeclient`, group(BOOTSTRAPPERS)),
    binding("kubelet-certificate-renewal", `${CSR_ROLE}:selfnodeclient`, group("system:nodes")),
  ];
}

export function bootstrapToken(
  node: string,
  token: string,
  expiration: string,
  groups: string[] = [],
): KubernetesObject {
  const [id = "", secret = ""] = token.split(".");
  return systemObject<types.input.core.v1.Secret>(`bootstrap-token-${id}`, {
    apiVersion: "v1",
    kind: "Secret",
    type: "bootstrap.kubernetes.io/token",
    stringData: {
      description: `Lets ${node} join`,
      "token-id": id,
      "token-secret": secret,
      expiration,
      "usage-bootstrap-authentication": "true",
      "auth-extra-groups": [BOOTSTRAPPERS, ...groups].join(),
    },
  });
}
