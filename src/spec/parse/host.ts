import { Swap } from "../../args";
import { digests, url } from "./artifacts";
import {
  keyedMap,
  line,
  list,
  map,
  matching,
  object,
  oneOf,
  type Parsed,
  type Parser,
  parser,
  refine,
  required,
} from "./combinators";
import { fileText, OURS } from "./documents";
import { filePath, PODS, UNITS } from "./file-path";
import { maintenanceSchema } from "./maintenance";
import { resourceName } from "./metadata";
import { certificates } from "./pem";
import { staticPod } from "./pod";
import { absolutePath, fileName } from "./process";
import { proxySchema } from "./proxy";

export const SYSCTLS: Record<string, string> = {
  "net.bridge.bridge-nf-call-iptables": "1",
  "net.ipv4.ip_forward": "1",
};

const PROGRAMS = [
  "kubelet",
  "kubectl",
  "containerd",
  "containerd-shim-runc-v2",
  "ctr",
  "runc",
  "etcd",
  "etcdctl",
  "etcdutl",
];

// As a number, 644 and 0o644 could not be told from 0o1204 and 420.
const mode: Parser<number> = parser((value, place) =>
  typeof value === "string" && /^(0o?)?[0-7]{3,4}$/.test(value.trim())
    ? parseInt(value.replace("o", ""), 8)
    : place.refuse('must be octal digits in quotes, such as "0644"'),
);

export const fileFields = {
  content: required(fileText, "give the file's text"),
  mode,
  owner: matching(/^([a-z_][\w.-]{0,31}|0|[1-9]\d{0,8})$/i, "a user's name or id"),
};

const file = object({ ...fileFields, restarts: list(oneOf([...UNITS, ...PODS])) });

export const tool = object({
  url: required(url, "give the file's URL"),
  sha256: refine(required(digests, "give the file's digest for amd64, arm64 or both"), (given, place) =>
    Object.keys(given).length > 0 || !place.isSettled() ? given : place.refuse("is empty; give amd64, arm64 or both"),
  ),
  member: matching(/^(\.\/)?\w[\w.+-]*(\/\w[\w.+-]*)*$/, "a path within the archive, such as bin/crictl"),
  version: matching(/^[\w.+-]+$/, "a version, such as 1.8.0"),
});

function without(names: string[], base: Parser<string>, remedy: string): Parser<string> {
  return refine(base, (name, place) =>
    names.includes(name) ? place.refuse(`is one of kubestrap's own; ${remedy}`) : name,
  );
}

const sysctlName = matching(
  /^[a-z]\w*(\.[\w-]+(\/[\w-]+)*)+$/,
  "a kernel parameter with dots, such as vm.max_map_count",
);

function sysctlValue(name = ""): Parser<string> {
  return refine(line, (typed, place) => {
    const value = typed
      .trim()
      .replace(/^true$/, "1")
      .replace(/^false$/, "0");
    if (value.endsWith("\\"))
      return place.refuse("ends in a backslash, which would join it to the next line; remove that");
    // The kernel has two names for it.
    const ours = SYSCTLS[name.replace("conf.all.forwarding", "ip_forward")];
    return ours && ours !== value ? place.refuse(`is set by kubestrap, to ${ours}; ${OURS}`) : value;
  });
}

export const hostSchema = object({
  binDir: absolutePath,
  binaries: map(without(PROGRAMS, fileName, "use artifacts.binaries"), tool),
  files: map(filePath, file),
  staticPods: map(without(PODS, resourceName, "use another name"), staticPod),
  sysctls: keyedMap(sysctlName, sysctlValue),
  kernelModules: list(matching(/^\w[\w-]*$/, "a module's name alone, such as nf_conntrack")),
  trustedCas: list(certificates),
  proxy: proxySchema,
  swap: oneOf(Object.values(Swap)),
  maintenance: maintenanceSchema,
});

export type HostSpec = Parsed<typeof hostSchema>;
