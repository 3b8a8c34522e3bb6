import { toLines } from "../renderers/format/serialize";
import { assign } from "../renderers/format/shell";
import { recordName } from "../renderers/objects/node-pool";
import { NAMESPACE } from "../renderers/objects/object";
import { API_PORT, withPort } from "../spec/addresses";

export interface Boot {
  owner: string;
  addresses: string[];
  ca: string;
  token: string;
}

/** `program` is the text of `host/user-data.sh`. cloud-init runs a script once, as root. */
export function renderUserData({ owner, addresses, ca, token }: Boot, program: string): string {
  const path = `api/v1/namespaces/${NAMESPACE}/secrets/${recordName(owner)}`;
  const urls = addresses.map((address) => `https://${withPort(address, API_PORT)}/${path}`);
  return toLines([
    "#!/bin/bash",
    `# kubestrap ${owner}`,
    assign("urls", urls),
    assign("ca", ca),
    assign("token", token),
    program,
  ]);
}
