// One control plane's manifests, as arguments that keep its behaviour.
import { basename } from "node:path/posix";
import { parse } from "yaml";
import type { AskedHost } from "../../driver/host-session";
import {
  type FlagLists,
  flagsOf,
  hostPathOf,
  type Installation,
  isInMount,
  type PodSpec,
  readFiles,
} from "../../driver/kubeadm/installation";
import { type PodName, usersFilesOf } from "../../spec/host-paths";
import { type Document, valueAt } from "../../spec/parse/documents";
import { merge } from "../../spec/resolve/merge";
import { otherFlags, Stored, unlessEmpty } from "./draft";
import { podPatchOf } from "./pod-patch";
import * as stock from "./stock-flags";

const TRUST_STORES = ["ca-certs", "etc-ca-certificates", "etc-pki", "etc-pki-ca-trust", "etc-pki-tls-certs"].concat([
  "usr-share-ca-certificates",
  "usr-local-share-ca-certificates",
]);

const CPU = { "kube-apiserver": "250m", "kube-controller-manager": "200m", "kube-scheduler": "100m" };

/** Turns one manifest into a component's arguments. Whatever `take` has not taken stays a flag. */
class Manifest {
  readonly flags: FlagLists;
  /** Paths in the pod that ours has no more use for. */
  private readonly consumed: string[] = [];

  constructor(
    private readonly host: AskedHost,
    private readonly name: keyof typeof CPU & PodName,
    private readonly pod: PodSpec,
  ) {
    this.flags = flagsOf(pod);
  }

  take(flag: string): string | undefined {
    const value = this.flags[flag]?.at(-1);
    delete this.flags[flag];
    return value;
  }

  /** Notes that the pod needs no mount for it. */
  forget(path?: string): void {
    if (path) this.consumed.push(path);
  }

  async read(path?: string): Promise<string | undefined> {
    if (!path) return undefined;
    const source = hostPathOf(this.pod, path);
    const text = source && (await readFiles(this.host, [source]))[source];
    if (text === undefined)
      throw new Error(
        `${this.name} on ${this.host.target.node} names ${path}, which it cannot read. Correct its manifest.`,
      );
    this.forget(path);
    return text;
  }

  async document(flag: string): Promise<Document | undefined> {
    const text = await this.read(this.take(flag));
    if (text === undefined) return undefined;
    const { apiVersion, kind, ...fields } = parse(text, { logLevel: "silent" }) ?? {};
    return fields;
  }

