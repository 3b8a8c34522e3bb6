// Finishes a step of a rotation, once every node has taken it.
import { keyringLines, type KeyringRecords, keyringsIn } from "../../protocol/records";
import type { KeyringRecord } from "../../spec/transitions/keyrings";
import { encryptedIn, resourceAt } from "../encrypted-objects";
import { SYSTEM } from "../kubernetes";
import { type Api, outputOf, Unmet } from "../api";
import { rewriteStale } from "./rewrite";

export const isRotating = (keyring?: KeyringRecord): boolean => Object.keys(keyring?.fingerprints ?? {}).length > 1;

/** Pods that start from now on must find every accepted CA. */
export function awaitPublishedCas(api: Api, bundle: string): Promise<void> {
  return api.until("the CAs to be published", async () => {
    const [published] = await api.list(`configmap/kube-root-ca.crt ${SYSTEM}`);
    if (!published?.data?.["ca.crt"]?.startsWith(bundle.trimEnd())) throw new Unmet("kube-root-ca.crt has others");
  });
}

/** The API server stores an unchanged object anew if its key is not the first. */
async function rewriteEncrypted(api: Api, active: string): Promise<void> {
  const { host } = api;
  const stale = async (): Promise<string[]> =>
    encryptedIn(await outputOf(host.ask(["encrypted"]))).flatMap(({ key, path }) =>
      key !== active && resourceAt(path) ? path : [],
    );
  // So that the newest backup needs no other key.
  if (await rewriteStale(api, stale)) await outputOf(host.ask(["back-up"]));
}

/** The token controller fills in what is missing. Only their names leave the host. */
async function reissueTokenSecrets(api: Api): Promise<void> {
  const listing = await api.kubectl(
    "get secrets --all-namespaces --field-selector=type=kubernetes.io/service-account-token",
    ['--output=jsonpath={range .items[*]}{.metadata.namespace} {.metadata.name}{"\\n"}{end}'],
  );
  for (const [, namespace, name] of listing.matchAll(/^(\S+) (\S+)$/gm))
    await api.kubectl(`patch secret/${name} --namespace=${namespace} --patch={"data":{"token":null}}`);
}

async function followKeys(api: Api, settled: KeyringRecords, wanted: KeyringRecords): Promise<void> {
  const signerOf = ({ "service-account": keyring }: KeyringRecords): string =>
    `${keyring?.active} ${keyring?.fingerprints[keyring.active]}`;
  if (signerOf(settled) !== signerOf(wanted))
    await api.until("token Secrets to be reissued", () => reissueTokenSecrets(api));
  const hasLostCa = (["kubernetes-ca", "front-proxy-ca"] as const).some((name) =>
    Object.keys(settled[name]!.fingerprints).some((key) => !(key in wanted[name]!.fingerprints)),
  );
  // API servers only ever add to this list of the CAs that extensions trust, and write it anew if it is gone.
  const removal = `delete configmap/extension-apiserver-authentication ${SYSTEM} --ignore-not-found --wait=false`;
  if (hasLostCa) await api.until("extensions to forget a CA", () => api.kubectl(removal));
}

export async function finishRotations(api: Api, wanted: KeyringRecords, isEstablished: boolean): Promise<void> {
  if (isRotating(wanted.encryption)) await rewriteEncrypted(api, wanted.encryption!.active);
  const [settled, lines] = [await api.read("settledKeyringsKey"), keyringLines(wanted).join("\n")];
  if (settled === lines) return;
  if (isEstablished) await followKeys(api, keyringsIn(settled, wanted), wanted);
  await api.write("settledKeyringsKey", lines);
}
