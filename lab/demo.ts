// `npm start`: a cluster to try.
import { essentialsOf, Lab } from "./lab";
import { main } from "./shell";
import { hostNames, nodesFor, Stack } from "./stack";
import { askHello, deployHello } from "./workload";

const NEXT_STEPS = `
The cluster keeps running. Its settings are in Pulumi.lab.yaml. It has no metrics-server, which is slow to build.

  npm run lab -- exec kubectl get pods --all-namespaces
  npm run lab -- exec pulumi config set --path kubelet.config.maxPods 200
  npm run lab -- exec pulumi preview --diff
  npm run lab -- exec pulumi up
  npm run lab -- ssh cp-1 systemctl status kubelet

To end it: npm run lab -- down`;

main(async () => {
  const lab = new Lab();
  const stack = new Stack(lab);
  const names = hostNames(1, 2);
  const heading = (text: string): void => console.log(`\n== ${text}`);

  heading(
    "Starting three bare hosts. The first run builds the tools, which takes four to seven minutes on two fast cores.",
  );
  await lab.up(names, essentialsOf);
  heading("pulumi up");
  await stack.configure({ nodes: nodesFor(lab, names), metricsServer: { enabled: false } });
  await stack.run(["up", "--yes", "--skip-preview"], { interactive: true });
  await stack.saveKubeconfig();
  heading("Nodes");
  await lab.run(["kubectl", "get", "nodes"], { interactive: true });
  heading("A pod on w-2 asks for http://hello, a Service");
  await deployHello(lab, "w-1", "w-2");
  console.log(await askHello(lab));
  console.log(NEXT_STEPS);
});
