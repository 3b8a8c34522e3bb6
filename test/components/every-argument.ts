// Gives a value to every argument that the types declare. Where the value can hold one, it has a needle of its own.
import { inferSchema } from "../../lab/schema";
import { CRI_IMAGES, CRI_RUNTIME } from "../../src/spec/upstream/document-policies";
import { certificate, IS_CA } from "../certificates";
import { POOL_ACCESS } from "../fixtures";

const schema = inferSchema();

/** The key to use in each map, by the map's name. */
const KEYS = { nodes: "n-1", pools: "p", keys: "initial", images: "pause", sha256: "amd64", registries: "r.example" };

function keyIn(path) {
  if (path.at(-1) === "files" && !/^(apiServer|controllerManager|scheduler)$/.test(path[0])) return "/etc/own";
  if (path.at(-1) === "binaries" && path[0] === "artifacts") return "runc";
  return KEYS[path.at(-1)] ?? (path.at(-1) === "sysctls" ? "vm.own" : "own");
}

/** Each argument, and each part of one, down to the single values, which have a `type`. */
function walk(spec, path) {
  const declared = schema.types[spec.$ref?.replace("#/types/", "")];
  const here = { path, isPlain: Boolean(spec.plain) };
  const within = (entries) => [here, ...entries.flatMap(([key, each]) => walk(each, [...path, key]))];
  if (declared?.properties) return within(Object.entries(declared.properties));
  if (spec.items) return within([[0, spec.items]]);
  if (spec.additionalProperties) return within([[keyIn(path), spec.additionalProperties]]);
  return [{ ...here, type: declared?.enum ? "enum" : (spec.type ?? "any"), first: declared?.enum?.[0].value }];
}

export const COMPONENTS = Object.keys(schema.resources).map((token) => token.split(":").at(-1));

export function argumentsOf(component) {
  const { inputProperties } = schema.resources[`kubestrap:index:${component}`];
  return Object.entries(inputProperties).flatMap(([name, spec]) => walk(spec, [name]));
}

const root = certificate("/CN=Root", { extension: IS_CA });
const ca = certificate("/CN=Own", { issuer: root, extension: IS_CA });
const lineOf = (pem) => pem.split("\n")[2];

const HOLDS = Symbol("needle");

/** For a value whose form has no room for the usual needle. */
const holding = (value, needle = value) => ({ [HOLDS]: needle, value });

/** For a field that its type has, and that is refused in this place whatever it holds. */
const NEVER_VALID = Symbol("never valid");

const pod = (next, container) => ({ spec: { containers: [{ ...container, env: [{ name: "OWN", value: next() }] }] } });
const patch = (name) => (next) => ({ metadata: { annotations: { own: next() } }, ...pod(next, { name }) });
const url = (next) => `https://files.example/${next()}`;

