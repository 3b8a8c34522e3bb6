import type { Input } from "@pulumi/pulumi";
import type * as upstream from "./upstream-types";
import type { DocumentInput, FlagsInput, PodPatchInput, TextsInput } from "./inputs";
import type { KeyringArgs } from "./pki";

/** By default each is empty. A change restarts this component, on one control plane at a time, and no other. */
export interface ComponentArgs {
  /** By name. A list repeats a flag. A secret is refused. */
  flags?: FlagsInput;
  /** Environment variables. They show in the mirror pod, so a secret is refused. */
  env?: TextsInput;
  /** Texts by file name, for flags to name as `/etc/kubernetes/<component>/files/<name>`. */
  files?: TextsInput;
  /** A part of a Pod, merged over ours as by `kubectl patch --type strategic`. */
  podPatch?: PodPatchInput;
}

export interface ApiServerArgs extends ComponentArgs {
  /** Further names and addresses for its certificate. Default: none. A change restarts nothing. */
  extraSans?: Input<Input<string>[]>;
  /** Plugins to turn on, or a whole AdmissionConfiguration. Default: Pod Security at baseline. A change restarts it. */
  admission?: DocumentInput<DocumentInput<AdmissionPluginArgs>[] | { plugins: AdmissionPluginArgs[] }>;
  /** Takes the place of ours, which logs every request's metadata. A change restarts it. */
  auditPolicy?: DocumentInput<upstream.AuditPolicy>;
  /** For OIDC, among others. Default: anonymous requests get only the health endpoints. A change restarts it. */
  authentication?: DocumentInput<upstream.AuthenticationConfiguration>;
  /** Node and RBAC come first, unless they are listed. Default: those two alone. A change restarts it. */
  authorization?: DocumentInput<upstream.AuthorizationConfiguration>;
  /** The first issues tokens. All are accepted, and so is the default: the API's Service name. A change restarts it. */
  serviceAccountIssuers?: Input<Input<string>[]>;
}

export interface AdmissionPluginArgs {
  name: Input<string>;
  /** The plugin's own document. PodSecurity's is merged over ours, and kube-system stays exempt. */
  configuration?: DocumentInput<
    | upstream.PodSecurityConfiguration
    | upstream.EventRateLimitConfiguration
    | upstream.ResourceQuotaConfiguration
    | Record<string, unknown>
  >;
}

export interface SchedulerArgs extends ComponentArgs {
  /** Default: upstream's, without profiling. A change restarts the schedulers. */
  config?: DocumentInput<upstream.KubeSchedulerConfiguration>;
}

export interface EtcdArgs {
  /** Default: none. A change restarts the members, one at a time. */
  flags?: FlagsInput;
  /** Default: a snapshot every six hours, kept on each control plane. */
  backup?: Input<EtcdBackupArgs>;
  /** Default: none. With it, `etcd` cannot be an Output as a whole. */
  restore?: EtcdRestoreArgs;
}

/** Stops every control plane, sets its data aside, and starts the cluster again on other data. */
export interface EtcdRestoreArgs {
  /** Any name, as a plain value. The restore runs once for each. */
  id: string;
  /** The control plane that starts first, as a plain value. */
  node: string;
  /** A snapshot's path on that node or its URL, or a folder of data that was set aside. Default: that node's own data. */
  snapshot?: Input<string>;
  /** Restores even if the cluster has a quorum. Default: false. */
  force?: Input<boolean>;
}

/** Each control plane saves snapshots of its own member. A change restarts nothing. */
export interface EtcdBackupArgs {
  /** Default: true. Turning it off deletes no snapshot. */
  enabled?: Input<boolean>;
  /** A systemd calendar event, such as `hourly` or `02:30`, in the host's time zone. Default: every six hours. */
  schedule?: Input<string>;
  /** How many of its snapshots each control plane keeps. Default: 8. */
  keep?: Input<number>;
  /** Default: `/var/lib/kubestrap/backups`. Control planes may share one. */
  directory?: Input<string>;
  /** The text of a script, which runs as root with each verified snapshot's path as its argument. Default: none. */
  uploadScript?: Input<string>;
  /** Environment variables for that script. Previews never show them. Default: none. */
  env?: TextsInput;
}

export interface EncryptionArgs {
  /** Each step restarts the API servers, and activating a key rewrites what others encrypted. With it, `encryption` cannot be an Output as a whole. */
  keyring?: KeyringArgs;
  /**
   * What to encrypt in etcd besides Secrets, such as `configmaps`, `deployments.apps` or `*.*`. A change restarts the
   * API servers, and holds for each object from its next write. Whatever was encrypted stays readable.
   */
  resources?: Input<Input<string>[]>;
}
