// The manifests of two examples, as they are.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REGISTRY } from "../../lab/addresses";
import { CHECKOUT } from "../../lab/paths";
import { eventually } from "../../lab/shell";
import { exampleImages } from "../../lab/toolchain/extras";
import { apply } from "../../lab/workload";
import * as scenario from "./scenario";

const { get, kubectl, lab, step } = scenario;
const NAMES = ["cp-1", "w-1"];
const edit = scenario.editor(NAMES);
const example = (path) => readFileSync(join(CHECKOUT, "examples", path), "utf8");

async function withVolume(name, script) {
  const spec = { nodeName: undefined, volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] };
  return scenario.runPod(name, "", script, {
    spec,
    container: { volumeMounts: [{ name: "data", mountPath: "/data" }] },
  });
}

scenario.withHosts(NAMES);

step("one `up` makes the cluster with both", async () => {
  await lab.serveAlso([await exampleImages()]);
  await edit({
    containerd: { registries: { "docker.io": { mirrors: [`http://${REGISTRY}`] } } },
    manifests: { volumes: example("volumes/local-path.yaml"), web: example("public-service/web.yaml") },
  });
});

step("a client outside the cluster reaches the Service through any node", async () => {
  for (const name of NAMES) {
    const request = ["curl", "--silent", "--fail", "--max-time", "3", `http://${lab.host(name).address}:30080`];
    assert.equal(await eventually(`an answer from ${name}`, 20, () => lab.run(request)), "Hello from inside");
  }
});

step("a claim gets a volume, whose files outlast its pod and a loss of power", async () => {
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  await apply(lab, [{ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" }, spec }]);
  await withVolume("writer", "echo kept >/data/note; sync");
  await kubectl("delete", "pod/writer");
  await lab.host("w-1").kill();
  await lab.up(["w-1"]);
  assert.equal(await withVolume("reader", "cat /data/note"), "kept\n");
});

step("they stay when the provisioner leaves the program, and after `destroy`", async () => {
  await edit({ manifests: { volumes: "" } });
  assert.equal((await get("pvc", "data")).status.phase, "Bound");
  await scenario.destroy();
  assert.equal(await lab.host("w-1").run("cat /var/lib/local-path/*/note"), "kept\n");
});