/** By the end of an argument's path, and for a flag with its name. Any other text is a bare needle, a number 7, and a switch on. */
const SAMPLES = [
  [/kubeletBinary version$/, () => NEVER_VALID],
  [/(serviceAccount|keyring) keys initial (certificate|chain)$/, () => NEVER_VALID],
  // It would take the place of `key`, and can be no secret.
  [/ kmsSocket$/, () => NEVER_VALID],
  [/^cluster$/, () => holding(POOL_ACCESS, "PRIVATE KEY of the CA")],
  [/kubernetesVersion$/, () => holding("1.34.77")],
  [/^nodes n-1 role$/, () => "control-plane"],
  [/^nodes n-1 pool$/, () => "p"],
  [/^name$/, () => "own"],
  [/ active$/, () => "initial"],
  [/^etcd restore id$/, () => "own"],
  [/^etcd restore node$/, () => "n-1"],
  [/^retainHosts$/, () => false],
  [/^adoption$/, () => "commit"],
  [/^nodes n-1 address$/, () => holding("10.0.0.77")],
  [/secondaryAddress$/, () => holding("fd00::77")],
  [/^virtualIp address$/, () => holding("10.0.0.78")],
  [/^addressRanges 0$/, () => holding("10.77.0.0/16")],
  [/podCidrs 0$/, () => holding("10.78.0.0/16")],
  [/serviceCidrs 0$/, () => holding("10.79.0.0/16")],
  [
    /privateKey$/,
    (next) =>
      `-----BEGIN OPENSSH PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n${next()}\n-----END OPENSSH PRIVATE KEY-----\n`,
  ],
  [/hostKey$/, (next) => `ssh-ed25519 AAAA${next()}`],
  [/keyring keys initial key$/, (next) => `${next().padEnd(42, "a")}A=`],
  [/keys initial key$/, () => holding(ca.key, lineOf(ca.key))],
  [/keys initial certificate$/, () => holding(ca.cert, lineOf(ca.cert))],
  [/ chain$|trustedCas 0$| ca$/, () => holding(root.cert, lineOf(root.cert))],
  [/^network mtu$/, () => 1377],
  [/^pki validityDays$/, () => 77],
  [/timeoutSeconds$|TimeoutSeconds$/, () => 77],
  [/maxUnavailable$/, () => "77%"],
  [/^skipChecks 0$/, () => "clock"],
  [/readyWorkloads 0$/, (next) => `Deployment/shop/${next()}`],
  [/^deleteWithData 0$/, (next) => `Namespace/${next()}`],
  [/(binDir|source|destination|directory)$/, (next) => `/srv/${next()}`],
  [/ mode$/, () => "0600"],
  [/ restarts 0$/, () => "kubelet"],
  [/( url|mirror|mirrors 0|snapshot)$/, url],
  [/proxy https?$/, (next) => `http://ops:${next()}@proxy.example:3128`],
  [/sha256 amd64$/, () => holding("77".repeat(32))],
  [/runc version$/, () => holding("1.4.77")],
  [/imageRegistry$/, (next) => `r.example/${next()}`],
  [/(images pause|kubelet image)$/, (next) => `r.example/${next()}:1`],
  [/defaultRuntime$/, () => "own"],
  [/^unit$/, (next) => `[Service]\nExecStart=/bin/own ${next()}\n`],
  [/^manifests own$/, (next) => `{ apiVersion: v1, kind: ConfigMap, metadata: { name: own }, data: { a: ${next()} } }`],
  [/coreDns config$/, (next) => `.:53 {\n  health\n  ready\n  kubernetes\n  # ${next()}\n}\n`],
  [/sysctls vm.own$/, (next) => next()],
  [/staticPods own$/, (next) => pod(next, { name: "own", image: "own" })],
  [/runtimes own$/, (next) => ({ options: { BinaryName: next() } })],
  [
    /kubelet config$/,
    (next) => ({
      staticPodURL: url(next),
      staticPodURLHeader: { Own: [next()] },
      kubeletCgroups: `/${next()}`,
      tracing: { endpoint: `${next()}:4317` },
    }),
  ],
  [
    /containerd config$/,
    (next) => ({
      plugins: {
        [CRI_IMAGES]: { registry: { headers: { Own: [next()] } } },
        [CRI_RUNTIME]: { cdi_spec_dirs: [next()] },
      },
    }),
  ],
  [/^apiServer admission$/, (next) => [{ name: "PodNodeSelector", configuration: { own: next() } }]],
  [/^apiServer auditPolicy$/, (next) => ({ rules: [{ level: "None", users: [next()] }] })],
  [/^apiServer authentication$/, (next) => ({ anonymous: { conditions: [{ path: `/${next()}` }] } })],
  [/^apiServer authorization$/, (next) => ({ authorizers: [{ type: "RBAC", name: next() }] })],
  [/^scheduler config$/, (next) => ({ extenders: [{ urlPrefix: url(next) }] })],
  [/kubeProxy config$/, (next) => ({ ipvs: { scheduler: next() } })],
  [/flannel config$/, (next) => ({ Backend: { Type: "wireguard", Own: next() } })],
  [/^apiServer podPatch$/, patch("kube-apiserver")],
  [/^controllerManager podPatch$/, patch("kube-controller-manager")],
  [/^scheduler podPatch$/, patch("kube-scheduler")],
  [/kubeProxy podPatch$/, patch("kube-proxy")],
  [/flannel podPatch$/, patch("kube-flannel")],
  [/coreDns podPatch$/, patch("coredns")],
  [/policies podPatch$/, patch("kubestrap-network-policies")],
  [/^metricsServer podPatch$/, patch("kubestrap-metrics-server")],
  [/^etcd flags own$/, (next) => next(), "cors"],
  [/ flags own$/, (next) => next(), "tls-min-version"],
];

// In base64 its last three letters are not looked for, and the number must be.
const NEEDLE = /needle\d+xxxx/;
let count = 0;
const next = () => `needle${++count}xxxx`;

function partsOf(value, path) {
  if (typeof value !== "object") return [{ path, value, needle: NEEDLE.exec(value)?.[0] }];
  return Object.entries(value).flatMap(([key, entry]) => partsOf(entry, [...path, Array.isArray(value) ? +key : key]));
}

/** The single values to set for an argument. In a document, those without a needle are only there to make it valid. */
export function samplesFor({ path: declared, type, first, isPlain }) {
  const [, make, key = declared.at(-1)] = SAMPLES.find(([pattern]) => pattern.test(declared.join(" "))) ?? [];
  const path = [...declared.slice(0, -1), key];
  if (!make && type === "any") throw new Error(`${path.join(".")} has no sample; add one to every-argument.ts`);
  const value = make ? make(next) : { string: next(), number: 7, boolean: true, enum: first }[type];
  if (value === NEVER_VALID) return [];
  if (value[HOLDS]) return [{ path, value: value.value, needle: value[HOLDS], canBeSecret: !isPlain }];
  const isSingle = typeof value !== "object";
  return partsOf(value, path).map((part) => ({ ...part, canBeSecret: !isPlain && (isSingle || Boolean(part.needle)) }));
}

export function changed(value, [key, ...rest], change) {
  if (key === undefined) return change(value);
  const copy = Object.assign(typeof key === "number" ? [] : {}, value);
  return Object.assign(copy, { [key]: changed(value?.[key], rest, change) });
}

export const withSamples = (base, samples) =>
  samples.reduce((all, { path, value }) => changed(all, path, () => value), base);

/** `takes` chooses among them, by their paths with spaces between. */
export function everyArgument(component, takes) {
  const declared = argumentsOf(component).filter(({ path, type }) => type && takes(path.join(" ")));
  return withSamples({}, declared.flatMap(samplesFor));
}