  /** Our pods run as users of their own, so a file that a flag names moves into `files`. */
  async rest(usual: Record<string, string | true>, needsTrustStores = false): Promise<Document> {
    const [flags, files] = [otherFlags(this.flags, usual), {} as Record<string, Stored>];
    for (const [flag, path] of Object.entries(flags)) {
      if (!/-(file|config)$/.test(flag) || flag in usual || typeof path !== "string" || !path) continue;
      const text = (await this.read(path))!;
      files[basename(path)] = new Stored(text);
      flags[flag] = `${usersFilesOf(this.name)}/${basename(path)}`;
      // It may name other files beside it.
      if (/^\s*[\w-]+:\s*"?\//m.test(text)) this.consumed.pop();
    }
    const unneeded = (this.pod.containers[0]!.volumeMounts ?? []).filter(({ mountPath }) =>
      this.consumed.some((path) => isInMount(path, mountPath)),
    );
    const volumes = [
      "k8s-certs",
      "kubeconfig",
      "flexvolume-dir",
      ...(needsTrustStores ? [] : TRUST_STORES),
      ...unneeded.map(({ name }) => name),
    ];
    const podPatch = podPatchOf(this.pod, { volumes, resources: { requests: { cpu: CPU[this.name] } } });
    return { flags: unlessEmpty(flags), files: unlessEmpty(files), podPatch };
  }
}

/** What the `--oidc-` flags say, as an entry of an AuthenticationConfiguration. */
async function oidcOf(manifest: Manifest): Promise<Document[] | undefined> {
  const take = (name: string): string | undefined => manifest.take(`oidc-${name}`);
  const url = take("issuer-url");
  if (!url) return undefined;
  const [claim = "sub", prefix, groups, groupsPrefix = ""] = [
    "username-claim",
    "username-prefix",
    "groups-claim",
    "groups-prefix",
  ].map(take);
  const required = manifest.flags["oidc-required-claim"]?.flatMap((pairs) => pairs.split(","));
  take("required-claim");
  take("signing-algs");
  const issuer = { url, audiences: [take("client-id")], certificateAuthority: await manifest.read(take("ca-file")) };
  const username = { claim, prefix: prefix === "-" ? "" : prefix || (claim === "email" ? "" : `${url}#`) };
  return [
    {
      issuer,
      claimMappings: { username, groups: groups && { claim: groups, prefix: groupsPrefix } },
      claimValidationRules: required?.map((pair) => ({
        claim: pair.split("=")[0],
        requiredValue: pair.replace(/^[^=]*=/, ""),
      })),
    },
  ];
}

/** With no configuration, Pod Security allows everything. */
async function admissionOf(manifest: Manifest): Promise<Document[]> {
  const given = ((await manifest.document("admission-control-config-file"))?.plugins ?? []) as Document[];
  const plugins: Document[] = [];
  for (const { name, path, configuration } of given)
    plugins.push({
      name,
      configuration:
        configuration ?? parse((await manifest.read(path as string)) ?? "", { logLevel: "silent" }) ?? undefined,
    });
  const own = plugins.find(({ name }) => name === "PodSecurity");
  const level = valueAt(own, "configuration", "defaults", "enforce") ? {} : { defaults: { enforce: "privileged" } };
  return [
    ...plugins.filter((plugin) => plugin !== own),
    merge<Document>({ name: "PodSecurity" }, own, { configuration: level }),
  ];
}

async function apiServerOf(manifest: Manifest, dnsDomain: string): Promise<Document> {
  const { flags } = manifest;
  const issuers = flags["service-account-issuer"] ?? [];
  const given = await manifest.document("authentication-config");
  const isAnonymous = manifest.take("anonymous-auth") !== "false" && valueAt(given, "anonymous", "enabled") !== false;
  const authentication = {
    ...given,
    jwt: given?.jwt ?? (await oidcOf(manifest)),
    anonymous: isAnonymous ? (given?.anonymous ?? { enabled: true }) : undefined,
  };
  const policy = await manifest.read(manifest.take("audit-policy-file"));
  manifest.forget(manifest.take("encryption-provider-config"));
  manifest.forget(flags["audit-log-path"]?.[0]);
  flags["service-account-extend-token-expiration"] ??= ["true"];
  // Ours would delete old logs.
  if (flags["audit-log-path"]) for (const limit of ["maxage", "maxbackup"]) flags[`audit-log-${limit}`] ??= ["0"];
  const isLogged = policy && (flags["audit-log-path"] ?? flags["audit-webhook-config-file"]);
  const own = {
    admission: await admissionOf(manifest),
    authentication,
    authorization: await manifest.document("authorization-config"),
    auditPolicy: isLogged ? policy : { rules: [{ level: "None" }] },
    serviceAccountIssuers: issuers.join() === `https://kubernetes.default.svc.${dnsDomain}` ? undefined : issuers,
  };
  const callsOut = Boolean(authentication.jwt) || Object.keys(flags).some((flag) => flag.includes("webhook"));
  return { ...own, ...(await manifest.rest(stock.API_SERVER, callsOut)) };
}

export async function controlPlaneOf(host: AskedHost, { pods }: Installation, dnsDomain: string): Promise<Document> {
  const [api, controllers, scheduler] = (Object.keys(CPU) as (keyof typeof CPU)[]).map((name) => {
    if (!pods[name]) throw new Error(`${host.target.node} has no manifest of ${name}. Put it back.`);
    return new Manifest(host, name, pods[name]);
  }) as [Manifest, Manifest, Manifest];
  controllers.flags["allocate-node-cidrs"] ??= ["false"];
  const config = await scheduler.document("config");
  if (config) config.clientConnection = { ...(config.clientConnection as object), kubeconfig: undefined };
  return {
    apiServer: await apiServerOf(api, dnsDomain),
    controllerManager: await controllers.rest(stock.CONTROLLER_MANAGER),
    scheduler: { config, ...(await scheduler.rest(stock.SCHEDULER)) },
    etcd: { flags: unlessEmpty(otherFlags(flagsOf(pods.etcd), stock.ETCD)) },
  };
}
