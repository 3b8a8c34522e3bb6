import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { POOL_ACCESS } from "../fixtures";

const SIGNATURE = "4dabf18193072939515e22adb298388d";

export const withoutSecrets = (value) => JSON.stringify(value, (_, entry) => (entry?.[SIGNATURE] ? "[secret]" : entry));
export const revealed = (value) => (value?.[SIGNATURE] ? value.value : value);

function outputsFor({ type, name, inputs }) {
  const digest = createHash("sha256")
    .update(JSON.stringify([name, inputs]))
    .digest("hex");
  if (type.endsWith("PrivateKey"))
    return { privateKeyPem: pulumi.secret(`PRIVATE KEY ${digest}`), publicKeyPem: `public ${digest}` };
  if (type.endsWith("StackReference"))
    return { outputs: { poolAccess: pulumi.secret(POOL_ACCESS) }, secretOutputNames: ["poolAccess"] };
  if (type.startsWith("hcloud:")) return { ipv4: "192.0.2.1", ipv4Address: "192.0.2.2" };
  if (type.endsWith("CertRequest")) return { certRequestPem: `request ${digest}` };
  if (type.endsWith("Cert")) return { certPem: `certificate ${digest}`, validityEndTime: "2030-01-01T00:00:00Z" };
  const unclaimed = name.includes("-new/") ? "\nkubestrap-fact:unclaimed=yes" : "";
  return name.endsWith("/stage") ? { stdout: `kubestrap-fact:nonce=${digest}${unclaimed}` } : {};
}

/** Runs a program under Pulumi's mocks, and returns each resource that it registers, by type and name. */
export async function record(program, preview = false) {
  const mocks = {
    newResource: (resource) => ({ id: resource.name, state: { ...resource.inputs, ...outputsFor(resource) } }),
    call: () => ({}),
  };
  await pulumi.runtime.setMocks(mocks, "project", "stack", preview);
  const resources = [];
  // Mocks are not told of dependencies or options, and the monitor is.
  const monitor = pulumi.runtime.getMonitor();
  const register = monitor.registerResource.bind(monitor);
  monitor.registerResource = (request, done) => {
    resources.push({
      type: request.getType(),
      types: [...(request.getParent().split("::")[2]?.split("$") ?? []), request.getType()].filter(
        (type) => type !== "pulumi:pulumi:Stack",
      ),
      name: request.getName(),
      inputs: request.getObject().toJavaScript(),
      after: request.getDependenciesList().map((urn) => urn.split("::").at(-1)),
      parent: request.getParent().split("::").at(-1),
      provider: request.getProvider().split("::").at(-2),
      protect: request.getProtect(),
      ignoreChanges: request.getIgnorechangesList(),
    });
    return register(request, done);
  };
  await program();
  await pulumi.runtime.waitForRPCs();
  const find = (type, name) => resources.find((resource) => resource.type.endsWith(type) && resource.name === name);
  const waitsFor = (later, earlier) =>
    find("Command", later)?.after.some((name) => name === earlier || waitsFor(name, earlier)) ?? false;
  return { resources, find, waitsFor };
}

export const valueOf = (output) => new Promise((resolve) => output.apply(resolve));
