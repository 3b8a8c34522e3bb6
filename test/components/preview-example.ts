// preview-example.ts NAME...: previews each under mocks, and prints how many nodes and joins it has.
import * as pulumi from "@pulumi/pulumi";
import { certificate } from "../certificates";
import { SSH_KEY } from "../fixtures";
import { record } from "./record";

const HOST_KEY = "ssh-ed25519 AAAAC3";
const CONFIG = {
  ...{ sshKey: SSH_KEY, sudoPassword: "one", registryPassword: "two", siteCa: certificate("/CN=Site").cert },
  ...{ controlPlaneHostKey: HOST_KEY, workerHostKey: HOST_KEY, publicKey: HOST_KEY, networkId: "1" },
};

async function main() {
  for (const [key, value] of Object.entries(CONFIG)) pulumi.runtime.setConfig(`project:${key}`, value);
  pulumi.runtime.setConfig("hcloud:token", "three");
  for (const name of process.argv.slice(2)) {
    const { resources, shown } = await record(async () => {
      const outputs = await import(`../../examples/${name}/index.ts`);
      await pulumi.output({ ...outputs }).promise();
    }, true);
    const count = (ending) => resources.filter(({ name }) => name.endsWith(ending)).length;
    console.log(
      JSON.stringify([name, Object.keys(shown).filter((node) => !node.endsWith("user-data")).length, count("/join")]),
    );
  }
}

void main();
