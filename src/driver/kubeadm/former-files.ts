// kubeadm's files as the old side of a diff: in the form and at the paths of ours, and with no credential.
import { parse } from "yaml";
import type { Login } from "../../protocol/connection";
import { sortedEntries, toYaml } from "../../renderers/format/serialize";
import { wordsFile } from "../../renderers/format/systemd";
import { ETCD_FILES, KUBELET_CONFIG, KUBELET_FILES } from "../../spec/host-paths";
import { PENDING } from "../../spec/parse/combinators";
import { withoutCredentials } from "../../spec/secrets/credentials";
import { Dialer, WHILE_BUSY } from "../dialer";
import { withHost } from "../host-session";
import { atOnce, MOST_AT_ONCE } from "../lanes";
import {
  COMPONENTS,
  type FlagLists,
  flagsOf,
  type Installation,
  manifestOf,
  readInstallation,
  strangerAt,
} from "./installation";

type Texts = Record<string, string>;

const DEADLINE_SECONDS = 30;

const hidden = <T>(value: T): T =>
  JSON.parse(JSON.stringify(withoutCredentials(value), (_, part) => (part === PENDING ? "(secret)" : part)));

function flagsFile(flags: FlagLists): string {
  const words = sortedEntries(flags).flatMap(([name, values]) => values.map((value) => `--${name}=${value}`));
  return wordsFile("FLAGS", hidden(words));
}

export function comparableFiles({ texts, pods, kubeletFlags = {} }: Installation): Texts {
  const manifests = COMPONENTS.filter((name) => name !== "etcd" && pods[name]).map(manifestOf);
  const documents = [KUBELET_CONFIG, ...manifests].map((path) => [
    path,
    toYaml(hidden(parse(texts[path] ?? "{}", { uniqueKeys: false }))),
  ]);
  return {
    ...Object.fromEntries(documents),
    [`${KUBELET_FILES}/flags.env`]: flagsFile(kubeletFlags),
    ...(pods.etcd && { [`${ETCD_FILES}/flags.env`]: flagsFile(flagsOf(pods.etcd)) }),
  };
}

/** By node. It leaves out those that have been adopted. */
export async function readFormerFiles(logins: [node: string, Login][]): Promise<Map<string, Texts | Error>> {
  const [dialer, found] = [new Dialer(WHILE_BUSY, DEADLINE_SECONDS), new Map<string, Texts | Error>()];
  await atOnce(logins, MOST_AT_ONCE, ([node, login]) =>
    withHost(strangerAt(node, login), dialer, readInstallation).then(
      (host) => host.isTaken || found.set(node, comparableFiles(host)),
      (error: Error) => found.set(node, error),
    ),
  );
  await dialer.close();
  return found;
}
