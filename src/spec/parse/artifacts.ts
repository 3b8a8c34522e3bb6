import { DNS_NAME } from "../addresses";
import { type ArtifactChoices, type BinaryChoice, IMAGE_NAMES } from "../resolve/artifacts";
import { isAtLeast, version } from "../upstream/versions";
import { map, matching, object, oneOf, type Parser, parser, refine, trimmed } from "./combinators";

const REGISTRY = `${DNS_NAME}(:\\d{1,5})?`;
const PATH = "(/[a-z0-9]+([._-]+[a-z0-9]+)*)*";
const TAG_OR_DIGEST = "(:\\w[\\w.-]{0,127}|@sha256:[0-9a-f]{64}){1,2}";

// Without a dot or a port, a runtime takes the first part for a Docker Hub account.
const NAMES_A_REGISTRY = "(?=(localhost|[^/]*[.:][^/]*)(/|$))";

const withoutSlash = refine(trimmed, (value) => value.replace(/(?<!\/)\/+$/, ""));

export const registryHost: Parser<string> = matching(
  new RegExp(`^${REGISTRY}$`),
  "a registry's host or host:port, with no scheme",
);

// A URL reaches curl's command line and Pulumi's output, so it may hold no credentials.
export const url: Parser<string> = matching(
  /^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/,
  "an http or https URL with no credentials or query",
  withoutSlash,
);

const digest = matching(
  /^[0-9a-f]{64}$/,
  "a SHA-256 digest: 64 hexadecimal digits",
  refine(trimmed, (value) => value.toLowerCase().replace(/^sha256:/, "")),
);

export const digests = object({ amd64: digest, arm64: digest });

export const image: Parser<string> = matching(
  new RegExp(`^${NAMES_A_REGISTRY}${REGISTRY}(?=/)${PATH}${TAG_OR_DIGEST}$`),
  "a whole reference, with its registry and tag, such as docker.io/library/haproxy:3.2",
);

function versionFrom(floor: string, ceiling: string): Parser<string> {
  return refine(version(floor), (value, place) =>
    isAtLeast(value, floor) && !isAtLeast(value, ceiling)
      ? value
      : place.refuse(`must be at least ${floor}, and below ${ceiling}`),
  );
}

function binary(versionField: Parser<string>): Parser<BinaryChoice> {
  const fields = object({ version: versionField, url, sha256: digests });
  return refine(fields, (choice, place) => {
    const lacksDigest = choice.url && Object.keys(choice.sha256 ?? {}).length === 0 && place.at("sha256").isSettled();
    return lacksDigest
      ? place.at("sha256").refuse("is needed with url; give the file's digest for amd64, arm64 or both")
      : choice;
  });
}

const followsKubernetes = parser<string>((_, place) => place.refuse("follows kubernetesVersion; remove it"));

export const kubernetesBinary: Parser<BinaryChoice> = binary(followsKubernetes);

export const artifactsSchema: Parser<ArtifactChoices> = object({
  mirror: url,
  imageRegistry: matching(
    new RegExp(`^${NAMES_A_REGISTRY}${REGISTRY}${PATH}$`),
    "host[:port][/path] with no scheme, such as registry.example.com/k8s",
    withoutSlash,
  ),
  images: map(oneOf(IMAGE_NAMES), image),
  binaries: object({
    kubelet: kubernetesBinary,
    kubectl: kubernetesBinary,
    // Each minor has rules of its own for the step to it.
    etcd: binary(versionFrom("3.6.0", "3.8.0")),
    // `bin_dirs` came with 2.1.
    containerd: binary(versionFrom("2.1.0", "3.0.0")),
    runc: binary(versionFrom("1.1.0", "2.0.0")),
    cniPlugins: binary(versionFrom("1.0.0", "2.0.0")),
  }),
});
