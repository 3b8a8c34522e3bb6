// Programs that users run beside a cluster, for the scenarios that need them.
import { copyFile, mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../shell";
import { cached, sha256 } from "./cache";
import { condaPrefix } from "./conda";
import { containerBase } from "./debian";
import { goBinaries } from "./go";
import { registryContent } from "./oci";
import { debianPackages } from "./packages";
import { BUILT, CNI_MODULE, policyAgent } from "./programs";

/** Only virtual machines can run it. */
export async function policyImage(): Promise<string> {
  const files = { "bin/netpol": join(await policyAgent(BUILT.networkPolicies), "netpol") };
  const table = { [`networking/kube-network-policies:v${BUILT.networkPolicies}`]: { files } };
  return registryContent("policy-image", await containerBase(), table);
}

export async function prometheusImage(): Promise<string> {
  const files = { "bin/prometheus": join(await condaPrefix("prometheus", ["prometheus=2.34.0"]), "bin/prometheus") };
  const table = { "prometheus/prometheus:v2.34.0": { files, entrypoint: ["/bin/prometheus"] } };
  return registryContent("prometheus-image", await containerBase(), table);
}

/** conda-forge's package lacks it. */
export async function promtool(): Promise<string> {
  const packages = await debianPackages(["prometheus"]);
  const unpack = (root: string): Promise<string> =>
    run(["sh", "-c", 'dpkg --extract "$0"/prometheus_*.deb "$1"', packages, root]);
  return join(await cached("promtool", packages, unpack), "usr/bin/promtool");
}

/** Those that the examples name, under their paths. */
export async function exampleImages(): Promise<string> {
  const [name, version] = ["local-path-provisioner", "v0.0.37"];
  const module = `github.com/rancher/${name}`;
  const built = await goBinaries(name, { requires: [`${module}@${version}`], binaries: { [name]: module } });
  return registryContent("example-images", await containerBase(), {
    [`rancher/${name}:${version}`]: { files: { [`usr/bin/${name}`]: join(built, name) } },
    "library/busybox:1.37": {},
  });
}

/** A second real pod network. */
export async function ptpPlugin(): Promise<string> {
  const binaries = { ptp: `${CNI_MODULE}/plugins/main/ptp` };
  return join(await goBinaries("ptp", { requires: [`${CNI_MODULE}@v${BUILT.cniPlugins}`], binaries }), "ptp");
}

/** For the mirror, which then has `tools/kms-plugin`. */
export async function kmsPlugin(): Promise<{ directory: string; digest: string }> {
  const built = await goBinaries("kms-plugin", {
    requires: ["k8s.io/kms@v0.34.3"],
    binaries: { "kms-plugin": "." },
    main: await readFile(join(__dirname, "kms-plugin.go"), "utf8"),
  });
  const program = join(built, "kms-plugin");
  const directory = await cached("kms-release", built, async (root) => {
    await mkdir(join(root, "tools"));
    await copyFile(program, join(root, "tools/kms-plugin"));
  });
  return { directory, digest: sha256(await readFile(program)) };
}
